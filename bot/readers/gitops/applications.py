"""The Target of an Argo CD Application."""

import json
import re
from typing import Any

from bot.model import APPLICATION, Applier, Field, code
from bot.readers.gitops.context import Context, repository_path
from bot.readers.gitops.directories import Directory
from bot.readers.helm.charts import CHART_FILE
from bot.readers.helm.installs import Install
from bot.readers.helm.packages import RemoteChart
from bot.readers.helm.values import InlineValues, Layer, ValuesFile, as_json
from bot.readers.kustomize.builds import Build
from bot.readers.rendering import OutOfReach, Recipe, Unit
from bot.readers.scope import ROOT, join

_OWN_CLUSTER = (
    "in-cluster",
    "https://kubernetes.default.svc",
    "https://kubernetes.default.svc:443",
)
_PASSED_ON = (
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonAnnotations",
    "patches",
    "components",
    "replicas",
)
_PLAIN_KEY = re.compile(r"[\w-]+(\.[\w-]+)*")
_TYPED = re.compile(r"true|false|null|0|-?[1-9][0-9]{0,5}", re.IGNORECASE)
_IMAGE = re.compile(
    r"(?:(?P<name>[^=]+)=)?(?P<newName>.+?)(?::(?P<newTag>[^:@/]+))?(?:@(?P<digest>.+))?"
)


def application_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    sources = _sources(spec)
    # A source that only lends its files to the others has no path.
    deployed = [it for it in sources if it["path"].is_set or it["chart"].is_set]
    cluster = spec.at("destination.name").text or spec.at("destination.server").text
    return context.unit(
        _applier(spec),
        [_recipe(context, it) for it in deployed],
        namespace=spec.at("destination.namespace").text,
        folders=[repository_path(it["path"].text) for it in deployed],
        sources=[
            f"{it['repoURL'].text} {it['targetRevision'].raw}"
            for it in sources
            if it["chart"].is_absent
        ],
        cluster=None
        if cluster in _OWN_CLUSTER
        else re.sub(r".*[/@]", "", (cluster or "").rstrip("/")),
    )


def _sources(spec: Field) -> list[Field]:
    return spec["sources"].children() or [spec["source"]]


def _applier(spec: Field) -> Applier:
    options, automated = spec.at("syncPolicy.syncOptions").texts, spec.at("syncPolicy.automated")
    is_pruning = automated["prune"].value is True and automated["enabled"].value is not False
    ignored = (
        spec["ignoreDifferences"].children() if "RespectIgnoreDifferences=true" in options else []
    )
    return Applier(
        "argo-cd",
        server_side="ServerSideApply=true" in options,
        prunes=is_pruning and "Prune=false" not in options,
        forces="Force=true" in options,
        replaces="Replace=true" in options,
        leaves_replicas_of=tuple(
            (it["kind"].text or "*", it["name"].text or "*")
            for it in ignored
            if "/spec/replicas" in it["jsonPointers"].texts
            or ".spec.replicas" in it["jqPathExpressions"].texts
            or it["managedFieldsManagers"].texts
        ),
    )


def _recipe(context: Context, source: Field) -> Recipe:
    url, version = source["repoURL"].text or "", str(source["targetRevision"].raw or "*")
    folder, contents = repository_path(source["path"].text), context.shop.contents
    if source["plugin"].is_set:
        return OutOfReach("an Argo CD plug-in renders it")
    if name := source["chart"].text:
        return _install(
            context, source, RemoteChart(url if "://" in url else f"oci://{url}", name, version)
        )
    if url.startswith("oci://") and folder == ROOT:
        repository, _, name = url.rstrip("/").rpartition("/")
        return _install(context, source, RemoteChart(repository, name, version))
    if "{{" in folder:
        return OutOfReach(f"its path {code(folder)} has a parameter that cannot be worked out")
    if not _is_here(context, source, folder):
        return OutOfReach.folder(folder)
    if source["directory"].is_absent:
        if contents.has(join(folder, CHART_FILE)) and source["kustomize"].is_absent:
            return _install(context, source, folder)
        if folder in context.shop.kustomizations.files:
            return Build(folder, as_json(_additions(source["kustomize"])))
    options = source["directory"]
    return Directory(
        folder, options["recurse"].value is True, options["include"].text, options["exclude"].text
    )


