"""A Kubernetes object."""

from collections.abc import Hashable
from dataclasses import dataclass

from bot.model.field import Field
from bot.model.paths import FieldPath
from bot.model.resource import Resource
from bot.model.target import Tool

CRD = "CustomResourceDefinition.apiextensions.k8s.io"

_FLUX = "kustomize.toolkit.fluxcd.io"
_NEVER_REPLACED_BY_ARGO_CD = (CRD, "Namespace")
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
        return option.lower() in self._instructions("argocd.argoproj.io/sync-options", "argo-cd")

    @property
    def is_replaced_whole(self) -> bool:
        """Whether each apply sends the whole object, and so drops what the server filled in."""
        return self.target.applier.replaces or self.has_sync_option("Replace=true")

    @property
    def is_applied_server_side(self) -> bool:
        if self.has_sync_option("ServerSideApply=false"):
            return False
        return self.target.applier.server_side or self.has_sync_option("ServerSideApply=true")

    @property
    def is_forced(self) -> bool:
        """Whether the applier deletes and recreates the object where an update would fail."""
        if "enabled" in self._instructions(f"{_FLUX}/force", "flux"):
            return True
        if not self.has_sync_option("Force=true"):
            return self.target.applier.forces
        if self.is_replaced_whole:
            return self.type not in _NEVER_REPLACED_BY_ARGO_CD
        # kubectl, which Argo CD runs, cannot force a server-side apply in this sense.
        return not self.is_applied_server_side

    @property
    def is_hook(self) -> bool:
        """Whether Helm or Argo CD makes the object afresh for each release."""
        phases = self._instructions("argocd.argoproj.io/hook", "argo-cd") - {"skip"}
        events = self._instructions("helm.sh/hook", "helm", "argo-cd") - {"crd-install"}
        return bool(phases or events)

    @property
    def is_always_recreated(self) -> bool:
        """Whether the applier deletes and recreates the object even where an update would work."""
        return self.is_hook or (self.is_forced and self.is_replaced_whole)

    @property
    def is_never_updated(self) -> bool:
        """Whether the applier leaves the live object alone, or makes one under a new name."""
        return (
            self.at("metadata.name").is_absent
            or "skip" in self._instructions("argocd.argoproj.io/hook", "argo-cd")
            or "disabled" in self._instructions(f"{_FLUX}/reconcile", "flux")
            or bool({"ifnotpresent", "ignore"} & self._instructions(f"{_FLUX}/ssa", "flux"))
            or self.annotation("config.kubernetes.io/local-config").text == "true"
        )

    def _instructions(self, key: str, *readers: Tool) -> set[str]:
        """An annotation's words in lower case, unless the applier is known not to read it."""
        applier = self.target.applier
        text = self.annotation(key).text if applier.assumed or applier.tool in readers else None
        return {word.strip() for word in text.lower().split(",")} if text else set()

    def is_secret(self, path: FieldPath) -> bool:
        return self.type == "Secret" and any(
            path[: len(secret)] == secret[: len(path)] for secret in _SECRET_PATHS
        )
