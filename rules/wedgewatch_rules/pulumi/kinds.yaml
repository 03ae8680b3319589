# Types by what deleting one means. A type may hold `*`. The lists are model-written.

# Removing or replacing one loses what the key names.
data:
  its data:
    - aws:docdb:Cluster
    - aws:docdb:ElasticCluster
    - aws:dynamodb:Table
    - aws:dynamodb:GlobalTable
    - aws:elasticache:Cluster
    - aws:elasticache:ReplicationGroup
    - aws:elasticache:ServerlessCache
    - aws:elasticsearch:Domain
    - aws:keyspaces:Table
    - aws:lightsail:Database
    - aws:memorydb:Cluster
    - aws:neptune:Cluster
    - aws:opensearch:Domain
    - aws:opensearch:ServerlessCollection
    - aws:qldb:Ledger
    - aws:rds:Cluster
    - aws:rds:Instance
    - aws:redshift:Cluster
    - aws:redshiftserverless:Namespace
    - aws:timestreamwrite:Table
    - aws-native:dynamodb:*Table
    - aws-native:elasticache:ReplicationGroup
    - aws-native:elasticache:ServerlessCache
    - aws-native:memorydb:Cluster
    - aws-native:neptune:DbCluster
    - aws-native:opensearchservice:Domain
    - aws-native:rds:DbCluster
    - aws-native:rds:DbInstance
    - aws-native:redshift:Cluster
    - azure:cosmosdb:Account
    - azure:cosmosdb:*Collection
    - azure:cosmosdb:*Container
    - azure:cosmosdb:*Database
    - azure:kusto:Cluster
    - azure:kusto:Database
    - azure:mssql:Database
    - azure:mssql:ManagedInstance
    - azure:mssql:Server
    - azure:mysql:*Database
    - azure:mysql:*Server
    - azure:postgresql:*Database
    - azure:postgresql:*Server
    - azure:redis:Cache
    - azure:storage:Table
    - azure-native:cosmosdb:DatabaseAccount
    - azure-native:cosmosdb:SqlResourceSql[CD]*
    - azure-native:dbfor*:Database
    - azure-native:dbfor*:Server
    - azure-native:documentdb:DatabaseAccount
    - azure-native:documentdb:SqlResourceSql[CD]*
    - azure-native:cache:Redis
    - azure-native:redis:Redis
    - azure-native:sql:Database
    - azure-native:sql:ManagedInstance
    - azure-native:sql:Server
    - azure-native:storage:Table
    - gcp:alloydb:Cluster
    - gcp:bigquery:Dataset
    - gcp:bigquery:Table
    - gcp:bigtable:Instance
    - gcp:bigtable:Table
    - gcp:firestore:Database
    - gcp:redis:Cluster
    - gcp:redis:Instance
    - gcp:spanner:Database
    - gcp:spanner:Instance
    - gcp:sql:Database
    - gcp:sql:DatabaseInstance
    - cloudflare:index:D1Database
    - cloudflare:index:WorkersKvNamespace
    - digitalocean:index:DatabaseCluster
    - digitalocean:index:DatabaseDb
    - mongodbatlas:index:*Cluster
    - mysql:index:Database
    - postgresql:index:Database
    - postgresql:index:Schema
    - snowflake:index:Database
  its objects:
    - aws:backup:Vault
    - aws:glacier:Vault
    - aws:s3:Bucket
    - aws:s3:BucketV2
    - aws:s3:DirectoryBucket
    - aws-native:s3:Bucket
    - azure:storage:Account
    - azure:storage:Container
    - azure-native:storage:BlobContainer
    - azure-native:storage:StorageAccount
    - cloudflare:index:R2Bucket
    - digitalocean:index:SpacesBucket
    - gcp:storage:Bucket
  its files:
    - aws:ebs:Volume
    - aws:efs:FileSystem
    - aws:fsx:*FileSystem
    - aws-native:ec2:Volume
    - aws-native:efs:FileSystem
    - azure:compute:ManagedDisk
    - azure:netapp:Volume
    - azure:storage:Share
    - azure-native:compute:Disk
    - azure-native:storage:FileShare
    - digitalocean:index:Volume
    - hcloud:index:Volume
    - gcp:compute:Disk
    - gcp:compute:RegionDisk
    - gcp:filestore:Instance
    - kubernetes:core/v1:PersistentVolumeClaim
  its records:
    - aws:kinesis:Stream
    - aws:msk:Cluster
    - aws:msk:ServerlessCluster
    - aws-native:kinesis:Stream
    - aws-native:msk:Cluster
    - azure:eventhub:EventHub
    - azure:eventhub:EventHubNamespace
    - azure-native:eventhub:EventHub
    - azure-native:eventhub:Namespace
  its images and packages:
    - aws:codeartifact:Repository
    - aws:codecommit:Repository
    - aws:ecr:Repository
    - aws:ecrpublic:Repository
    - aws-native:ecr:Repository
    - awsx:ecr:Repository
    - azure:containerservice:Registry
    - azure-native:containerregistry:Registry
    - gcp:artifactregistry:Repository
  its code and issues:
    - github:index:Repository
    - gitlab:index:Project
  the means to read what it encrypted:
    - aws:kms:Key
    - aws-native:kms:Key
    - azure:keyvault:Key
    - azure-native:keyvault:Key
    - gcp:kms:CryptoKey
  its secrets:
    - aws:secretsmanager:Secret
    - azure:keyvault:KeyVault
    - azure-native:keyvault:Vault
    - gcp:secretmanager:Secret
    - vault:index:Mount
  its users:
    - aws:cognito:UserPool
    - aws-native:cognito:UserPool
    - keycloak:index:Realm

