# What the server asks of a decoded object, by Go type. From pkg/apis/*/validation.
#
# A key is a field, or a dotted path below it. Its words hold for each item of a list or a map:
#   required, forbidden   as Go sees it, so an empty string, 0 and [] count as unset
#   1..65535, 0..         a range
#   in=A,B                the values, where types.json has no `enum`, or has too many
#   dns-label, ...        a form in formats.py. keys=FORM is one for a map's keys.
#   unique, unique=KEY    no two items, or their KEYs, are equal
#   items=1..3            how many items there are
#   unchecked             the server looks no further into it
# `field=A,B`, `field!=A` and `field=*` hold a row for that case. `*` is any value.
# `one of`, `at most one of` and `at least one of` name fields. linked/ has what ties fields together.

# --- Every object. A kind's own `metadata.name` takes the place of this one.
object:
  metadata.name: dns-name
  metadata.namespace: dns-label
  metadata.finalizers: qualified-name
metav1.ObjectMeta:
  labels: keys=qualified-name label-value
  annotations: keys=annotation-key
metav1.OwnerReference: {apiVersion: required, kind: required, name: required, uid: required}
metav1.LabelSelector:
  matchLabels: keys=qualified-name label-value
metav1.LabelSelectorRequirement:
  key: required qualified-name
  operator: required in=In,NotIn,Exists,DoesNotExist
  values: label-value
  operator=In,NotIn: {values: required}
  operator=Exists,DoesNotExist: {values: forbidden}

# --- Pods
core/v1.Pod:
  spec: required
core/v1.PodSpec:
  containers: required
  ephemeralContainers: forbidden
  volumes: unique=name
  resources.limits: keys=pod-resource
  resources.requests: keys=pod-resource
  activeDeadlineSeconds: 1..2147483647
  nodeSelector: keys=qualified-name label-value
  serviceAccountName: dns-name
  nodeName: dns-name
  priorityClassName: dns-name
  runtimeClassName: dns-name
  hostname: dns-label
  subdomain: dns-label
  resourceClaims: unique=name
  schedulingGates: unique=name
  topologySpreadConstraints: unique=topologyKey,whenUnsatisfiable
  overhead: keys=resource-name 0..
  dnsPolicy=None: {dnsConfig: required, dnsConfig.nameservers: required}
  hostPID=true: {shareProcessNamespace: in=false}
  hostUsers=false: {hostNetwork: forbidden, hostPID: forbidden, hostIPC: forbidden}
core/v1.Container:
  name: required dns-label
  image: required
  ports: unique=name
  volumeMounts: unique=mountPath
  volumeDevices: unique=name unique=devicePath
  resizePolicy: unique=resourceName
  livenessProbe.successThreshold: in=1
  startupProbe.successThreshold: in=1
  readinessProbe.terminationGracePeriodSeconds: forbidden
  restartPolicy: in=Always,Never,OnFailure
core/v1.ContainerResizePolicy:
  resourceName: required in=cpu,memory
  restartPolicy: required in=NotRequired,RestartContainer
core/v1.ContainerPort: {name: port-name, containerPort: required 1..65535, hostPort: 1..65535}
core/v1.EnvVar:
  name: required variable-name
  value=*: {valueFrom: forbidden}
core/v1.EnvVarSource:
  one of: fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef
core/v1.ObjectFieldSelector: {apiVersion: in=v1, fieldPath: required}
core/v1.ResourceFieldSelector: {resource: required resource-path}
core/v1.ConfigMapKeySelector: &key-selector {name: required dns-name, key: required config-key}
core/v1.SecretKeySelector: *key-selector
core/v1.EnvFromSource:
  one of: configMapRef secretRef
  prefix: variable-name
core/v1.ConfigMapEnvSource: &whole-source {name: required name-prefix}
core/v1.SecretEnvSource: *whole-source
core/v1.ResourceRequirements:
  limits: keys=resource-name 0..
  requests: keys=resource-name 0..
core/v1.ResourceClaim: {name: required}
core/v1.PodResourceClaim:
  name: required dns-label
  resourceClaimName: dns-name
  resourceClaimTemplateName: dns-name
  source!=*: {one of: resourceClaimName resourceClaimTemplateName}
