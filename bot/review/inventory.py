"""Finds every Target, by reading the repository as a review would if one change added it all."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from posixpath import basename

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.ecosystems.pulumi.evidence import PROJECT_FILES
from bot.files.paths import folder_of, folders_above
from bot.git.snapshot import Snapshot
from bot.model import KubernetesObject, PulumiProject, PulumiStack, Resource, code
from bot.model.inventory import FoundTarget, Inventory, Omission
from bot.review.configuration import read_settings
from bot.review.gathering import Gathering
from bot.review.packs import load_rules
from bot.tools.options import RenderOptions

_MANIFESTS = "manifests"


def take_inventory(snapshot: Snapshot, options: RenderOptions) -> Inventory:
    """The snapshot's own settings count, so that they can be tried before they are merged."""
    settings, mistakes = read_settings(snapshot, load_rules())
    nothing = Snapshot(snapshot.repository, None)
    gathered = Gathering(nothing, snapshot, lambda: nothing, settings, options)
    targets = gathered.comparison.head
    rendered = [_rendered(unit, targets.rendering(name)) for name, unit in targets.units.items()]
    resources = [it.after for it in gathered.changes if it.after]
    read = [*_stacks(resources), *_as_written(resources, targets.claimed())]
    reasons, unreadable = defaultdict(list), []
    for failure in (*gathered.broken_files.unchecked(()), *gathered.unread_edits):
        if targets.workspace.scope.set_aside_in(f"{failure.path}/"):
            continue
        owners = _owners(failure.path, read)
        unreadable += [] if owners else [Omission(failure.path, failure.reason)]
        for owner in owners:
            where = "" if failure.path == owner.name else f"{code(failure.path)}: "
            reasons[owner].append(where + failure.reason)
    read = [replace(it, reasons=tuple(reasons[it]) or it.reasons) for it in read]
    return Inventory(
        tuple(sorted([*rendered, *read], key=lambda it: (it.path, it.name))),
        tuple(sorted(unreadable, key=lambda it: it.path)),
        tuple(_passed_over(targets, resources)),
        tuple(it.warning for it in mistakes),
    )


def _rendered(unit: Unit, rendering: Rendering) -> FoundTarget:
    assumed = "chart" if any(isinstance(it, Install) for it in unit.recipes) else "kustomization"
    failure = [rendering.failure.reason] if rendering.failure else []
    return FoundTarget(
        unit.target.name,
        unit.owner.body["kind"] if unit.owner else assumed,
        unit.place,
        unit.target.applier,
        0 if failure else len(rendering.objects),
        tuple(dict.fromkeys([*failure, *rendering.gaps, *rendering.caveats])),
        parent=unit.parent.target.name if unit.parent else None,
    )


def _stacks(resources: list[Resource]) -> Iterator[FoundTarget]:
    for stack in (it for it in resources if isinstance(it, PulumiStack)):
        yield FoundTarget(
            stack.target.name,
            "Pulumi stack" if stack.name else "Pulumi program",
            stack.folder,
            stack.target.applier,
            len(stack.resources),
            () if stack.is_complete else ("its program cannot be read in full",),
            stack=stack.name or None,
        )


def _as_written(resources: list[Resource], claimed: set[str]) -> Iterator[FoundTarget]:
    """Folders of manifests, and operators' code. What stands in for a failed render is neither."""
    objects = (it for it in resources if isinstance(it, KubernetesObject))
    targets = (it.target for it in objects if it.source.path not in claimed)
    for target, count in Counter(it for it in targets if it.is_loose).items():
        kind = "operator code" if target.applier.tool == "operator" else _MANIFESTS
        yield FoundTarget(target.name, kind, target.name, target.applier, count)


def _owners(path: str, targets: list[FoundTarget]) -> list[FoundTarget]:
    """The stack of a stack's file, a manifest's folder, or the stacks of the program above."""
    stacks = [it for it in targets if it.applier.tool == "pulumi"]
    candidates = chain(
        [[it for it in stacks if it.stack and it.name == path]],
        [[it for it in targets if it.kind == _MANIFESTS and it.path == folder_of(path)]],
        ([it for it in stacks if it.path == folder] for folder in folders_above(path)),
    )
    return next(filter(None, candidates), [])


def _passed_over(targets: FoundTargets, resources: list[Resource]) -> Iterator[Omission]:
    projects = {one.source.path for one in resources if isinstance(one, PulumiProject)}
    workspace, claimed = targets.workspace, targets.claimed() | projects
    marks = (
        it for it in workspace.contents.blob_ids if basename(it) in (CHART_FILE, *PROJECT_FILES)
    )
    for path in sorted({*marks, *workspace.kustomizations.files.values()} - claimed):
        if workspace.scope.is_skipped(path):
            yield Omission(path, "the settings skip it")
        elif not workspace.scope.includes(path):
            yield Omission(path, "it lies among tests, examples, docs or archived releases")
