# What an update may not do, by type. From pkg/apis/*/validation in Kubernetes 1.34.
# linked_limits.py has the limits that tie several fields together.
#
#   paths     fields that may not change at all, unless one of these says otherwise:
#   may       the one way in which each may change: a function of one_way.py
#   except    parts that are free. `*`, here and in `paths`, is any item of a list.
#   if        values that must hold in the `old` or `new` object. `set` is any value.
#   unless    the same, for values that lift the limit
#   strict    an empty map differs from none
#   until     the first minor release without the limit

ConfigMap:
  - {paths: [data, immutable], if: &frozen {old.immutable: true}}
  - {paths: [binaryData], if: *frozen, strict: true}
Secret:
  - {paths: [type]}
  - {paths: [data], if: *frozen, strict: true}
  - {paths: [immutable], if: *frozen}
Node:
  - {paths: [spec.podCIDRs, spec.providerID], may: be_set}
  - {paths: [spec.externalID]}
ResourceQuota:
  - {paths: [spec.scopes], may: be_reordered}

PersistentVolume:
  - paths: [spec]
    except:
      - accessModes
      - capacity
      - claimRef
      - csi.controllerExpandSecretRef
      - mountOptions
      - nodeAffinity
      - persistentVolumeReclaimPolicy
      - storageClassName
      - volumeAttributesClassName
  - {paths: [spec.csi.controllerExpandSecretRef], may: be_set, if: {new.spec.csi: set}}
  - {paths: [spec.nodeAffinity], may: be_set_or_leave_beta}
  - {paths: [spec.volumeAttributesClassName], may: stay_set}
PersistentVolumeClaim:
  - paths: [spec]
    except: [resources.requests.storage, storageClassName, volumeAttributesClassName]
  - {paths: [spec.resources.requests.storage], may: grow}
  - {paths: [spec.storageClassName], may: be_set}

Pod:
  - paths: [spec]
    except:
      - activeDeadlineSeconds
      - affinity
      - containers.*.image
      - initContainers.*.image
      - nodeSelector
      - schedulingGates
      - tolerations
  - {paths: [spec.activeDeadlineSeconds], may: be_set_or_lowered}
  - {paths: [spec.tolerations], may: gain_tolerations}
  - {paths: [spec.schedulingGates], may: lose_items}
  - {paths: [spec.nodeSelector, spec.affinity], unless: &gated {old.spec.schedulingGates: set}}
  - {paths: [spec.nodeSelector], may: gain_keys, if: *gated}
  - {paths: [spec.affinity], except: [nodeAffinity], if: *gated}
  - paths: [spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution]
    may: be_narrowed
    if: *gated

Service:
  - paths: [spec.loadBalancerClass]
    if: {old.spec.type: LoadBalancer, new.spec.type: LoadBalancer}

ControllerRevision.apps:
  - {paths: [data]}
DaemonSet.apps:
  - {paths: [spec.selector]}
Deployment.apps:
  - {paths: [spec.selector]}
ReplicaSet.apps:
  - {paths: [spec.selector]}
StatefulSet.apps:
  - paths: [spec.selector, spec.serviceName, spec.podManagementPolicy, spec.volumeClaimTemplates]
  - {paths: [spec.revisionHistoryLimit], until: 31}

Job.batch:
  - paths:
      - spec.selector
      - spec.completionMode
      - spec.podFailurePolicy
      - spec.successPolicy
      - spec.backoffLimitPerIndex
      - spec.managedBy
  - {paths: [spec.completions], unless: {new.spec.completionMode: Indexed}}
  - {paths: [spec.template], unless: &suspended {old.spec.suspend: true}}
  - paths: [spec.template]
    if: *suspended
    except:
      - metadata.annotations
      - metadata.labels
      - spec.affinity.nodeAffinity
      - spec.containers.*.resources
      - spec.initContainers.*.resources
      - spec.nodeSelector
      - spec.schedulingGates
      - spec.tolerations
  - paths: [spec.template.spec.containers.*.resources, spec.template.spec.initContainers.*.resources]
    if: *suspended
    until: 36

ClusterRoleBinding.rbac.authorization.k8s.io: &binding
  - {paths: [roleRef]}
RoleBinding.rbac.authorization.k8s.io: *binding

CSIDriver.storage.k8s.io:
  - {paths: [spec.attachRequired, spec.volumeLifecycleModes]}
  - {paths: [spec.podInfoOnMount, spec.fsGroupPolicy], until: 29}
CSINode.storage.k8s.io:
  - {paths: [spec.drivers], may: gain_or_lose_items}
CSIStorageCapacity.storage.k8s.io:
  - {paths: [nodeTopology, storageClassName]}
StorageClass.storage.k8s.io:
  - {paths: [provisioner, reclaimPolicy, volumeBindingMode]}
  - {paths: [parameters], strict: true}
VolumeAttachment.storage.k8s.io:
  - {paths: [spec]}
VolumeAttributesClass.storage.k8s.io:
  - {paths: [driverName, parameters]}

EndpointSlice.discovery.k8s.io:
  - {paths: [addressType]}
IPAddress.networking.k8s.io:
  - {paths: [spec.parentRef]}
IngressClass.networking.k8s.io:
  - {paths: [spec.controller]}
ServiceCIDR.networking.k8s.io:
  - {paths: [spec.cidrs], may: be_appended_to}

ResourceClaim.resource.k8s.io:
  - {paths: [spec]}
ResourceClaimTemplate.resource.k8s.io:
  - {paths: [spec]}
ResourceSlice.resource.k8s.io:
  - {paths: [spec.driver, spec.nodeName, spec.pool.name]}

ClusterTrustBundle.certificates.k8s.io:
  - {paths: [spec.signerName]}
PodCertificateRequest.certificates.k8s.io:
  - {paths: [spec]}
LeaseCandidate.coordination.k8s.io:
  - {paths: [spec.leaseName]}
PriorityClass.scheduling.k8s.io:
  - {paths: [value, preemptionPolicy]}
RuntimeClass.node.k8s.io:
  - {paths: [handler]}
StorageVersionMigration.storagemigration.k8s.io:
  - {paths: [spec.resource]}
Event.events.k8s.io:
  - paths:
      - action
      - deprecatedCount
      - deprecatedFirstTimestamp
      - deprecatedLastTimestamp
      - deprecatedSource
      - eventTime
      - note
      - reason
      - regarding
      - related
      - reportingController
      - reportingInstance
      - type

CustomResourceDefinition.apiextensions.k8s.io:
  - {paths: [spec.scope, spec.names.kind]}
