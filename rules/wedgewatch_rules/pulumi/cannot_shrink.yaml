# Sizes that the provider sends as an update, and that the cloud only lets grow. Model-written.
# `unless` is an input with which the provider hides a smaller size.
aws:ebs:Volume: {input: size}
aws:rds:Instance: {input: allocatedStorage, unless: maxAllocatedStorage}
aws-native:ec2:Volume: {input: size}
azure-native:compute:Disk: {input: diskSizeGB}
azure-native:dbformysql:Server: {input: storage.storageSizeGB}
azure-native:dbforpostgresql:Server: {input: storage.storageSizeGB}
digitalocean:index:Volume: {input: size}
hcloud:index:Volume: {input: size}
