# What the sources state in a form that the script does not read. Every line is model-checked
# against its `source`. docs/pulumi-tables.md explains the keys.

# aws. Sources are in terraform-provider-aws, below internal/service, unless they say otherwise.
- {type: "aws:docdb:Cluster", conditional: {serverlessV2ScalingConfiguration: cleared}, source: docdb resourceCluster}
- {type: "aws:ec2:Instance", conditional: {enablePrimaryIpv6: cleared}, source: ec2 resourceInstance}
- {type: "aws:efs:FileSystem", name: creationToken, source: pulumi-aws provider/resources.go}
- {type: "aws:efs:FileSystem", defaults: {encrypted: false, performanceMode: generalPurpose}, source: "efs resourceFileSystemCreate; pulumi-aws-native efs/file_system.py"}
- {type: "aws:eks:Cluster", conditional: {encryptionConfig: cleared}, source: eks resourceCluster}
- {type: "aws:elasticache:Cluster", conditional: {engineVersion: lowered}, computed: [engineVersion], source: elasticache engineVersionForceNewOnDowngrade}
- {type: "aws:elasticache:ReplicationGroup", conditional: {engineVersion: lowered}, computed: [engineVersion], source: elasticache engineVersionForceNewOnDowngrade}
- {type: "aws:elasticache:ReplicationGroup", defaults: {port: 6379}, source: elasticache resourceReplicationGroup}
- {type: "aws:elasticsearch:Domain", conditional: {encryptAtRest.enabled: cleared}, computed: [encryptAtRest.enabled], source: elasticsearch resourceDomain}
- {type: "aws:fsx:LustreFileSystem", conditional: {storageCapacity: lowered}, source: fsx resourceLustreFileSystemStorageCapacityCustomizeDiff}
- {type: "aws:keyspaces:Table", conditional: {clientSideTimestamps: cleared}, source: keyspaces resourceTable}
- {type: "aws:lambda:LayerVersion", certain: [code], source: lambda resourceLayerVersion (filename)}
- {type: "aws:msk:Cluster", conditional: {kafkaVersion: lowered}, source: kafka resourceCluster}
- {type: "aws:opensearch:Domain", conditional: {encryptAtRest.enabled: cleared, nodeToNodeEncryption.enabled: cleared, advancedSecurityOptions.enabled: cleared}, computed: [encryptAtRest.enabled, nodeToNodeEncryption.enabled, advancedSecurityOptions.enabled], source: opensearch resourceDomain}
- {type: "aws:s3:DirectoryBucket", name: bucket, source: pulumi-aws s3/directory_bucket.py}
- {type: "aws:docdb:ClusterParameterGroup", defaults: &patched {description: Managed by Pulumi}, source: &patch "pulumi-aws patches, Change default descriptions"}
- {type: "aws:memorydb:ParameterGroup", defaults: *patched, source: *patch}
- {type: "aws:neptune:ClusterParameterGroup", defaults: *patched, source: *patch}
- {type: "aws:neptune:ParameterGroup", defaults: *patched, source: *patch}

# gcp. Sources are in terraform-provider-google-beta, below google-beta/services.
- {type: "gcp:bigtable:Instance", likely: [clusters.storageType, clusters.kmsKeyName], source: bigtable/resource_bigtable_instance.go}
- {type: "gcp:compute:Disk", conditional: {size: lowered}, computed: [size], source: compute/resource_compute_disk.go}
- {type: "gcp:compute:RegionDisk", conditional: {size: lowered}, computed: [size], source: compute/resource_compute_region_disk.go}
- {type: "gcp:redis:Instance", conditional: {redisVersion: lowered}, computed: [redisVersion], source: redis/resource_redis_instance.go}
- {type: "gcp:sql:DatabaseInstance", conditional: {settings.ipConfiguration.privateNetwork: cleared}, source: sql/resource_sql_database_instance.go}
- {type: "gcp:sql:DatabaseInstance", likely: [masterInstanceName], computed: [masterInstanceName], source: sql/resource_sql_database_instance.go}
- {type: "gcp:storage:Bucket", conditional: {retentionPolicy.isLocked: cleared}, source: storage/resource_storage_bucket.go}

# azure. Sources are in terraform-provider-azurerm, below internal/services.
- {type: "azure:compute:ManagedDisk", conditional: {encryptionSettings: cleared}, source: compute/managed_disk_resource.go}
- {type: "azure:containerservice:KubernetesCluster", likely: [defaultNodePool.name, networkProfile.networkPlugin, networkProfile.podCidr], computed: [networkProfile.networkPlugin, networkProfile.podCidr], source: containers/kubernetes_cluster_resource.go}
- {type: "azure:cosmosdb:Account", conditional: {analyticalStorageEnabled: cleared}, source: cosmos/cosmosdb_account_resource.go}
- {type: "azure:cosmosdb:SqlContainer", likely: [partitionKeyVersion], defaults: {partitionKeyVersion: 1}, source: cosmos/cosmosdb_sql_container_resource.go}
- {type: "azure:eventhub:EventHubNamespace", conditional: {sku: [Premium]}, source: eventhub/eventhub_namespace_resource.go}
- {type: "azure:mysql:FlexibleServer", conditional: {storage.sizeGb: lowered}, computed: [storage.sizeGb], source: mysql/mysql_flexible_server_resource.go}
- {type: "azure:postgresql:FlexibleServer", conditional: {version: lowered, storageMb: lowered}, computed: [version, storageMb], source: postgres/postgresql_flexible_server_resource.go}
- {type: "azure:postgresql:FlexibleServer", certain: [administratorLogin], computed: [administratorLogin], source: postgres/postgresql_flexible_server_resource.go}
- {type: "azure:servicebus:Namespace", conditional: {sku: [Premium]}, source: servicebus/servicebus_namespace_resource.go}
- {type: "azure:storage:Account", conditional: {accountReplicationType: [ZRS, GZRS, RAGZRS]}, source: storage/storage_account_resource.go}
# Moving from the name to the id of the same account replaces nothing.
- {type: "azure:storage:Container", likely: &account [storageAccountId, storageAccountName], computed: *account, source: storage/helpers LegacyStorageAccountResourceCustomizeDiff}
- {type: "azure:storage:Queue", likely: *account, computed: *account, source: storage/helpers LegacyStorageAccountResourceCustomizeDiff}
- {type: "azure:storage:Share", likely: *account, computed: *account, source: storage/helpers LegacyStorageAccountResourceCustomizeDiff}
- {type: "azure:storage:Table", likely: *account, computed: *account, source: storage/helpers LegacyStorageAccountResourceCustomizeDiff}

