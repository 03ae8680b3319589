"""Facts about Config Connector's kinds, and about the release that is installed."""

from typing import TYPE_CHECKING, Any

from bot.model import CRD, KubernetesObject, Side, load_table, parse_version

if TYPE_CHECKING:
    from semver import Version

DOMAIN = "cnrm.cloud.google.com"
ANY_KIND = f"*.{DOMAIN}"
POLICY, PARTIAL_POLICY, MEMBER, AUDIT_CONFIG = IAM_TYPES = tuple(
    f"{kind}.iam.{DOMAIN}"
    for kind in ("IAMPolicy", "IAMPartialPolicy", "IAMPolicyMember", "IAMAuditConfig")
)

_BUNDLE_TYPES = (
    "Namespace",
    "StatefulSet.apps",
    "Deployment.apps",
    CRD,
)


def kind_facts(kind: str | None) -> dict[str, Any]:
    """The kind's row of kinds.json, which scripts/config_connector describes."""
    row: dict[str, Any] = load_table(__file__, "kinds.json")["kinds"].get(kind, {})
    return row


def installed_version(side: Side, beside: KubernetesObject) -> "Version | None":
    """From the settings, else from an install bundle that can reach the object's cluster."""
    if side.settings.config_connector_version:
        return parse_version(side.settings.config_connector_version)
    for type_ in _BUNDLE_TYPES:
        annotated = (
            parse_version(installed.annotation(f"{DOMAIN}/{key}").text)
            for installed in side.at_hand(type_)
            for key in ("version", "operator-version")
            if installed.may_meet(beside)
        )
        # A build from source calls itself 0.0.0-dev.
        if versions := [version for version in annotated if version is not None and version.major]:
            return max(versions)
    return None


def is_older_than(release: str, side: Side, beside: KubernetesObject) -> bool:
    """Where the installed release is not known, it is taken to be the newest."""
    version = installed_version(side, beside)
    return version is not None and version.compare(release) < 0


def controller_of(obj: KubernetesObject, side: Side) -> str | None:
    if obj.annotation(f"alpha.{DOMAIN}/reconciler").text == "direct":
        return "direct"
    if obj.kind == "SQLInstance" and is_older_than("1.129.0", side, obj):
        return "terraform"
    controller: str | None = kind_facts(obj.kind).get("controller")
    return controller


def type_of(kind: str | None) -> str:
    return f"{kind}.{kind_facts(kind).get('apiVersion', '').partition('/')[0]}"


def types_referring_to(kind: str) -> list[str]:
    rows = load_table(__file__, "kinds.json")["kinds"].items()
    return [type_of(name) for name, row in rows if kind in row.get("references", {}).values()]


def cloud_id(obj: KubernetesObject) -> str | None:
    """None where the cloud picks it, or where the kind is addressed in another way."""
    written = obj.at("spec.resourceID")
    if written.is_absent and kind_facts(obj.kind).get("id") == "name":
        return obj.at("metadata.name").text
    return written.text
