# What really turns a field off, by kind. Paths are below `spec`.
#   turn-off  the value to write. A block takes those of its fields that base had set.
#   by-hand   no value is known to work
#   silent    the cloud changes these by itself, so removing them is the right thing to do
#   renamed   an old name, and the name that took its place
# Switches (`enabled`, `disabled`, booleans) and lists need no row.
# Sources: the Terraform provider vendored in Config Connector, and its issues 437, 554, 710, 2606.
BigQueryDataset:
  turn-off:
    defaultTableExpirationMs: 0
ContainerCluster:
  turn-off:
    releaseChannel.channel: UNSPECIFIED
    workloadIdentityConfig.identityNamespace: ""
    workloadIdentityConfig.workloadPool: ""
  renamed:
    workloadIdentityConfig.identityNamespace: workloadIdentityConfig.workloadPool
  silent: [initialNodeCount, minMasterVersion, nodeVersion]
ContainerNodePool:
  turn-off:
    autoscaling.maxNodeCount: 0
    autoscaling.minNodeCount: 0
    autoscaling.totalMaxNodeCount: 0
    autoscaling.totalMinNodeCount: 0
  silent: [initialNodeCount, nodeCount, version]
PubSubSubscription:
  turn-off:
    expirationPolicy.ttl: ""
  by-hand: [deadLetterPolicy]
SQLInstance:
  silent: [settings.diskSize]
StorageBucket:
  by-hand: [retentionPolicy]
  silent: [location]
