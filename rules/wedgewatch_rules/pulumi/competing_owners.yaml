# Resources that manage one thing, a row a line. docs/pulumi.md explains the keys, and
# perpetual_diffs.yaml the sources.
- {type: "aws:ec2:SecurityGroup", input: ingress, named-by: {type: "aws:ec2:SecurityGroupRule", in: securityGroupId, when: {type: ingress}}, source: aws/ec2/security_group}
- {type: "aws:ec2:SecurityGroup", input: egress, named-by: {type: "aws:ec2:SecurityGroupRule", in: securityGroupId, when: {type: egress}}, source: aws/ec2/security_group}
- {type: "aws:ec2:SecurityGroup", input: ingress, named-by: {type: "aws:vpc:SecurityGroupIngressRule", in: securityGroupId}, source: aws/ec2/security_group}
- {type: "aws:ec2:SecurityGroup", input: egress, named-by: {type: "aws:vpc:SecurityGroupEgressRule", in: securityGroupId}, source: aws/ec2/security_group}
- {type: "aws:ec2:RouteTable", input: routes, named-by: {type: "aws:ec2:Route", in: routeTableId}, source: aws/ec2/route_table}
- {type: "aws:ec2:NetworkAcl", input: ingress, named-by: {type: "aws:ec2:NetworkAclRule", in: networkAclId, when: {egress: not-true}}, source: aws/ec2/network_acl}
- {type: "aws:ec2:NetworkAcl", input: egress, named-by: {type: "aws:ec2:NetworkAclRule", in: networkAclId, when: {egress: true}}, source: aws/ec2/network_acl}
- {type: "aws:ec2:Instance", input: ebsBlockDevices, named-by: {type: "aws:ec2:VolumeAttachment", in: instanceId}, source: aws/ec2/volume_attachment}
- {type: "aws:iam:Role", input: managedPolicyArns, named-by: {type: ["aws:iam:RolePolicyAttachment", "aws:iam:PolicyAttachment"], in: role|roles}, source: aws/iam/role_policy_attachment}
- {type: "aws:iam:Role", input: inlinePolicies, named-by: {type: "aws:iam:RolePolicy", in: role}, source: aws/iam/role_policy}
- {type: "aws:s3:BucketNotification", rival: "aws:s3:BucketNotification", same: [bucket], source: aws/s3/bucket_notification}
- {type: "aws:s3:BucketPolicy", rival: "aws:s3:BucketPolicy", same: [bucket], source: aws/s3/bucket_policy}
- {type: "aws:s3:BucketLifecycleConfiguration*", rival: "aws:s3:BucketLifecycleConfiguration*", same: [bucket], source: aws/s3/bucket_lifecycle_configuration}
- {type: "gcp:projects:IAMPolicy", rival: ["gcp:projects:IAMBinding", "gcp:projects:IAMMember"], same: ["project?"], source: gcp/projects/iam_policy}
- {type: "gcp:projects:IAMBinding", rival: ["gcp:projects:IAMBinding", "gcp:projects:IAMMember"], same: ["project?", role, "condition.title?"], source: gcp/projects/iam_policy}
- {type: "gcp:bigquery:Dataset", input: accesses, named-by: {type: "gcp:bigquery:DatasetAccess", in: datasetId}, source: gcp/bigquery/dataset_access}
- {type: "azure:network:VirtualNetwork", input: subnets, named-by: {type: "azure:network:Subnet", in: virtualNetworkName}, source: azure/network/subnet}
- {type: "azure:network:NetworkSecurityGroup", input: securityRules, named-by: {type: "azure:network:NetworkSecurityRule", in: networkSecurityGroupName}, source: azure/network/network_security_group}
