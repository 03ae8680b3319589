"""A Kubernetes object."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from bot.model.answer import Answer
from bot.model.field_value import State
from bot.model.kubernetes.cel.patterns import matches_whole
from bot.model.kubernetes.for_readers import (
    schema_changes,
    without_bookkeeping,
    without_hash,
    without_schemas,
)
from bot.model.kubernetes.provenance import Provenance
from bot.model.paths import Address, FieldPath
from bot.model.resource import Field, Resource
from bot.model.values import same_value

CRD = "CustomResourceDefinition.apiextensions.k8s.io"

FLUX_KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io"
HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io"
APPLICATION = "Application.argoproj.io"
APPLICATION_SET = "ApplicationSet.argoproj.io"
RESOURCE_SET = "ResourceSet.fluxcd.controlplane.io"
DEPLOYERS = (FLUX_KUSTOMIZATION, HELM_RELEASE, APPLICATION, APPLICATION_SET, RESOURCE_SET)

RELEASE_NAME, RELEASE_NAMESPACE = "release-name", "release-namespace"
"""What a chart is rendered with where nothing in the repository installs it."""

_PLAIN = Provenance()
_ROLLING = ("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps")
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
    """Empty where the object leaves it to an applier that the repository does not show."""
    provenance: Provenance = _PLAIN

    is_object = True

    @property
    def kind(self) -> str:
        return self.type.partition(".")[0]

    @property
    def group(self) -> str:
        return self.type.partition(".")[2]

    @property
    def is_custom(self) -> bool:
        return "." in self.group and not (
            self.group.endswith(".k8s.io") and "gateway" not in self.group
        )

    @property
    def defined_type(self) -> str:
        """A CRD's."""
        return f"{self.at('spec.names.kind').text}.{self.at('spec.group').text}"

    @property
    def version(self) -> str:
        return (self.at("apiVersion").text or "").rpartition("/")[2]

    @property
    def identity(self) -> Hashable:
        return self.type, self.namespace, self.name

    @property
    def label(self) -> str:
        return f"{self.kind} {self.namespace}{'/' if self.namespace else ''}{self.name}"

    def same_as(self, other: Resource) -> bool:
        """Equal fields still make an edit where they are applied in another way."""
        return (
            isinstance(other, KubernetesObject)
            and super().same_as(other)
            and self.target.applier == other.target.applier
            and self.provenance.in_crds_folder == other.provenance.in_crds_folder
            and self.provenance.variable_faults == other.provenance.variable_faults
            and len(self.provenance.repeats) == len(other.provenance.repeats)
        )

    @property
    def doubt(self) -> str:
        return self.provenance.doubt

    def is_called(self, name: str | None, namespace: str | None) -> Answer:
        is_named = name in (None, self.name)
        pattern = self.name.replace(RELEASE_NAME, "*")
        may_be_named = is_named or ("*" in pattern and fnmatchcase(name or "", pattern))
        if not (may_be_named and self.may_be_in(namespace or "")):
            return Answer.NO
        is_placed = not namespace or namespace == self.namespace
        return Answer.YES if is_named and is_placed else Answer.CANNOT_TELL

    def is_copy_of(self, other: Resource) -> bool:
        # A chart's copy of a CRD differs from the generated one in its labels.
        versions = (copy.at("spec.versions").raw for copy in (self, other))
        return (self.type == CRD and same_value(*versions)) or self.same_as(other)

    @property
    def shown_body(self) -> dict[str, Any]:
        return without_bookkeeping(without_schemas(self.body) if self.type == CRD else self.body)

    def summary_since(self, before: Resource | None) -> Iterable[str]:
        return schema_changes(before.body if before else {}, self.body) if self.type == CRD else ()

    @property
    def series(self) -> Hashable:
        is_generated = self.type in ("ConfigMap", "Secret")
        return self.type, self.namespace, without_hash(self.name) if is_generated else self.name

    def restarts_from(self, before: Resource) -> bool:
        spec = self.at("spec")
        is_held = spec.at("updateStrategy.type").text == "OnDelete" or spec["paused"].value is True
        return (
            self.type in _ROLLING
            and not (is_held or spec["replicas"].value == 0)
            and not same_value(before.at("spec.template").raw, spec["template"].raw)
        )

    def may_be_in(self, namespace: str) -> bool:
        """Where either side names no namespace, it is taken to be the other's."""
        return self.namespace == namespace or not (self.namespace and namespace)

    def annotation(self, key: str) -> Field:
        return self._annotations[key]

    @cached_property
    def _annotations(self) -> Field:
        return self.at("metadata.annotations")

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
        if "enabled" in self._instructions(f"{self._flux}/force", "flux"):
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
        return bool(self.hook_events)

    @property
    def hook_events(self) -> set[str]:
        """In lower case, such as `pre-upgrade` or `presync`."""
        phases = self._instructions("argocd.argoproj.io/hook", "argo-cd") - {"skip"}
        return phases or self._instructions("helm.sh/hook", "helm", "argo-cd") - {"crd-install"}

    @property
    def is_pruned(self) -> bool:
        """Whether the applier deletes the live object once the manifest is gone."""
        is_helms = self.target.applier.tool == "helm"
        return self.target.applier.prunes and not (
            self.is_hook
            or self.is_never_applied
            or (is_helms and self.provenance.in_crds_folder)
            or self.has_sync_option("Prune=false")
            or self.has_sync_option("Prune=confirm")
            or "keep" in self._instructions("helm.sh/resource-policy", "helm")
            or self._is_disabled_for_flux("prune")
        )

    @property
    def outlives_owner(self) -> bool:
        """Whether it stays when the Argo CD or Flux object that deploys it is deleted."""
        is_helms = self.target.applier.tool == "helm"
        return (
            self.is_never_applied
            or (is_helms and (self.is_hook or self.provenance.in_crds_folder))
            or (self.target.applier.tool == "argo-cd" and self.type == CRD)
            or self.has_sync_option("Delete=false")
            or self.has_sync_option("Delete=confirm")
            or "keep" in self._instructions("helm.sh/resource-policy", "helm", "argo-cd")
            or self._is_disabled_for_flux("prune")
        )

    def is_ignored_at(self, address: Address) -> bool:
        """Whether the applier is told to leave a field of the live object as it is."""
        own = self.group, self.kind, self.namespace, self.name
        return any(
            len(path) <= len(address)
            and all(step in ("*", str(key)) for step, key in zip(path, address, strict=False))
            and all(map(matches_whole, patterns, own))
            for path, *patterns in self.target.applier.ignores
        )

    def is_reinstalled_as(self, after: "KubernetesObject") -> bool:
        """Whether Flux deletes it with its release, and then creates `after` with a new one."""
        old, new = self.provenance.installation, after.provenance.installation
        is_same_owner = self.target.name == after.target.name
        return bool(
            old and new and is_same_owner and old.changed_part(new) and not self.outlives_owner
        )

    @property
    def is_always_recreated(self) -> bool:
        """Whether the applier deletes and recreates the object even where an update would work."""
        return self.is_hook or (self.is_forced and self.is_replaced_whole)

    @property
    def is_never_updated(self) -> bool:
        """Whether the applier leaves the live object alone, or makes one under a new name."""
        return (
            self.at("metadata.name").state is not State.KNOWN
            or self.is_never_applied
            or self.is_only_created
        )

    @property
    def is_only_created(self) -> bool:
        """Whether the applier makes it where it is missing, and otherwise leaves it alone."""
        return "ifnotpresent" in self._instructions(f"{self._flux}/ssa", "flux")

    @property
    def is_never_applied(self) -> bool:
        return (
            "skip" in self._instructions("argocd.argoproj.io/hook", "argo-cd")
            or self._is_disabled_for_flux("reconcile")
            or "ignore" in self._instructions(f"{self._flux}/ssa", "flux")
            or self.annotation("config.kubernetes.io/local-config").text == "true"
        )

    @property
    def _flux(self) -> str:
        """Flux Operator reads the same annotations under a prefix of its own."""
        kind, _, group = RESOURCE_SET.partition(".")
        return group if self.target.name.startswith(f"{kind} ") else _FLUX

    def _is_disabled_for_flux(self, action: str) -> bool:
        """Flux takes these from a label too."""
        key, applier = f"{self._flux}/{action}", self.target.applier
        is_labelled = self.at("metadata.labels")[key].text == "disabled"
        may_be_flux = applier.tool == "flux" or (applier.assumed and not self.target.is_declared)
        return may_be_flux and (is_labelled or "disabled" in self._instructions(key, "flux"))

    def _instructions(self, key: str, *readers: str) -> set[str]:
        """An annotation's words in lower case, unless the applier is known not to read it."""
        if self._annotations.is_absent:
            return set()
        applier = self.target.applier
        is_anyones = applier.assumed and not self.target.is_declared
        text = self.annotation(key).text if is_anyones or applier.tool in readers else None
        return {word.strip() for word in text.lower().split(",")} if text else set()

    def secrets(self) -> list[str]:
        """A CRD holds none, and is most of a large chart's text."""
        return [] if self.type == CRD else super().secrets()

    def is_secret(self, path: FieldPath) -> bool:
        return self.type == "Secret" and any(
            path[: len(secret)] == secret[: len(path)] for secret in _SECRET_PATHS
        )