def _is_here(context: Context, source: Field, folder: str) -> bool:
    """A source is taken to be this repository where the path exists here.

    Every repository has a root, so for that, other paths from the same address must tell.
    """
    if folder != ROOT:
        return context.has_folder(folder)
    others = (
        it for app in context.shop.plain.objects(APPLICATION) for it in _sources(app.at("spec"))
    )
    paths = [
        repository_path(it["path"].text)
        for it in others
        if it["repoURL"].text == source["repoURL"].text
    ]
    return any(it != ROOT and context.has_folder(it) for it in paths)


def _install(context: Context, source: Field, chart: str | RemoteChart) -> Install:
    helm = source["helm"]
    inline = helm["valuesObject"] if helm["valuesObject"].is_set else helm["values"]
    files, unseen = [], []
    for name in helm["valueFiles"].texts:
        file = _values_file(name, chart, helm["ignoreMissingValueFiles"].value is True)
        is_elsewhere = (
            name.startswith("$")
            and not context.has_folder(file.path.partition("/")[0])
            and not context.shop.contents.has(file.path)
        )
        if is_elsewhere or re.search(r"://|\{\{|\*|.\$", name):
            unseen.append(code(name.rpartition("@")[2].partition("?")[0]))
        else:
            files.append(file)
    parameters = {it: _as_values(it) for it in helm["parameters"].children()}
    layers: tuple[Layer, ...] = (
        *files,
        InlineValues.at(inline),
        *filter(None, parameters.values()),
    )
    return Install(
        chart,
        helm["releaseName"].text or context.owner.name,
        layers,
        tuple(_as_flag(it) for it, values in parameters.items() if not values),
        includes_crds=helm["skipCrds"].value is not True,
        unseen_values=tuple(unseen),
    )


def _values_file(name: str, chart: str | RemoteChart, is_optional: bool) -> ValuesFile:
    if name.startswith(("$", "/")):
        return ValuesFile(repository_path(name.partition("/")[2]), False, is_optional)
    if isinstance(chart, RemoteChart):
        return ValuesFile(repository_path(name), True, is_optional)
    return ValuesFile(join(chart, name), False, is_optional)


def _as_values(parameter: Field) -> InlineValues | None:
    """A plain parameter as `--set` reads it.

    Indexes, lists, escapes and long numbers, which a values file makes floats of, are left to helm.
    """
    name, value = parameter["name"].text or "", parameter["value"].text
    if value is None or not _PLAIN_KEY.fullmatch(name) or re.search(r"^\{|\\|^-?[0-9]{7,}$", value):
        return None
    is_typed = parameter["forceString"].value is not True and _TYPED.fullmatch(value)
    data = json.loads(value.lower()) if is_typed else value
    for key in reversed(name.split(".")):
        data = {key: data}
    return InlineValues(as_json(data), parameter["value"], tuple(name.split(".")))


def _as_flag(parameter: Field) -> str:
    flag = "--set-string" if parameter["forceString"].value is True else "--set"
    value = parameter["value"].text or as_json(parameter["value"].raw or "").strip('"')
    is_list = value.startswith("{") and value.endswith("}")
    return f"{flag}={parameter['name'].text}=" + (
        value if is_list else re.sub(r"(?<!\\),", r"\,", value)
    )


def _additions(kustomize: Field) -> dict[str, Any]:
    added = {key: kustomize[key].raw for key in _PASSED_ON if kustomize[key].raw}
    if labels := kustomize["commonLabels"].raw:
        entry = {
            "pairs": labels,
            "includeSelectors": kustomize["labelWithoutSelector"].value is not True,
        }
        added["labels"] = [
            entry | {"includeTemplates": kustomize["labelIncludeTemplates"].value is True}
        ]
    for parts in filter(None, map(_IMAGE.fullmatch, kustomize["images"].texts)):
        image = {key: it for key, it in parts.groupdict().items() if it}
        added.setdefault("images", []).append({"name": parts["newName"]} | image)
    return added
