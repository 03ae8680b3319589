# Signs that something other than the program raises a resource's version. Any one is enough.
# The tests are those of _conditions.py. The defaults are from the providers' documentation.
aws:rds:Cluster: [{globalClusterIdentifier: set}, {autoMinorVersionUpgrade: true}]
aws:rds:ClusterInstance: [{autoMinorVersionUpgrade: not-false}]
aws:rds:Instance: [{autoMinorVersionUpgrade: not-false}]
azure:containerservice:KubernetesCluster:
  [{automaticUpgradeChannel: set}, {automaticChannelUpgrade: set}]
azure-native:containerservice:ManagedCluster: [{autoUpgradeProfile.upgradeChannel: set}]
gcp:container:NodePool: [{management.autoUpgrade: not-false}]
