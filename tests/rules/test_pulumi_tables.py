"""Every row of the perpetual-diff and competing-owner tables fires, in a program that shows it."""

import pytest
import yaml

from bot.model import load_table
from wedgewatch_rules.pulumi import perpetual_diff

LABELS = {"app": "api"}
PODS = {"metadata": {"labels": LABELS}, "spec": {"containers": [{"name": "api", "image": "api"}]}}
SCALED = {"resourceId": "table/${it.name}"}

# The resource's type and inputs, and then those of the other resource that makes the row true.
DRIFTS = [
    ("aws:eks:Addon", {"serviceAccountRoleArn": "arn"}),
    (
        "aws:ecs:Service",
        {"name": "api", "desiredCount": 2},
        "aws:appautoscaling:Target",
        {"resourceId": "service/main/api"},
    ),
    (
        "aws:eks:NodeGroup",
        {"scalingConfig": {"desiredSize": 2}},
        "kubernetes:helm.sh/v3:Release",
        {"chart": "cluster-autoscaler"},
    ),
    (
        "aws:autoscaling:Group",
        {"desiredCapacity": 2},
        "aws:autoscaling:Policy",
        {"autoscalingGroupName": "${it.name}"},
    ),
    (
        "aws:dynamodb:Table",
        {"readCapacity": 2},
        "aws:appautoscaling:Target",
        SCALED | {"scalableDimension": "dynamodb:table:ReadCapacityUnits"},
    ),
    (
        "aws:dynamodb:Table",
        {"writeCapacity": 2},
        "aws:appautoscaling:Target",
        SCALED | {"scalableDimension": "dynamodb:table:WriteCapacityUnits"},
    ),
    (
        "aws:dynamodb:Table",
        {"hashKey": "id"},
        "aws:dynamodb:TableReplica",
        {"globalTableArn": "${it.arn}"},
    ),
    ("aws:ec2:Instance", {"securityGroups": ["sg-0a1b"]}),
    ("aws:ec2:Route", {"gatewayId": "${other.id}"}, "aws:ec2:NatGateway", {"subnetId": "a"}),
    ("aws:rds:Cluster", {"availabilityZones": ["a", "b"]}),
    ("aws:rds:Cluster", {"globalClusterIdentifier": "world"}),
    (
        "aws:elasticache:ReplicationGroup",
        {"numCacheClusters": 2},
        "aws:elasticache:Cluster",
        {"replicationGroupId": "${it.id}"},
    ),
    (
        "aws:elasticache:UserGroup",
        {"userIds": ["a"]},
        "aws:elasticache:UserGroupAssociation",
        {"userGroupId": "${it.userGroupId}"},
    ),
    ("aws:secretsmanager:SecretVersion", {"secretId": "a", "versionStages": ["BLUE"]}),
    ("gcp:container:NodePool", {"nodeCount": 2, "autoscaling": {"maxNodeCount": 4}}),
    ("gcp:container:NodePool", {"version": "1.33", "management": {"autoUpgrade": True}}),
    (
        "gcp:compute:InstanceGroupManager",
        {"targetSize": 2},
        "gcp:compute:Autoscaler",
        {"target": "${it.id}"},
    ),
    ("gcp:compute:Instance", {"zone": "a"}, "gcp:compute:AttachedDisk", {"instance": "${it.id}"}),
    ("gcp:sql:DatabaseInstance", {"settings": {"diskSize": 20}}),
    (
        "azure:containerservice:KubernetesCluster",
        {"defaultNodePool": {"nodeCount": 2, "autoScalingEnabled": True}},
    ),
    (
        "azure:postgresql:FlexibleServer",
        {"zone": "1", "highAvailability": {"mode": "ZoneRedundant"}},
    ),
    (
        "kubernetes:apps/v1:Deployment",
        {"spec": {"replicas": 2, "selector": {"matchLabels": LABELS}, "template": PODS}},
        "kubernetes:autoscaling/v2:HorizontalPodAutoscaler",
        {
            "spec": {
                "maxReplicas": 4,
                "scaleTargetRef": {
                    "kind": "Deployment",
                    "apiVersion": "apps/v1",
                    "name": "${it.metadata.name}",
                },
            }
        },
    ),
]
GROUP, ACL = {"securityGroupId": "${it.id}"}, {"networkAclId": "${it.id}"}
RIVALS = [
    (
        "aws:ec2:SecurityGroup",
        {"ingress": []},
        "aws:ec2:SecurityGroupRule",
        GROUP | {"type": "ingress"},
    ),
    (
        "aws:ec2:SecurityGroup",
        {"egress": []},
        "aws:ec2:SecurityGroupRule",
        GROUP | {"type": "egress"},
    ),
    ("aws:ec2:SecurityGroup", {"ingress": []}, "aws:vpc:SecurityGroupIngressRule", GROUP),
    ("aws:ec2:SecurityGroup", {"egress": []}, "aws:vpc:SecurityGroupEgressRule", GROUP),
    ("aws:ec2:RouteTable", {"routes": []}, "aws:ec2:Route", {"routeTableId": "${it.id}"}),
    ("aws:ec2:NetworkAcl", {"ingress": []}, "aws:ec2:NetworkAclRule", ACL),
    ("aws:ec2:NetworkAcl", {"egress": []}, "aws:ec2:NetworkAclRule", ACL | {"egress": True}),
    (
        "aws:ec2:Instance",
        {"ebsBlockDevices": [{}]},
        "aws:ec2:VolumeAttachment",
        {"instanceId": "${it.id}"},
    ),
    (
        "aws:iam:Role",
        {"managedPolicyArns": []},
        "aws:iam:PolicyAttachment",
        {"roles": ["${it.name}"]},
    ),
    ("aws:iam:Role", {"inlinePolicies": [{}]}, "aws:iam:RolePolicy", {"role": "${it.id}"}),
    *(
        (f"aws:s3:Bucket{kind}", {"bucket": "a"}) * 2
        for kind in ("Notification", "Policy", "LifecycleConfiguration")
    ),
    ("gcp:projects:IAMPolicy", {"project": "a"}, "gcp:projects:IAMMember", {"project": "a"}),
    ("gcp:projects:IAMBinding", {"role": "a"}, "gcp:projects:IAMMember", {"role": "a"}),
    *(
        (
            f"gcp:{kind}Binding",
            {key: "a", "role": "a"},
            f"gcp:{kind}Member",
            {key: "a", "role": "a"},
        )
        for kind, key in [
            ("storage:BucketIAM", "bucket"),
            ("folder:IAM", "folder"),
            ("organizations:IAM", "orgId"),
        ]
    ),
    (
        "gcp:bigquery:Dataset",
        {"accesses": [{}]},
        "gcp:bigquery:DatasetAccess",
        {"datasetId": "${it.datasetId}"},
    ),
    (
        "azure:network:VirtualNetwork",
        {"subnets": [{}]},
        "azure:network:Subnet",
        {"virtualNetworkName": "${it.name}"},
    ),
    (
        "azure:network:NetworkSecurityGroup",
        {"securityRules": [{}]},
        "azure:network:NetworkSecurityRule",
        {"networkSecurityGroupName": "${it.name}"},
    ),
]
IN_MINIATURE = {".github/wedgewatch.yaml": "rules: {invalid-input: 'off'}\n"}
TABLES = {
    "perpetual-diff": ("perpetual_diffs.yaml", DRIFTS),
    "competing-owners": ("competing_owners.yaml", RIVALS),
}
CASES = [(rule, example) for rule, (_, examples) in TABLES.items() for example in examples]


def program(*parts):
    pairs = zip(("it", "other"), parts[::2], parts[1::2], strict=False)
    resources = {name: {"type": type_, "properties": dict(inputs)} for name, type_, inputs in pairs}
    return {
        "Pulumi.yaml": yaml.safe_dump({"name": "shop", "runtime": "yaml", "resources": resources})
    }


@pytest.mark.parametrize("rule", TABLES)
def test_each_row_has_an_example_and_a_source(rule):
    rows = load_table(perpetual_diff.__file__, TABLES[rule][0])
    assert len(rows) == len(TABLES[rule][1])
    assert all(row["source"] for row in rows)


@pytest.mark.parametrize(
    ("rule", "example"), CASES, ids=lambda value: value if isinstance(value, str) else value[0]
)
def test_the_row_fires_and_only_with_its_counterpart(change, rule, example):
    pull = change(IN_MINIATURE, program(*example))
    report = pull.review()

    assert [finding.rule for finding in report.findings] == [rule]
    if rule == "perpetual-diff":
        pull.assert_fix_clears(report.findings[0], report)
    if example[2:]:
        assert not change(IN_MINIATURE, program(*example[:2])).review().findings
