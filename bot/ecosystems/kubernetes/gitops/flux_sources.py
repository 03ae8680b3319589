"""The source that a Flux object names, and where that has its files."""

from dataclasses import dataclass, replace
from functools import cached_property

from bot.ecosystems.kubernetes.gitops.context import Context, repository_path
from bot.ecosystems.kubernetes.gitops.fields import unmodelled
from bot.ecosystems.kubernetes.rendering.units import Remarks
from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.ecosystems.kubernetes.sources.own_repository import BOOTSTRAP_SOURCE, flux_address
from bot.files.paths import ROOT, join, within
from bot.model import Field, code

_GROUP = "source.toolkit.fluxcd.io"
_KINDS = ("Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository")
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

    def origin(self, text: str | None) -> Origin:
        """For one of its paths."""
        path, name = repository_path(text), self.reference["name"].text
        if self.kind == "ExternalArtifact":
            path = _before_copying(self.context, name, path) or path
        return self.context.located(self._origin, [path], is_bootstrap=name == BOOTSTRAP_SOURCE)

    @property
    def _origin(self) -> Origin:
        spec = self.spec
        address = flux_address(self.kind, self.reference["name"].text or "", spec)
        if not spec:
            return Origin(address, code(self.name))
        if self.kind == "Bucket":
            return Origin(address, code(f"{spec['bucketName'].text}/{spec['prefix'].text or ''}"))
        usual = ("branch", "master") if self.kind == "GitRepository" else ("tag", "latest")
        key, revision = next(
            ((key, str(spec["ref"][key].raw)) for key in _REVISIONS if spec["ref"][key].raw), usual
        )
        url = spec["url"].text or ""
        if self.kind == "GitRepository":
            start = {"tag": "refs/tags/", "branch": "refs/heads/"}.get(key, "")
            return replace(Origin.of_git(url, start + revision), address=address)
        is_filtered = key == "semver" and spec.at("ref.semverFilter").is_set
        # Such an artifact is not what the first layer of the newest tag holds.
        is_special = is_filtered or spec.at("layerSelector.mediaType").is_set
        origin = Origin.of_artifact(url, revision, is_range=key == "semver")
        return replace(origin, address=address, url="" if is_special else origin.url)

    @property
    def skips_submodules(self) -> bool:
        spec = self.spec if self.kind == "GitRepository" else None
        return bool(spec and spec["recurseSubmodules"].value is not True)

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