# Removing or replacing one is a warning: it holds no data, but cannot be had back.
belongings:
  its public address:
    - aws:ec2:Eip
    - aws-native:ec2:Eip
    - azure:network:PublicIp
    - azure-native:network:PublicIPAddress
    - digitalocean:index:ReservedIp
    - gcp:compute:Address
    - gcp:compute:GlobalAddress
    - hcloud:index:FloatingIp
    - hcloud:index:PrimaryIp
  the account and all that it owns:
    - aws:organizations:Account
    - azuread:index:User
    - gitlab:index:User
    - googleworkspace:index:User
    - okta:user:User

# People remove these on purpose, but seldom mean to replace one. That is a warning.
state:
  everything in it:
    - aws:eks:Cluster
    - aws-native:eks:Cluster
    - azure:containerservice:KubernetesCluster
    - azure:core:ResourceGroup
    - azure-native:containerservice:ManagedCluster
    - azure-native:resources:ResourceGroup
    - gcp:container:Cluster
    - gcp:organizations:Project
    - kubernetes:core/v1:Namespace
  the network of everything in it:
    - aws:ec2:Subnet
    - aws:ec2:Vpc
    - aws-native:ec2:Subnet
    - aws-native:ec2:Vpc
    - azure:network:Subnet
    - azure:network:VirtualNetwork
    - azure-native:network:Subnet
    - azure-native:network:VirtualNetwork
    - digitalocean:index:Vpc
    - gcp:compute:Network
    - gcp:compute:Subnetwork
    - hcloud:index:Network
  every object of its kind:
    - kubernetes:apiextensions.k8s.io/*:CustomResourceDefinition
  its messages:
    - aws:mq:Broker
    - aws:sqs:Queue
    - aws-native:sqs:Queue
    - azure:servicebus:Namespace
    - azure:servicebus:Queue
    - azure-native:servicebus:Namespace
    - azure-native:servicebus:Queue
    - gcp:pubsub:Subscription
    - gcp:pubsub:Topic
  its logs:
    - aws:cloudwatch:LogGroup
    - azure:operationalinsights:AnalyticsWorkspace
    - azure-native:operationalinsights:Workspace
  its name servers:
    - aws:route53:Zone
    - gcp:dns:ManagedZone

# It cannot be deleted while in use.
held:
  running instances:
    - aws:ec2:SecurityGroup

# An update of one does not make what the key names let go of what it used.
holders:
  the instances that:
    - aws:ec2:LaunchConfiguration
    - aws:ec2:LaunchTemplate

# Creating one only sets something that may be set already, and deleting one unsets it.
upserts:
  the grant:
    - aws:iam:?*Policy
    - aws:iam:*PolicyAttachment
    - gcp:*:*I[aA][mM]Binding
    - gcp:*:*I[aA][mM]Member
    - gcp:*:*I[aA][mM]Policy
  the setting:
    - aws:ecr:*Policy
    - aws:s3:Bucket[A-NP-UW-Z]*
    - aws:s3:BucketOwnershipControls
    - aws:s3:BucketVersioning*
    - aws:sns:TopicPolicy
    - aws:sqs:QueuePolicy
    - gcp:projects:Service
  the object:
    - aws:s3:BucketObject
    - aws:s3:BucketObjectv2
    - gcp:storage:BucketObject
