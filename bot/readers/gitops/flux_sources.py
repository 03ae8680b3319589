"""Which folder of this repository a Flux object means by a path in one of its sources."""

from bot.model import FLUX_KUSTOMIZATION, Field
from bot.readers.gitops.context import Context, repository_path
from bot.readers.scope import ROOT, join, within

SOURCE_GROUP = "source.toolkit.fluxcd.io"

_BOOTSTRAP_SOURCE = "flux-system"


def source_name(reference: Field) -> str:
    return f"{reference['kind'].text}/{reference['name'].text}"


def local_folder(context: Context, reference: Field, text: str | None) -> str | None:
    """A source is taken to be this repository where the path exists here."""
    path = repository_path(text)
    if reference["kind"].text == "ExternalArtifact":
        path = _before_copying(context, reference["name"].text, path) or path
    if path == ROOT and not _is_this_repository(context, reference):
        return None
    return path if context.has_folder(path) else None


def _is_this_repository(context: Context, reference: Field) -> bool:
    """Every repository has a root, so other paths in the same source must tell."""
    paths = (
        repository_path(it.at("spec.path").text)
        for it in context.shop.plain.objects(FLUX_KUSTOMIZATION)
        if source_name(it.at("spec.sourceRef")) == source_name(reference)
    )
    is_bootstrap = reference["name"].text == _BOOTSTRAP_SOURCE
    return is_bootstrap or any(it != ROOT and context.has_folder(it) for it in paths)


def _before_copying(context: Context, artifact: str | None, path: str) -> str | None:
    """Where an ArtifactGenerator takes a path of its artifact from."""
    type_ = "ArtifactGenerator.source.extensions.fluxcd.io"
    for generator in context.owner.neighbours_among(context.shop.plain.objects(type_)):
        artifacts = [
            it for it in generator.at("spec.artifacts").children() if it["name"].text == artifact
        ]
        for copy in reversed([step for it in artifacts for step in it["copy"].children()]):
            start, end = (
                repository_path((copy[key].text or "").partition("/")[2].removesuffix("**"))
                for key in ("from", "to")
            )
            is_inside = end in (ROOT, path) or path.startswith(f"{end}/")
            if is_inside and context.has_folder(found := join(start, within(path, end))):
                return found
    return None
