"""The charts that a kustomization renders, in `helmCharts` or with the built-in generator."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.ecosystems.kubernetes.helm.installs import Action, Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.running import Cluster
from bot.ecosystems.kubernetes.helm.values import InlineValues, Layer, ValuesFile
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.sources.kustomizations import (
    CHART_GENERATOR,
    CHART_LISTS,
    chart_folders,
)
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.files.paths import join
from bot.languages.yaml.documents import load_documents
from bot.model import Field, Target
from bot.model.kubernetes.objects import RELEASE_NAME
from bot.model.paths import Address
from bot.model.values import dig

_NO_TARGET = Target("", KUBECTL)
# What `helmChartInflationGenerator` calls each option.
_FORMER_NAMES = {
    "name": "chartName",
    "version": "chartVersion",
    "repo": "chartRepoUrl",
    "namespace": "releaseNamespace",
    "valuesFile": "values",
    "valuesInline": "valuesLocal",
}


class Inflation(NamedTuple):
    address: Address
    """Of the kustomization's entry that asks for it."""
    install: Install


def inflations(
    workspace: KubernetesWorkspace, folder: str, target: Target = _NO_TARGET
) -> Iterator[Inflation]:
    document = workspace.kustomizations.document(folder)
    if not document or document.data.keys().isdisjoint([*CHART_LISTS, "generators"]):
        return
    root = root_of(document, target)
    for key in CHART_LISTS:
        for entry in root[key].children():
            yield Inflation(entry.address, _install(workspace, folder, root, entry))
    for entry in root["generators"].children():
        for settings in _chart_generators(workspace, folder, entry, target):
            yield Inflation(entry.address, _install(workspace, folder, root, settings))


def _chart_generators(
    workspace: KubernetesWorkspace, folder: str, entry: Field, target: Target
) -> list[Field]:
    """None unless the entry is a file that holds nothing else."""
    file = workspace.contents.text(join(folder, entry.text or ""))
    try:
        documents = [document for document in load_documents(file) if document.data] if file else []
    except Unreadable:
        return []
    kinds = {(dig(one.data, ["apiVersion"]), dig(one.data, ["kind"])) for one in documents}
    is_pure = kinds == {("builtin", CHART_GENERATOR)}
    return [root_of(document, target) for document in documents if is_pure]


def _install(workspace: KubernetesWorkspace, folder: str, root: Field, entry: Field) -> Install:
    def option(name: str) -> Field:
        return entry[name] if entry[name].is_set else entry[_FORMER_NAMES.get(name, name)]

    name, repository = option("name").text or "", option("repo").text
    places = [join(folder, place) for place in chart_folders(root.raw, entry.raw)]
    vendored = (place for place in places if workspace.contents.has(join(place, CHART_FILE)))
    remote = repository and RemoteChart(repository, name, str(option("version").raw or "*"))
    return Install(
        next(vendored, None) or remote or places[-1],
        option("releaseName").text or option("nameTemplate").text or RELEASE_NAME,
        tuple(_values(folder, option)),
        includes_crds=option("includeCRDs").value is True,
        namespace=option("namespace").text or root["namespace"].text or "",
        cluster=Cluster(str(option("kubeVersion").value or ""), (*option("apiVersions").texts,)),
        on_install=Action(runs_hooks=option("skipHooks").value is not True),
        written_at=option("version") if option("version").is_set else entry,
    )


def _values(folder: str, option: Callable[[str], Field]) -> list[Layer]:
    def files(names: list[str]) -> list[Layer]:
        return [ValuesFile(name if "://" in name else join(folder, name)) for name in names]

    own, inline = (
        files([name] if (name := option("valuesFile").text) else []),
        option("valuesInline"),
    )
    written: list[Layer] = [InlineValues.at(inline)] if inline.raw else []
    orders = {"merge": written + own, "replace": written or own}
    first = orders.get(option("valuesMerge").text or "", own + written)
    return first + files(option("additionalValuesFiles").texts)