core/v1.VolumeMount:
  name: required
  mountPath: required
  subPath: relative inside
  subPathExpr: relative inside
  at most one of: subPath subPathExpr
  recursiveReadOnly: in=Disabled,IfPossible,Enabled
  recursiveReadOnly=IfPossible,Enabled: {readOnly: required, mountPropagation: in=None}
core/v1.VolumeDevice: {name: required, devicePath: required inside}
core/v1.Probe:
  one of: exec httpGet tcpSocket grpc
  initialDelaySeconds: 0..
  timeoutSeconds: 0..
  periodSeconds: 0..
  successThreshold: 0..
  failureThreshold: 0..
  terminationGracePeriodSeconds: 1..
core/v1.LifecycleHandler:
  one of: exec httpGet tcpSocket sleep
core/v1.ExecAction: {command: required}
core/v1.HTTPGetAction: {port: required port}
core/v1.HTTPHeader: {name: required header-name}
core/v1.TCPSocketAction: {port: required port}
core/v1.GRPCAction: {port: required 1..65535}
core/v1.SleepAction: {seconds: 0..}
core/v1.SecurityContext:
  runAsUser: &id 0..2147483647
  runAsGroup: *id
  allowPrivilegeEscalation=false: {privileged: in=false}
core/v1.PodSecurityContext:
  runAsUser: *id
  runAsGroup: *id
  fsGroup: *id
  supplementalGroups: *id
  sysctls: unique=name
  seLinuxChangePolicy: in=Recursive,MountOption
core/v1.Sysctl: {name: required sysctl}
core/v1.SeccompProfile:
  type: required
  type=Localhost: {localhostProfile: required relative inside}
  type!=Localhost: {localhostProfile: forbidden}
core/v1.AppArmorProfile:
  type: required
  type=Localhost: {localhostProfile: required}
  type!=Localhost: {localhostProfile: forbidden}
core/v1.PodOS: {name: "required in=linux,windows"}
core/v1.PodDNSConfig: {nameservers: ip items=0..3, searches: items=0..32}
core/v1.PodDNSConfigOption: {name: required}
core/v1.HostAlias: {ip: required ip, hostnames: dns-name}
core/v1.PodReadinessGate: {conditionType: required qualified-name}
core/v1.PodSchedulingGate: {name: required qualified-name}

# --- Scheduling
core/v1.Toleration:
  key: qualified-name
  key!=*: {operator: required in=Exists}
  operator=Exists: {value: forbidden}
  operator!=Exists,Gt,Lt: {value: label-value}
  tolerationSeconds=*: {effect: required in=NoExecute}
core/v1.NodeSelector: {nodeSelectorTerms: required}
core/v1.NodeSelectorRequirement:
  key: required qualified-name
  operator: required
  operator=In,NotIn: {values: required}
  operator=Exists,DoesNotExist: {values: forbidden}
  operator=Gt,Lt: {values: required items=1..1}
core/v1.PreferredSchedulingTerm: {weight: required 1..100}
core/v1.WeightedPodAffinityTerm: {weight: required 1..100, podAffinityTerm: required}
core/v1.PodAffinityTerm:
  topologyKey: required qualified-name
  namespaces: dns-label
  labelSelector!=*: {matchLabelKeys: forbidden, mismatchLabelKeys: forbidden}
  matchLabelKeys: qualified-name
  mismatchLabelKeys: qualified-name
core/v1.TopologySpreadConstraint:
  maxSkew: required 1..
  topologyKey: required
  whenUnsatisfiable: required
  minDomains: 1..
  matchLabelKeys: qualified-name
  whenUnsatisfiable=ScheduleAnyway: {minDomains: forbidden}
  labelSelector!=*: {matchLabelKeys: forbidden}

# --- Volumes
core/v1.Volume:
  name: required dns-label
  at most one of: >-
    hostPath emptyDir gcePersistentDisk awsElasticBlockStore gitRepo secret nfs iscsi glusterfs
    persistentVolumeClaim rbd flexVolume cinder cephfs flocker downwardAPI fc azureFile configMap
    vsphereVolume quobyte azureDisk photonPersistentDisk projected portworxVolume scaleIO storageos
    csi ephemeral image
