"""Which cloud resource an object stands for, and whether deleting the object deletes that."""

import re

from bot.model import Depth, KubernetesObject, Side
from wedgewatch_rules.config_connector._kinds import DOMAIN, kind_facts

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


def cloud_id(obj: KubernetesObject) -> str | None:
    """None where the cloud picks it, or where the kind is addressed in another way."""
    written = obj.at("spec.resourceID")
    if written.is_absent and kind_facts(obj.kind).get("id") == "name":
        return obj.at("metadata.name").text
    return written.text


def project_of(obj: KubernetesObject, side: Side) -> str | None:
    """None where it is left to a Namespace that the repository does not show."""
    reference, key = obj.at("spec.projectRef"), f"{DOMAIN}/project-id"
    if own := reference["external"].text or reference["name"].text or obj.annotation(key).text:
        return own.removeprefix("projects/")
    found = side.environment_of(obj).find("Namespace", name=obj.namespace, depth=Depth.OWN_FILES)
    home = found.nearest
    return (home.annotation(key).text or home.name) if home else None
