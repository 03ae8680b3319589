"""A Kubernetes object."""

from collections.abc import Hashable
from dataclasses import dataclass

from bot.model.field import Field
from bot.model.paths import FieldPath
from bot.model.resource import Resource

_SECRET_PATHS = (
    ("data",),
    ("stringData",),
    ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"),
)


def object_type(api_version: str, kind: str) -> str:
    """Kubernetes' own notation for a group and kind: `Deployment.apps`, or `Secret`."""
    group = api_version.rpartition("/")[0]
    return f"{kind}.{group}" if group else kind


@dataclass(frozen=True, eq=False)
class KubernetesObject(Resource):
    namespace: str
    """Empty where the object leaves it to the applier."""

    @property
    def kind(self) -> str:
        return self.type.partition(".")[0]

    @property
    def group(self) -> str:
        return self.type.partition(".")[2]

    @property
    def version(self) -> str:
        return (self.at("apiVersion").text or "").rpartition("/")[2]

    @property
    def identity(self) -> Hashable:
        return self.type, self.namespace, self.name

    @property
    def label(self) -> str:
        return f"{self.kind} {self.namespace}{'/' if self.namespace else ''}{self.name}"

    def annotation(self, key: str) -> Field:
        return self.at("metadata.annotations")[key]

    def has_sync_option(self, option: str) -> bool:
        """Whether the object asks Argo CD for an option such as `Replace=true`."""
        options = self.annotation("argocd.argoproj.io/sync-options").text or ""
        return option in map(str.strip, options.split(","))

    @property
    def is_replaced_whole(self) -> bool:
        """Whether each apply sends the whole object, and so drops what the server filled in."""
        return self.target.applier.replaces or self.has_sync_option("Replace=true")

    @property
    def is_forced(self) -> bool:
        """Whether the applier deletes and recreates the object where an update would fail."""
        flux_force = self.annotation("kustomize.toolkit.fluxcd.io/force").text or ""
        return (
            self.target.applier.forces
            or flux_force.lower() == "enabled"
            or (self.is_replaced_whole and self.has_sync_option("Force=true"))
        )

    def is_secret(self, path: FieldPath) -> bool:
        return self.type == "Secret" and any(
            path[: len(secret)] == secret[: len(path)] for secret in _SECRET_PATHS
        )