core/v1.HostPathVolumeSource: {path: required inside}
core/v1.EmptyDirVolumeSource: {sizeLimit: 0..}
core/v1.SecretVolumeSource: {secretName: required, defaultMode: &mode 0..511}
core/v1.ConfigMapVolumeSource: {name: required, defaultMode: *mode}
core/v1.DownwardAPIVolumeSource: {defaultMode: *mode}
core/v1.ProjectedVolumeSource: {defaultMode: *mode}
core/v1.KeyToPath: {key: required, path: &file required relative inside no-dots-first, mode: *mode}
core/v1.DownwardAPIVolumeFile:
  path: *file
  mode: *mode
  one of: fieldRef resourceFieldRef
  resourceFieldRef=*: {resourceFieldRef.containerName: required}
core/v1.VolumeProjection:
  at most one of: secret downwardAPI configMap serviceAccountToken clusterTrustBundle podCertificate
core/v1.SecretProjection: {name: required}
core/v1.ConfigMapProjection: {name: required}
core/v1.ServiceAccountTokenProjection: {path: *file, expirationSeconds: 600..4294967296}
core/v1.PersistentVolumeClaimVolumeSource: {claimName: required}
core/v1.NFSVolumeSource: {server: required, path: required absolute}
core/v1.CSIVolumeSource: {driver: required, nodePublishSecretRef=*: {nodePublishSecretRef.name: required}}
core/v1.EphemeralVolumeSource: {volumeClaimTemplate: required}
core/v1.PersistentVolumeClaimTemplate: {spec: required, metadata.name: forbidden, metadata.namespace: forbidden}
core/v1.GitRepoVolumeSource: {repository: required, directory: relative inside}
core/v1.GCEPersistentDiskVolumeSource: {pdName: required, partition: 0..255}
core/v1.AWSElasticBlockStoreVolumeSource: {volumeID: required, partition: 0..255}
core/v1.AzureFileVolumeSource: &azure-file {secretName: required, shareName: required}
core/v1.AzureFilePersistentVolumeSource: *azure-file
core/v1.AzureDiskVolumeSource: {diskName: required, diskURI: required}
core/v1.ISCSIVolumeSource: &iscsi {targetPortal: required, iqn: required, lun: 0..255}
core/v1.ISCSIPersistentVolumeSource: *iscsi
core/v1.RBDVolumeSource: &rbd {monitors: required, image: required}
core/v1.RBDPersistentVolumeSource: *rbd
core/v1.CephFSVolumeSource: &ceph {monitors: required}
core/v1.CephFSPersistentVolumeSource: *ceph
core/v1.GlusterfsVolumeSource: &gluster {endpoints: required, path: required}
core/v1.GlusterfsPersistentVolumeSource: *gluster
core/v1.FlexVolumeSource: &flex {driver: required}
core/v1.FlexPersistentVolumeSource: *flex
core/v1.CinderVolumeSource: &by-id {volumeID: required}
core/v1.CinderPersistentVolumeSource: *by-id
core/v1.PortworxVolumeSource: *by-id
core/v1.VsphereVirtualDiskVolumeSource: {volumePath: required}
core/v1.LocalVolumeSource: {path: required inside}
core/v1.CSIPersistentVolumeSource: {driver: required, volumeHandle: required}
core/v1.PersistentVolumeClaim: {spec: required}
core/v1.PersistentVolumeClaimSpec:
  accessModes: required
  resources.requests.storage: required positive
  storageClassName: class-name
  volumeAttributesClassName: class-name
core/v1.TypedLocalObjectReference: {kind: required, name: required}
core/v1.TypedObjectReference: {kind: required, name: required}
core/v1.PersistentVolumeSpec:
  accessModes: required
  capacity: keys=storage positive
  capacity.storage: required
  storageClassName: dns-name
  one of: >-
    gcePersistentDisk awsElasticBlockStore hostPath glusterfs nfs rbd iscsi cinder cephfs fc flocker
    flexVolume azureFile vsphereVolume quobyte azureDisk photonPersistentDisk portworxVolume scaleIO
    local storageos csi
  local=*: {nodeAffinity: required}
