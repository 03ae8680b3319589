# The ids that Google Cloud takes, by kind: the least and the most characters, and their form.
ComputeNetwork: &label
  length: [1, 63]
  form: "[a-z]([-a-z0-9]*[a-z0-9])?"
  holds: small letters, digits and hyphens, with a letter first
ComputeAddress: *label
ComputeDisk: *label
ComputeFirewall: *label
ComputeInstance: *label
ComputeRouter: *label
ComputeRouterNAT: *label
ComputeSubnetwork: *label
ContainerCluster: {<<: *label, length: [1, 40]}
ContainerNodePool: {<<: *label, length: [1, 40]}
IAMServiceAccount: {<<: *label, length: [6, 30]}
Project: {<<: *label, length: [6, 30]}
RedisInstance: {<<: *label, length: [1, 40]}
SpannerInstance: {<<: *label, length: [2, 64]}
VPCAccessConnector: {<<: *label, length: [1, 25]}
IAMWorkloadIdentityPool: &pool
  length: [4, 32]
  form: "[-a-z0-9]+"
  holds: small letters, digits and hyphens
IAMWorkloadIdentityPoolProvider: *pool
IAMCustomRole:
  length: [3, 64]
  form: '[\w.]+'
  holds: letters, digits, underscores and dots
BigQueryDataset:
  length: [1, 1024]
  form: '\w+'
  holds: letters, digits and underscores
StorageBucket:
  length: [3, 222]
  form: '(?!goog)[a-z0-9][-_a-z0-9]{0,62}(\.[-_a-z0-9]{1,63})*'
  holds: small letters, digits, hyphens and underscores, 63 between dots, and no `goog` first
