"""The charts that a Pulumi program installs, as Targets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.values import InlineValues, Layer, ValuesFile, as_json
from bot.ecosystems.kubernetes.rendering.units import Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join
from bot.model import Applier, Built, Field, Maybe, OpenMap, PulumiResource, Target, Unknown, walk
from bot.model.pulumi.computed_text import CHECKOUT, FILE
from bot.model.pulumi.resources import OPTIONS, known_text
from bot.model.resource import spans_of
from bot.review.ecosystem import Handover

MAX_RELEASES = 40

_HELM = Applier("helm", upgrades_crds=False, adopts=False)
# Of a `Chart`, Pulumi applies each object itself, and replaces one that cannot be updated.
_PULUMI = Applier("pulumi", server_side=True, forces=True)
_UNKNOWN_VALUES = "its program that cannot be worked out"
_RESHAPING = ("postrender", "postRenderer", "transformations", f"{OPTIONS}.transforms")


def units_of(
    handovers: Sequence[Handover], base: KubernetesWorkspace, head: KubernetesWorkspace
) -> list[tuple[Unit | None, Unit]]:
    found: list[tuple[Unit | None, Unit]] = []
    for handover in handovers:
        before, after = handover.change.before, handover.change.after
        assert isinstance(after, PulumiResource)
        new, old = _unit(after, head, handover.paths), None
        if isinstance(before, PulumiResource):
            old = _unit(before, base, handover.paths)
            old = replace(old, target=replace(old.target, name=new.target.name))
        if found[MAX_RELEASES:]:
            new = replace(
                new, recipes=(Remarks((f"it is past the limit of {MAX_RELEASES} releases",)),)
            )
            old = None
        found.append((old, new))
    return found


def _unit(resource: PulumiResource, workspace: KubernetesWorkspace, paths: frozenset[str]) -> Unit:
    is_release = resource.type.endswith(":Release")
    target = Target(
        f"{resource.type.rpartition(':')[2]} {resource.name} in {resource.target.name}",
        _HELM if is_release else _PULUMI,
        known_text(resource.at("namespace")) or "",
        resource.target.environment,
    )
    recipe: Recipe = Remarks(("which chart it installs cannot be worked out",))
    layers, unseen = _layers(resource)
    if chart := _chart(resource, workspace):
        version = resource.at("version")
        recipe = Install(
            chart,
            known_text(resource.at("name")) or resource.name.replace("*", "unknown").lower(),
            layers,
            includes_crds=resource.at("skipCrds").value is not True,
            unseen_values=unseen,
            written_at=version if version.is_set else resource.root,
        )
    spans = tuple(span for field in resource.inputs for span in spans_of(field))
    return Unit(
        target, (recipe,), resource.source.path, shaped_by=paths, live_values=unseen, spans=spans
    )


def _version(given: Field) -> str | None:
    """Where the environment may override it, the one that is written counts."""
    is_one_gap = isinstance(given.raw, Built) and given.raw.shape == "{}"
    return (
        "*"
        if given.is_absent
        else known_text(given) or (given.raw.gaps[0].usual if is_one_gap else None)
    )


def _chart(resource: PulumiResource, workspace: KubernetesWorkspace) -> str | RemoteChart | None:
    name = known_text(resource.at("chart")) or known_text(resource.at("path"))
    version = _version(resource.at("version"))
    repository = known_text(resource.at("repositoryOpts.repo")) or known_text(
        resource.at("fetchOpts.repo")
    )
    if not name or not version:
        return None
    if name.startswith("oci://"):
        repository, _, name = name.rpartition("/")
    if repository:
        return RemoteChart(repository, name, version)
    folder = join(resource.stack.folder, name)
    folder = name.removeprefix(f"{CHECKOUT}/") if name.startswith(CHECKOUT) else folder
    return folder if workspace.contents.has(join(folder, CHART_FILE)) else None


def _layers(resource: PulumiResource) -> tuple[tuple[Layer, ...], tuple[str, ...]]:
    """With what they lack."""
    values, files = resource.at("values"), resource.at("valueYamlFiles")
    terms = [one.raw.gaps[0].term if isinstance(one.raw, Built) else "" for one in files.children()]
    paths = [term.removeprefix(FILE) for term in terms if term.startswith(FILE)]
    is_whole = (
        resource.is_certain
        and len(paths) == len(terms)
        and not isinstance(resource.at("version").raw, Built)
        and not isinstance(files.raw, Unknown)
        and all(resource.at(key).is_absent for key in _RESHAPING)
        and not any(isinstance(one, Unknown | Maybe | OpenMap) for _, one in walk(values.raw))
    )
    given = _plain(values.raw)
    inline = InlineValues(as_json(given if isinstance(given, dict) else {}), values)
    return (*map(ValuesFile, paths), inline), () if is_whole else (_UNKNOWN_VALUES,)


def _plain(value: Any) -> Any:
    """Unknown text gets a stand-in. What may be of any type is left out."""
    value = value.resolved if isinstance(value, Built) else value
    if isinstance(value, Maybe):
        return _plain(value.value)
    if isinstance(value, Built) and (value.shape != "{}" or value.resources):
        return value.shape.replace("{}", "${unknown}")
    if isinstance(value, list):
        return [item for item in map(_plain, value) if item is not None]
    if isinstance(value, dict):
        return {key: item for key in value if (item := _plain(value[key])) is not None}
    return None if isinstance(value, Unknown) else value
