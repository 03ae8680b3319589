"""Whether deleting a Config Connector object deletes data in the cloud."""

import re

from bot.cluster.config_connector.kinds import DOMAIN
from bot.model import KubernetesObject

_HOLDS_DATA = re.compile(
    r"(AlloyDB|Container|Dataproc|ManagedKafka|Redis|Workstation)Cluster|\w+(Database|Dataset|Table|Topic|Backup|Snapshot)"
    r"|(AlloyDB|Bigtable|Filestore|Memcache|Memorystore|Redis|Spanner|SQL)Instance|StorageBucket"
    r"|Compute(Disk|RegionDisk|Address|Image|Instance)|KMS(CryptoKey|KeyRing)|SecretManagerSecret(Version)?"
    r"|PubSubSubscription|IAM(ServiceAccount|WorkloadIdentityPool)|Project|Folder|DNSManagedZone"
    r"|ArtifactRegistryRepository|SourceRepoRepository|LoggingLogBucket|PrivateCA(CAPool|CertificateAuthority)"
)


def is_abandoned(obj: KubernetesObject) -> bool:
    return obj.annotation(f"{DOMAIN}/deletion-policy").text == "abandon"


def holds_data(obj: KubernetesObject) -> bool:
    """Or an identity that cannot be had again."""
    is_stateful = (
        obj.group.endswith(DOMAIN)
        and _HOLDS_DATA.fullmatch(obj.kind)
        and "RouteTable" not in obj.kind
    )
    return bool(is_stateful)


def destroys_data(obj: KubernetesObject) -> bool:
    return holds_data(obj) and not is_abandoned(obj)
