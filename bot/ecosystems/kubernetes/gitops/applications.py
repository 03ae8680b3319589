"""The Target of an Argo CD Application."""

import re
from collections.abc import Iterator

from bot.ecosystems.kubernetes.gitops import argo_helm, argo_kustomize
from bot.ecosystems.kubernetes.gitops.argo_sources import Source, sources_in, with_overrides
from bot.ecosystems.kubernetes.gitops.context import Context, repository_path, revision_phrase
from bot.ecosystems.kubernetes.gitops.directories import Directory
from bot.ecosystems.kubernetes.gitops.fields import is_zero
from bot.ecosystems.kubernetes.gitops.ignored_fields import ignored_by_argo_cd, unread_expressions
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.files.paths import ROOT, join
from bot.model import APPLICATION, APPLICATION_SET, Applier, Field, code, walk
from bot.model.kubernetes.versions import is_range

_OWN_CLUSTER = (
    "in-cluster",
    "https://kubernetes.default.svc",
    "https://kubernetes.default.svc:443",
)
_RESPECTS_IGNORED = "RespectIgnoreDifferences=true"


def application_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    sources = sources_in(spec)
    # A source that only lends its files to the others has no path.
    deployed = [source for source in sources if source["path"].is_set or source["chart"].is_set]
    recipes = [recipe for source in deployed for recipe in _recipes(context, source)]
    cluster = spec.at("destination.name").text or spec.at("destination.server").text
    return context.unit(
        _applier(spec),
        [*(recipes or [OutOfReach("it names no path and no chart")]), *_remarks(context)],
        namespace=spec.at("destination.namespace").text,
        folders=[repository_path(source["path"].text) for source in deployed],
        sources=[
            revision_phrase(
                source["repoURL"].text,
                f"{source['tagPrefix'].text or ''}{source['targetRevision'].raw or 'HEAD'}",
            )
            for source in sources
            if source["chart"].is_absent and not _is_artifact(source)
        ],
        cluster=None
        if cluster in _OWN_CLUSTER
        else re.sub(r".*[/@]", "", (cluster or "").rstrip("/")),
    )


def _applier(spec: Field) -> Applier:
    options, automated = spec.at("syncPolicy.syncOptions").texts, spec.at("syncPolicy.automated")
    is_pruning = automated["prune"].value is True and automated["enabled"].value is not False
    ignored = ignored_by_argo_cd(spec["ignoreDifferences"]) if _RESPECTS_IGNORED in options else ()
    return Applier(
        "argo-cd",
        server_side="ServerSideApply=true" in options,
        prunes=is_pruning and {"Prune=false", "Prune=confirm"}.isdisjoint(options),
        replaces="Replace=true" in options,
        ignores=tuple(ignored),
    )


def _remarks(context: Context) -> Iterator[Remarks]:
    spec = context.owner.at("spec")
    if _RESPECTS_IGNORED in spec.at("syncPolicy.syncOptions").texts:
        for expression in unread_expressions(spec["ignoreDifferences"]):
            yield Remarks(caveats=(f"the fields that {code(expression)} ignores are not known",))
    generator = context.parent.owner if context.parent else None
    if not (generator and generator.type == APPLICATION_SET):
        return
    if generator.at("spec.templatePatch").text:
        yield Remarks(("it is rendered without the `templatePatch` of its ApplicationSet",))
    parts = {key: spec[key].raw for key in ("source", "sources")}
    for address, value in walk(parts | {"namespace": spec.at("destination.namespace").raw}):
        key = next(step for step in reversed(("", *address)) if isinstance(step, str))
        # A path and a values file have words of their own, and a revision changes no render.
        is_told = key in ("path", "valueFiles", "repoURL", "targetRevision")
        if isinstance(value, str) and "{{" in value and not is_told:
            yield Remarks((f"its {code(key)} has a parameter that cannot be worked out",))


def _is_artifact(source: Field) -> bool:
    return (source["repoURL"].text or "").startswith("oci://")


def _recipes(context: Context, written: Field) -> list[Recipe]:
    folder = repository_path(written["path"].text)
    if written["plugin"].is_set:
        return [OutOfReach("an Argo CD plug-in renders it")]
    if _is_artifact(written) and folder != ROOT:
        return [OutOfReach(f"it deploys {code(folder)} of an OCI artifact, which is not fetched")]
    if chart := _remote_chart(written):
        return argo_helm.recipes(Source(context, written), chart)
    if "{{" in folder:
        return [OutOfReach(f"its path {code(folder)} has a parameter that cannot be worked out")]
    if not _is_here(context, written, folder):
        return [OutOfReach.folder(folder)]
    source, overrides = with_overrides(context, written, folder)
    return [*_by_tool(source, folder), *overrides]


def _remote_chart(source: Field) -> RemoteChart | None:
    url, version = source["repoURL"].text or "", str(source["targetRevision"].raw or "*")
    if _is_artifact(source):
        # The address names the whole artifact, whatever `chart` says.
        repository, _, name = url.rstrip("/").rpartition("/")
        return RemoteChart(repository, name, version, "" if is_range(version) else version)
    if chart := source["chart"].text:
        return RemoteChart(url if "://" in url else f"oci://{url}", chart, version)
    return None


def _by_tool(source: Source, folder: str) -> list[Recipe]:
    """A block of options names the tool. Without one, the folder's files do."""
    workspace, options = source.context.workspace, source.options
    if options["plugin"].is_set:
        return [OutOfReach("an Argo CD plug-in renders it")]
    has_files = {
        "kustomize": folder in workspace.kustomizations.files,
        "helm": workspace.contents.has(join(folder, CHART_FILE)),
        "directory": True,
    }
    named = [tool for tool in has_files if _names_a_tool(options[tool])]
    if named[1:]:
        reason = f"its source has options for both {code(named[0])} and {code(named[1])}"
        return [OutOfReach(reason, is_verdict=True)]
    tool = named[0] if named else next(tool for tool, has in has_files.items() if has)
    if not has_files[tool]:
        lacking = "Chart.yaml" if tool == "helm" else "kustomization"
        reason = f"its source has options for {code(tool)}, and {code(folder)} has no {lacking}"
        # Its manifests are then read as they are written.
        files = tuple(Directory(folder).inputs(workspace))
        return [OutOfReach(reason, is_verdict=True), Remarks(files=files)]
    if tool == "helm":
        return argo_helm.recipes(source, folder)
    if tool == "kustomize":
        return [argo_kustomize.recipe(source, folder)]
    block = options["directory"]
    libraries = tuple(map(repository_path, block.at("jsonnet.libs").texts))
    recurses = block["recurse"].value is True
    return [Directory(folder, recurses, block["include"].text, block["exclude"].text, libraries)]


def _names_a_tool(block: Field) -> bool:
    """Argo CD drops a block that has only zero values, or only switches for other options."""
    switches = ("force", "label", "commonAnnotationsEnvsubst")
    options = block.raw.items() if isinstance(block.raw, dict) else ()
    return any(not is_zero(value) and not str(key).startswith(switches) for key, value in options)


def _is_here(context: Context, source: Field, folder: str) -> bool:
    """A source is taken to be this repository where the path exists here.

    Every repository has a root, so for that, other paths from the same address must tell.
    """
    if folder != ROOT:
        return context.has_folder(folder)
    paths = [
        repository_path(other["path"].text)
        for application in context.workspace.plain.objects(APPLICATION)
        for other in sources_in(application.at("spec"))
        if other["repoURL"].text == source["repoURL"].text
    ]
    return any(path != ROOT and context.has_folder(path) for path in paths)
