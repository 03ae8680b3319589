# The server's fixed defaults, by Go type, where they bear on an update or on a policy.
# From pkg/apis/*/v1/defaults.go. defaults.py has those that depend on another field.
core/v1.PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
core/v1.Container: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
core/v1.ContainerPort: {protocol: TCP}
core/v1.Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
core/v1.HTTPGetAction: {path: /, scheme: HTTP}
core/v1.GRPCAction: {service: ""}
core/v1.ObjectFieldSelector: {apiVersion: v1}
core/v1.FileKeySelector: {optional: false}

core/v1.ConfigMapVolumeSource: &file-mode {defaultMode: 420}
core/v1.DownwardAPIVolumeSource: *file-mode
core/v1.ProjectedVolumeSource: *file-mode
core/v1.SecretVolumeSource: *file-mode
core/v1.ServiceAccountTokenProjection: {expirationSeconds: 3600}
core/v1.HostPathVolumeSource: {type: ""}
core/v1.AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}
core/v1.ISCSIVolumeSource: &iscsi {iscsiInterface: default}
core/v1.ISCSIPersistentVolumeSource: *iscsi
core/v1.RBDVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
core/v1.RBDPersistentVolumeSource: *rbd
core/v1.ScaleIOVolumeSource: &scale-io {storageMode: ThinProvisioned, fsType: xfs}
core/v1.ScaleIOPersistentVolumeSource: *scale-io

core/v1.PersistentVolumeSpec: {volumeMode: Filesystem, persistentVolumeReclaimPolicy: Retain}
core/v1.PersistentVolumeClaimSpec: {volumeMode: Filesystem}
core/v1.Secret: {type: Opaque}
core/v1.ServiceSpec: {type: ClusterIP}
core/v1.ServicePort: {protocol: TCP}

apps/v1.DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
apps/v1.DaemonSetSpec: {revisionHistoryLimit: 10}
apps/v1.StatefulSetSpec: {podManagementPolicy: OrderedReady, replicas: 1, revisionHistoryLimit: 10}
batch/v1.PodFailurePolicyOnPodConditionsPattern: {status: "True"}
rbac/v1.RoleRef: {apiGroup: rbac.authorization.k8s.io}
scheduling/v1.PriorityClass: {preemptionPolicy: PreemptLowerPriority}
storage/v1.StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
storage/v1.CSIDriverSpec:
  attachRequired: true
  fsGroupPolicy: ReadWriteOnceWithFSType
  podInfoOnMount: false
  volumeLifecycleModes: [Persistent]
