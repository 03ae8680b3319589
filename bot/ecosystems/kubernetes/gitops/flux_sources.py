"""The source that a Flux object names, and which folder of this repository it means by a path."""

from dataclasses import dataclass
from functools import cached_property

from bot.ecosystems.kubernetes.gitops.context import Context, repository_path, revision_phrase
from bot.ecosystems.kubernetes.gitops.fields import unmodelled
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Remarks
from bot.files.paths import ROOT, join, within
from bot.model import FLUX_KUSTOMIZATION, Field, code

_GROUP = "source.toolkit.fluxcd.io"
_KINDS = ("Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository")
_BOOTSTRAP_SOURCE = "flux-system"
# The first that is set counts.
_REVISIONS = ("digest", "commit", "name", "semver", "tag", "branch")


@dataclass(frozen=True)
class FluxSource:
    context: Context
    reference: Field

    @property
    def kind(self) -> str:
        return self.reference["kind"].text or ""

    @property
    def name(self) -> str:
        return _name_in(self.reference)

    @cached_property
    def spec(self) -> Field | None:
        """None where the repository does not declare it."""
        name, namespace = self.reference["name"].text, self.reference["namespace"].text
        found = self.context.find(f"{self.kind}.{_GROUP}", name, namespace)
        return found[0].at("spec") if found and self.kind in _KINDS else None

    @property
    def phrase(self) -> str:
        if not self.spec:
            return code(self.name)
        spec = self.spec
        if self.kind == "Bucket":
            return code(f"{spec['bucketName'].text}/{spec['prefix'].text or ''}")
        revision = next(filter(None, (spec["ref"][key].raw for key in _REVISIONS)), None)
        usual = "master" if self.kind == "GitRepository" else "latest"
        return revision_phrase(spec["url"].text, str(revision or usual))

    @property
    def remarks(self) -> Remarks:
        return unmodelled(self.kind, self.spec.raw, code(self.name)) if self.spec else Remarks()

    @property
    def ignore(self) -> str | None:
        """The patterns for what it leaves out. None where the repository cannot tell."""
        # Whoever fills a registry or a bucket chooses what goes in.
        if not (self.spec and self.kind == "GitRepository"):
            return None
        return self.spec["ignore"].text or ""

    def local_folder(self, text: str | None) -> str | None:
        """A source is taken to be this repository where the path exists here."""
        context, path = self.context, repository_path(text)
        if self.kind == "ExternalArtifact":
            path = _before_copying(context, self.reference["name"].text, path) or path
        if path == ROOT and not self._is_this_repository():
            return None
        return path if context.has_folder(path) else None

    def out_of_reach(self, path: str) -> OutOfReach:
        """For a path that is not here."""
        missing = OutOfReach.folder(path)
        # It may lie in what the source includes.
        is_whole = not (self.spec and self.spec["include"].children())
        return OutOfReach(missing.reason, is_verdict=is_whole)

    def _is_this_repository(self) -> bool:
        """Every repository has a root, so other paths in the same source must tell."""
        paths = (
            repository_path(other.at("spec.path").text)
            for other in self.context.workspace.plain.objects(FLUX_KUSTOMIZATION)
            if _name_in(other.at("spec.sourceRef")) == self.name
        )
        is_bootstrap = self.reference["name"].text == _BOOTSTRAP_SOURCE
        return is_bootstrap or any(path != ROOT and self.context.has_folder(path) for path in paths)


def _name_in(reference: Field) -> str:
    return f"{reference['kind'].text}/{reference['name'].text}"


def _before_copying(context: Context, artifact: str | None, path: str) -> str | None:
    """Where an ArtifactGenerator takes a path of its artifact from."""
    type_ = "ArtifactGenerator.source.extensions.fluxcd.io"
    for generator in context.owner.neighbours_among(context.workspace.plain.objects(type_)):
        artifacts = [
            entry
            for entry in generator.at("spec.artifacts").children()
            if entry["name"].text == artifact
        ]
        for copy in reversed([step for entry in artifacts for step in entry["copy"].children()]):
            start, end = (
                repository_path((copy[key].text or "").partition("/")[2].removesuffix("**"))
                for key in ("from", "to")
            )
            is_inside = end in (ROOT, path) or path.startswith(f"{end}/")
            if is_inside and context.has_folder(found := join(start, within(path, end))):
                return found
    return None