core/v1.VolumeNodeAffinity: {required: required}
storage/v1.StorageClass:
  provisioner: required annotation-key
  reclaimPolicy: unchecked in=Delete,Retain,""
core/v1.TopologySelectorLabelRequirement: {key: required qualified-name, values: required unique}
storage/v1.CSIDriverSpec:
  fsGroupPolicy: in=ReadWriteOnceWithFSType,File,None
  volumeLifecycleModes: in=Persistent,Ephemeral
  tokenRequests: unique=audience
storage/v1.TokenRequest: {expirationSeconds: 600..4294967296}
storage/v1.CSIDriver: {metadata.name: ""}
storage/v1.VolumeAttributesClass: {driverName: required, parameters: required}

# --- Workloads
apps/v1.Deployment: {spec: required}
apps/v1.DeploymentSpec:
  <<: &workload
    selector: required
    template: required
    template.spec: required
    template.spec.restartPolicy: in=Always
    template.spec.activeDeadlineSeconds: forbidden
    minReadySeconds: 0..
  replicas: 0..
  revisionHistoryLimit: 0..
  progressDeadlineSeconds: 0..
apps/v1.RollingUpdateDeployment: {maxSurge: count-or-percent, maxUnavailable: count-or-percent up-to-all}
apps/v1.ReplicaSetSpec: {<<: *workload, replicas: 0..}
apps/v1.DaemonSet: {spec: required}
apps/v1.DaemonSetSpec: {<<: *workload, revisionHistoryLimit: 0..}
apps/v1.DaemonSetUpdateStrategy:
  type=OnDelete: {rollingUpdate: unchecked}
apps/v1.RollingUpdateDaemonSet:
  maxSurge: count-or-percent up-to-all
  maxUnavailable: count-or-percent up-to-all
apps/v1.StatefulSet: {metadata.name: dns-label, spec: required}
apps/v1.StatefulSetSpec:
  <<: *workload
  replicas: 0..
  serviceName: dns-label
apps/v1.StatefulSetOrdinals: {start: 0..}
apps/v1.RollingUpdateStatefulSetStrategy: {partition: 0..}
apps/v1.StatefulSetPersistentVolumeClaimRetentionPolicy:
  whenDeleted: in=Retain,Delete
  whenScaled: in=Retain,Delete
core/v1.ReplicationControllerSpec:
  <<: *workload
  selector: required keys=qualified-name
  replicas: 0..
batch/v1.Job:
  spec: required
  spec.manualSelector!=true: {metadata.name: label-value}
batch/v1.JobSpec:
  template: required
  template.spec: required
  template.spec.restartPolicy: job-restart
  parallelism: 0..
  completions: 0..
  activeDeadlineSeconds: 0..
  backoffLimit: 0..
  backoffLimitPerIndex: 0..
  maxFailedIndexes: 0..
  ttlSecondsAfterFinished: 0..
  managedBy: domain-path
  manualSelector=true: {selector: required}
  completionMode=Indexed: {completions: required}
  completionMode!=Indexed: {backoffLimitPerIndex: forbidden, successPolicy: forbidden}
  backoffLimitPerIndex!=*: {maxFailedIndexes: forbidden}
  podFailurePolicy=*: {template.spec.restartPolicy: in=Never, podReplacementPolicy: in=Failed}
batch/v1.PodFailurePolicyRule:
  action: required
  one of: onExitCodes onPodConditions
batch/v1.PodFailurePolicyOnExitCodesRequirement: {operator: required, values: required unique}
batch/v1.PodFailurePolicyOnPodConditionsPattern:
  type: required qualified-name
  status: in=True,False,Unknown
batch/v1.SuccessPolicy: {rules: required}
batch/v1.SuccessPolicyRule: {at least one of: succeededIndexes succeededCount, succeededCount: 0..}
batch/v1.CronJob: {metadata.name: dns-name cron-job-name, spec: required}
batch/v1.CronJobSpec:
  schedule: required schedule
  timeZone: time-zone
  startingDeadlineSeconds: 0..
  successfulJobsHistoryLimit: 0..
  failedJobsHistoryLimit: 0..
  jobTemplate.spec: required
  jobTemplate.metadata: unchecked
  jobTemplate.spec.selector: forbidden
  jobTemplate.spec.manualSelector: in=false