# azure-native. The override table is in pulumi-azure-native, provider/pkg/gen/replacement.go.
- {type: "azure-native:authorization:RoleAssignment", certain: [principalId, scope], source: override table}
- {type: "azure-native:automation:JobSchedule", certain: [parameters], source: override table}
- {type: "azure-native:cdn:Profile", certain: [location, sku.name], source: override table}
- {type: "azure-native:containerservice:AgentPool", certain: [gpuInstanceProfile, vmSize, networkProfile.nodePublicIPTags], source: override table}
- {type: "azure-native:containerservice:ManagedCluster", certain: [diskEncryptionSetID, dnsPrefix, fqdnSubdomain, location, nodeResourceGroup], likely: [linuxProfile, windowsProfile], source: override table}
- {type: "azure-native:containerservice:ManagedCluster", certain: [networkProfile.dnsServiceIP, networkProfile.networkDataplane, networkProfile.networkMode, networkProfile.networkPlugin, networkProfile.networkPluginMode, networkProfile.networkPolicy, networkProfile.outboundType, networkProfile.podCidr, networkProfile.serviceCidr, networkProfile.serviceCidrs], source: override table}
- {type: "azure-native:cosmosdb:SqlResourceSqlRoleAssignment", likely: [principalId, scope], source: "override table, under the module's old name"}
- {type: "azure-native:network:PrivateEndpoint", certain: [subnet], source: override table}
- {type: "azure-native:network:PublicIPAddress", certain: [location, publicIPAddressVersion, publicIPPrefix, sku], source: override table}
- {type: "azure-native:network:VirtualNetwork", certain: [location], source: override table}
- {type: "azure-native:resources:ResourceGroup", certain: [location], source: override table}
- {type: "azure-native:servicebus:Queue", certain: [enablePartitioning, requiresDuplicateDetection, requiresSession], source: override table}
- {type: "azure-native:servicebus:Topic", certain: [enablePartitioning, requiresDuplicateDetection], source: override table}
- {type: "azure-native:storage:StorageAccount", certain: [isHnsEnabled, location], source: override table}
- {type: "azure-native:web:WebApp", certain: [kind, location], source: override table}
- {type: "azure-native:sql:Server", certain: [administratorLogin], likely: [administrators, location], source: azure-rest-api-specs Microsoft.Sql/stable/2023-08-01/Servers.json}
# The descriptions say that these cannot change. The provider may replace, or Azure may refuse.
- {type: "azure-native:compute:Disk", likely: [creationData], source: pulumi-azure-native compute/disk.py}
- {type: "azure-native:containerregistry:Registry", likely: [location], source: pulumi-azure-native containerregistry/registry.py}
- {type: "azure-native:dbformysql:Server", likely: [administratorLogin], source: pulumi-azure-native dbformysql/server.py}
- {type: "azure-native:dbforpostgresql:Server", likely: [administratorLogin], source: pulumi-azure-native dbforpostgresql/server.py}
- {type: "azure-native:sql:Database", likely: [isLedgerOn], source: pulumi-azure-native sql/database.py}
- {type: "azure-native:sql:ManagedInstance", likely: [administratorLogin], source: pulumi-azure-native sql/managed_instance.py}

# kubernetes. Sources are in pulumi-kubernetes, below provider/pkg/provider.
# A provider setting, off by default, has the data updated in place.
- {type: "kubernetes:core/v1:ConfigMap", likely: [binaryData, data], source: diff.go}
- {type: "kubernetes:core/v1:Secret", likely: [data, stringData], source: diff.go}
- {type: "kubernetes:helm.sh/v3:Release", certain: [name, namespace], computed: [name, namespace], source: helm_release.go}

# random. The plan modifier of `keepers` is the provider's own.
- {type: "random:index:RandomId", certain: [keepers], source: &keepers terraform-provider-random RequiresReplaceIfValuesNotNull}
- {type: "random:index:RandomInteger", certain: [keepers], source: *keepers}
- {type: "random:index:RandomPassword", certain: [keepers], source: *keepers}
- {type: "random:index:RandomPet", certain: [keepers], source: *keepers}
- {type: "random:index:RandomShuffle", certain: [keepers], source: *keepers}
- {type: "random:index:RandomString", certain: [keepers], source: *keepers}
- {type: "random:index:RandomUuid", certain: [keepers], source: *keepers}
- {type: "random:index:RandomUuid4", certain: [keepers], source: *keepers}
- {type: "random:index:RandomUuid7", certain: [keepers], source: *keepers}
