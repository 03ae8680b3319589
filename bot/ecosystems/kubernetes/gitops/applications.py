"""The Target of an Argo CD Application."""

import re
from collections.abc import Iterator

from bot.ecosystems.kubernetes.gitops import argo_helm, argo_kustomize
from bot.ecosystems.kubernetes.gitops.argo_sources import (
    Source,
    is_artifact,
    origin_of,
    sources_in,
    with_overrides,
)
from bot.ecosystems.kubernetes.gitops.borrowing import with_fallback
from bot.ecosystems.kubernetes.gitops.context import Context, repository_path
from bot.ecosystems.kubernetes.gitops.directories import Directory
from bot.ecosystems.kubernetes.gitops.fields import is_zero
from bot.ecosystems.kubernetes.gitops.ignored_fields import ignored_by_argo_cd, unread_expressions
from bot.ecosystems.kubernetes.gitops.jsonnet import Jsonnet
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.files.paths import ROOT, join
from bot.model import Applier, Field, code
from bot.model.kubernetes.versions import is_range

_OWN_CLUSTER = (
    "in-cluster",
    "https://kubernetes.default.svc",
    "https://kubernetes.default.svc:443",
)
_SHAPE_THE_RENDER = ("spec.source", "spec.sources", "spec.sourceHydrator", "spec.project")
_RESPECTS_IGNORED = "RespectIgnoreDifferences=true"


def application_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    sources = sources_in(spec)
    # A source that only lends its files to the others has no path.
    deployed = [source for source in sources if source["path"].is_set or source["chart"].is_set]
    origins = [origin_of(context, source) for source in sources if not _is_chart(source)]
    cluster = spec.at("destination.name").text or spec.at("destination.server").text

    def recipes(chosen: Context) -> list[Recipe]:
        own = [recipe for source in deployed for recipe in _recipes(chosen, source)]
        return [*(own or [OutOfReach("it names no path and no chart")]), *_remarks(context)]

    return context.unit(
        _applier(spec),
        recipes,
        namespace=spec.at("destination.namespace").text,
        folders=[repository_path(source["path"].text) for source in deployed],
        origins=origins,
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


def _is_chart(source: Field) -> bool:
    """The root of an artifact may be one too."""
    if is_artifact(source):
        return repository_path(source["path"].text) == ROOT
    return source["chart"].is_set


def _recipes(context: Context, written: Field) -> list[Recipe]:
    if written["plugin"].is_set:
        return [OutOfReach("an Argo CD plug-in renders it")]
    if not _is_chart(written):
        return _from_folder(context, written)
    recipes = argo_helm.recipes(Source(context, written), _remote_chart(written))
    if is_artifact(written) and written["chart"].is_absent and not _names_a_tool(written["helm"]):
        *others, install = recipes
        return [*others, with_fallback(install, _from_folder(context, written)[0])]
    return recipes


def _from_folder(context: Context, written: Field) -> list[Recipe]:
    origin, owner = origin_of(context, written), context.owner
    folder = origin.paths[0]
    if "{{" in folder:
        return [OutOfReach(f"its path {code(folder)} has a parameter that cannot be worked out")]

    def make(there: Context) -> list[Recipe]:
        source, overrides = with_overrides(there, written, folder)
        return [*_by_tool(source, folder), *overrides]

    if context.is_at_hand(origin) and context.has_folder(folder):
        return make(context)
    options = as_json([owner.at(path).raw for path in _SHAPE_THE_RENDER])
    lent = argo_helm.lent_files(Source(context, written))
    return context.recipes_from(origin, make, options, lent)


def _remote_chart(source: Field) -> RemoteChart:
    url, version = source["repoURL"].text or "", str(source["targetRevision"].raw or "*")
    if is_artifact(source):
        # The address names the whole artifact, whatever `chart` says.
        repository, _, name = url.rstrip("/").rpartition("/")
        return RemoteChart(repository, name, version, "" if is_range(version) else version)
    return RemoteChart(url if "://" in url else f"oci://{url}", source["chart"].text or "", version)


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
    jsonnet = Jsonnet.of(source, folder)
    recurses = block["recurse"].value is True
    return [Directory(folder, recurses, block["include"].text, block["exclude"].text, jsonnet)]


def _names_a_tool(block: Field) -> bool:
    """Argo CD drops a block that has only zero values, or only switches for other options."""
    switches = ("force", "label", "commonAnnotationsEnvsubst")
    options = block.raw.items() if isinstance(block.raw, dict) else ()
    return any(not is_zero(value) and not str(key).startswith(switches) for key, value in options)