policy/v1.PodDisruptionBudget: {metadata.name: path-segment}
policy/v1.PodDisruptionBudgetSpec:
  at most one of: minAvailable maxUnavailable
  minAvailable: count-or-percent up-to-all
  maxUnavailable: count-or-percent up-to-all
scheduling/v1.PriorityClass: {value: -2147483648..2000001000}
node/v1.RuntimeClass: {handler: required dns-label}
node/v1.Scheduling: {nodeSelector: keys=qualified-name label-value}

# --- Autoscaling
autoscaling/v1.HorizontalPodAutoscaler: {spec: required}
autoscaling/v1.HorizontalPodAutoscalerSpec:
  <<: &autoscaler {scaleTargetRef: required, minReplicas: 0.., maxReplicas: required 1..}
  targetCPUUtilizationPercentage: 1..
autoscaling/v1.CrossVersionObjectReference: &scaled
  kind: required path-segment
  name: required path-segment
autoscaling/v2.HorizontalPodAutoscaler: {spec: required}
autoscaling/v2.HorizontalPodAutoscalerSpec: *autoscaler
autoscaling/v2.CrossVersionObjectReference: *scaled
autoscaling/v2.MetricSpec:
  type: required in=Object,Pods,Resource,ContainerResource,External
  at most one of: object pods resource containerResource external
  type=Object: {object: required}
  type=Pods: {pods: required}
  type=Resource: {resource: required}
  type=ContainerResource: {containerResource: required}
  type=External: {external: required}
autoscaling/v2.MetricTarget:
  type: required in=Utilization,Value,AverageValue
  value: positive
  averageValue: positive
  averageUtilization: 1..
autoscaling/v2.MetricIdentifier: {name: required path-segment, selector: unchecked}
autoscaling/v2.ResourceMetricSource: &of-resource
  name: required
  target: required
  one of: target.averageUtilization target.averageValue
autoscaling/v2.ContainerResourceMetricSource:
  <<: *of-resource
  name: required resource-name
  container: required dns-label
autoscaling/v2.PodsMetricSource: {metric: required, target.averageValue: required}
autoscaling/v2.ObjectMetricSource:
  describedObject: required
  metric: required
  at least one of: target.value target.averageValue
autoscaling/v2.ExternalMetricSource: {metric: required, one of: target.value target.averageValue}
autoscaling/v2.HPAScalingRules:
  stabilizationWindowSeconds: 0..3600
  selectPolicy: in=Max,Min,Disabled
autoscaling/v2.HPAScalingPolicy:
  type: required in=Pods,Percent
  value: required 1..
  periodSeconds: required 1..1800

# --- Configuration
core/v1.Namespace: {metadata.name: dns-label}
core/v1.NamespaceSpec: {finalizers: qualified-name}
core/v1.ConfigMap: {data: keys=config-key, binaryData: keys=config-key}
core/v1.Secret: {data: keys=config-key}
core/v1.ResourceQuotaSpec: {hard: keys=quota-name 0..}
core/v1.ScopedResourceSelectorRequirement:
  scopeName: required
  operator: required
  operator=In,NotIn: {values: required}
  operator=Exists,DoesNotExist: {values: forbidden}
core/v1.LimitRangeSpec: {limits: unique=type}
core/v1.LimitRangeItem:
  type: required limited-type
  type=Pod: {default: forbidden, defaultRequest: forbidden}
  type=Pod,Container: {min: keys=resource-name, max: keys=resource-name, default: keys=resource-name, defaultRequest: keys=resource-name}
  type=PersistentVolumeClaim: {at least one of: min.storage max.storage}
  maxLimitRequestRatio: 1..
coordination/v1.LeaseSpec: {leaseDurationSeconds: 1.., leaseTransitions: 0..}
core/v1.NodeSpec: {podCIDRs: cidr, taints: "unique=key,effect"}
core/v1.Taint: {key: required qualified-name, value: label-value, effect: required}

