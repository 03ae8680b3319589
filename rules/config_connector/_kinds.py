"""Facts about Config Connector's kinds, and about the release that is installed."""

from typing import TYPE_CHECKING, Any

from bot.model import CRD, KubernetesObject, Side, load_table, parse_version

if TYPE_CHECKING:
    from semver import Version

DOMAIN = "cnrm.cloud.google.com"

_BUNDLE_TYPES = (
    "Namespace",
    "StatefulSet.apps",
    "Deployment.apps",
    CRD,
)


def kind_facts(kind: str | None) -> dict[str, Any]:
    """The kind's row of kinds.json, which scripts/config_connector_table.py describes."""
    row: dict[str, Any] = load_table(__file__, "kinds.json")["kinds"].get(kind, {})
    return row


def installed_version(side: Side, beside: KubernetesObject) -> "Version | None":
    """From the settings, else from an install bundle that can reach the object's cluster."""
    if side.settings.config_connector_version:
        return parse_version(side.settings.config_connector_version)
    for type_ in _BUNDLE_TYPES:
        annotated = (
            parse_version(it.annotation(f"{DOMAIN}/{key}").text)
            for it in side.objects(type_)
            for key in ("version", "operator-version")
            if it.may_meet(beside)
        )
        # A build from source calls itself 0.0.0-dev.
        if versions := [it for it in annotated if it is not None and it.major]:
            return max(versions)
    return None
