"""Rows of the shipped tables that a refresh must not lose. The expectations are model-checked."""

from functools import cache

import msgspec
import pytest

from scripts.pulumi.__main__ import TABLES
from scripts.pulumi.corrections import read_corrections
from scripts.pulumi.rows import Protection, Row


class Table(msgspec.Struct, forbid_unknown_fields=True):
    sources: dict[str, str]
    maps: set[str]
    types: dict[str, Row]


@cache
def table(provider):
    return msgspec.json.decode((TABLES / f"{provider}.json").read_bytes(), type=Table)


def row(token):
    return table(token.partition(":")[0]).types[token]


@pytest.mark.parametrize(
    ("token", "name", "replacing", "in_place"),
    [
        ("aws:rds:Instance", "identifier", "storageEncrypted username", "instanceClass identifier"),
        ("aws:rds:Cluster", "clusterIdentifier", "engine databaseName", "engineVersion"),
        ("aws:dynamodb:Table", "name", "hashKey localSecondaryIndexes{}", "billingMode"),
        ("aws:s3:Bucket", "bucket", "bucket region", "tags"),
        ("aws:s3:BucketV2", "bucket", "bucket", "forceDestroy"),
        ("aws:ebs:Volume", None, "availabilityZone encrypted", "size type"),
        ("aws:efs:FileSystem", "creationToken", "encrypted performanceMode", "throughputMode"),
        ("aws:sqs:Queue", "name", "fifoQueue", "delaySeconds"),
        ("aws:lambda:Function", "name", "name", "runtime"),
        (
            "aws:elasticache:ReplicationGroup",
            "replicationGroupId",
            "atRestEncryptionEnabled",
            "transitEncryptionEnabled nodeType",
        ),
        ("aws-native:s3:Bucket", "bucketName", "bucketName", "tags"),
        ("gcp:storage:Bucket", "name", "location", "storageClass"),
        ("gcp:sql:DatabaseInstance", "name", "region", "databaseVersion settings.tier"),
        ("gcp:container:NodePool", "name", "nodeConfig.spot", "nodeConfig.machineType"),
        ("gcp:projects:IAMBinding", None, "role project", "members"),
        ("azure:storage:Account", "name", "accountTier location", "accessTier"),
        ("azure:cosmosdb:SqlContainer", "name", "partitionKeyPaths", "throughput"),
        ("azure-native:storage:StorageAccount", "accountName", "accountName location", "sku"),
        ("kubernetes:apps/v1:StatefulSet", "metadata.name", "spec.serviceName", "spec.template"),
    ],
)
def test_common_types(token, name, replacing, in_place):
    assert row(token).name == name
    assert set(replacing.split()) <= row(token).certain
    assert not set(in_place.split()) & row(token).replacing


def test_the_other_facts():
    assert row("aws:s3:Bucket").aliases == {"aws:s3:BucketV2"}
    assert row("aws:s3:BucketLifecycleConfiguration").framework
    assert row("aws:rds:Instance").defaults["storageEncrypted"] is False
    assert row("aws:ec2:SecurityGroup").defaults["description"] == "Managed by Pulumi"
    assert "location" in row("azure:storage:Account").computed
    assert "snapshotIdentifier" in row("aws:rds:Cluster").computed
    assert row("aws:rds:Instance").protection == Protection("deletionProtection", False)
    assert row("gcp:sql:DatabaseInstance").protection == Protection("deletionProtection", True)
    assert {"tags", "variables"} <= table("aws").maps
    assert {"labels", "annotations", "values"} <= table("kubernetes").maps


def test_the_tables_were_written_after_the_last_correction():
    for fix in read_corrections():
        written = row(fix.type)
        assert fix.certain <= written.certain, fix
        assert fix.likely <= written.likely, fix
        assert fix.conditional.items() <= written.conditional.items(), fix
        assert not fix.drop & written.replacing, fix