# --- Network
core/v1.Service: {metadata.name: service-name}
core/v1.ServiceSpec:
  ports: unique=name unique=port,protocol unique=nodePort,protocol
  selector: keys=qualified-name label-value
  clusterIP: ip-or-none
  clusterIPs: ip-or-none items=0..2
  externalIPs: ip
  ipFamilies: unique
  loadBalancerSourceRanges: cidr
  loadBalancerClass: qualified-name
  trafficDistribution: in=PreferClose,PreferSameZone,PreferSameNode
  type=ExternalName:
    externalName: required rooted-dns-name
    clusterIP: forbidden
    ipFamilies: forbidden
    ipFamilyPolicy: forbidden
  type!=LoadBalancer:
    loadBalancerSourceRanges: forbidden
    loadBalancerClass: forbidden
    allocateLoadBalancerNodePorts: forbidden
    healthCheckNodePort: forbidden
  externalTrafficPolicy!=Local: {healthCheckNodePort: forbidden}
  type=ClusterIP:
    externalIPs!=*: {externalTrafficPolicy: forbidden}
  sessionAffinity=ClientIP: {sessionAffinityConfig.clientIP.timeoutSeconds: 1..86400}
core/v1.ServicePort:
  name: dns-label
  port: required 1..65535
  targetPort: port
  nodePort: 1..65535
  appProtocol: qualified-name
core/v1.EndpointSubset: {at least one of: addresses notReadyAddresses}
core/v1.EndpointAddress: {ip: required ip, hostname: dns-label, nodeName: dns-name}
core/v1.EndpointPort: {name: dns-label, port: required 1..65535, appProtocol: qualified-name}
discovery/v1.EndpointSlice: {addressType: "required in=IPv4,IPv6,FQDN", ports: unique=name}
discovery/v1.EndpointPort:
  name!="": {name: dns-label}
discovery/v1.Endpoint: {addresses: required, hostname: dns-label, nodeName: dns-name}
networking/v1.Ingress: {spec: required}
networking/v1.IngressSpec:
  at least one of: defaultBackend rules
  ingressClassName: dns-name
networking/v1.IngressRule: {host: host not-ip}
networking/v1.HTTPIngressRuleValue: {paths: required}
networking/v1.HTTPIngressPath:
  pathType: required
  backend: required
  path: absolute
  pathType=Exact,Prefix: {path: required plain-path}
networking/v1.IngressBackend: {one of: service resource}
networking/v1.IngressServiceBackend: {name: required service-name, port: required}
networking/v1.ServiceBackendPort: {one of: name number, name: port-name, number: 1..65535}
networking/v1.IngressTLS: {hosts: host, secretName: dns-name}
networking/v1.IngressClass: {spec: required}
networking/v1.IngressClassSpec: {controller: required domain-path}
networking/v1.IngressClassParametersReference:
  kind: required
  name: required
  scope: in=Cluster,Namespace
  scope=Namespace: {namespace: required dns-label}
  scope!=Namespace: {namespace: forbidden}
networking/v1.NetworkPolicySpec: {policyTypes: items=0..2}
networking/v1.NetworkPolicyPort:
  port: port
  endPort: 1..65535
  port!=*: {endPort: forbidden}
networking/v1.NetworkPolicyPeer:
  at least one of: podSelector namespaceSelector ipBlock
  ipBlock=*: {podSelector: forbidden, namespaceSelector: forbidden}
networking/v1.IPBlock: {cidr: required cidr, except: cidr}
networking/v1.IPAddress: {metadata.name: ip}
networking/v1.ServiceCIDRSpec: {cidrs: required cidr items=1..2}

# --- Access
rbac/v1.Role: {metadata.name: path-segment}
rbac/v1.ClusterRole: {metadata.name: path-segment}
rbac/v1.AggregationRule: {clusterRoleSelectors: required}
rbac/v1.PolicyRule:
  verbs: required
  nonResourceURLs!=*: {apiGroups: required, resources: required}
  nonResourceURLs=*: {apiGroups: forbidden, resources: forbidden, resourceNames: forbidden}
rbac/v1.RoleBinding: {metadata.name: path-segment}
rbac/v1.ClusterRoleBinding: {metadata.name: path-segment, roleRef.kind: in=ClusterRole}
rbac/v1.RoleRef:
  apiGroup: in=rbac.authorization.k8s.io
  kind: required in=Role,ClusterRole
  name: required path-segment
rbac/v1.Subject:
  kind: required in=ServiceAccount,User,Group
  name: required
  kind=ServiceAccount: {name: dns-name, apiGroup: forbidden}
  kind=User,Group: {apiGroup: in=rbac.authorization.k8s.io}
certificates/v1.CertificateSigningRequest: {metadata.name: path-segment}
certificates/v1beta1.ClusterTrustBundle: &bundle
  metadata.name: path-segment
  spec.trustBundle: required
certificates/v1alpha1.ClusterTrustBundle: *bundle
resource/v1.ExactDeviceRequest: {deviceClassName: required dns-name}
resource/v1.DeviceClaim: {requests: unique=name}
resource/v1.DeviceRequest: {name: required dns-label, one of: exactly firstAvailable}
coordination/v1beta1.LeaseCandidate: {metadata.name: ""}
coordination/v1alpha2.LeaseCandidate: {metadata.name: ""}
core/v1.Event: {metadata.name: path-segment}
apiregistration/v1.APIService: {metadata.name: path-segment, spec: required}
apiregistration/v1.APIServiceSpec:
  version: required service-name
  groupPriorityMinimum: required 1..20000
  versionPriority: required 1..1000
  at most one of: caBundle insecureSkipTLSVerify
apiregistration/v1.ServiceReference: {namespace: required, name: required, port: 1..65535}

# --- Admission
admissionregistration/v1.ValidatingWebhookConfiguration: {webhooks: unique=name}
admissionregistration/v1.MutatingWebhookConfiguration: {webhooks: unique=name}
admissionregistration/v1.ValidatingWebhook: &webhook
  name: required full-dns-name
  clientConfig: required
  sideEffects: required in=None,NoneOnDryRun
  admissionReviewVersions: required unique service-name
  timeoutSeconds: 1..30
  matchConditions: unique=name
admissionregistration/v1.MutatingWebhook: *webhook
admissionregistration/v1.WebhookClientConfig: {one of: url service, url: https-url}
admissionregistration/v1.ServiceReference:
  name: required
  namespace: required
  port: 1..65535
  path: url-path
admissionregistration/v1.RuleWithOperations: &operations
  operations: required
  apiGroups: required
  apiVersions: required filled
  resources: required filled
admissionregistration/v1.NamedRuleWithOperations: *operations
admissionregistration/v1.MatchCondition: {name: required qualified-name, expression: required}
admissionregistration/v1.ValidatingAdmissionPolicy: {spec: required}
admissionregistration/v1.ValidatingAdmissionPolicySpec:
  matchConstraints.resourceRules: required
  at least one of: validations auditAnnotations
  matchConditions: unique=name
  auditAnnotations: unique=key
admissionregistration/v1.ParamKind: {apiVersion: required, kind: required}
admissionregistration/v1.Validation:
  expression: required
  reason: in=Forbidden,Invalid,RequestEntityTooLarge,Unauthorized
admissionregistration/v1.Variable: {name: required, expression: required}
admissionregistration/v1.AuditAnnotation: {key: required, valueExpression: required}
admissionregistration/v1.ValidatingAdmissionPolicyBinding: {spec: required}
admissionregistration/v1.ValidatingAdmissionPolicyBindingSpec:
  policyName: required dns-name
  validationActions: required unique
admissionregistration/v1.ParamRef:
  one of: name selector
  parameterNotFoundAction: required in=Allow,Deny
flowcontrol/v1.FlowSchemaSpec: {priorityLevelConfiguration.name: required dns-name, matchingPrecedence: 1..10000}
flowcontrol/v1.FlowDistinguisherMethod: {type: "required in=ByUser,ByNamespace"}
flowcontrol/v1.PolicyRulesWithSubjects: {subjects: required, at least one of: resourceRules nonResourceRules}
flowcontrol/v1.ResourcePolicyRule: {verbs: required, apiGroups: required, resources: required}
flowcontrol/v1.PriorityLevelConfigurationSpec:
  type: required in=Exempt,Limited
  type=Limited: {limited.limitResponse.type: "required in=Queue,Reject"}
