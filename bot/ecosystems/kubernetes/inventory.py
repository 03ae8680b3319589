"""Every chart, overlay, GitOps object and folder of manifests, for `wedgewatch targets`."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.kpt.packages import Package
from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.files.paths import folder_of
from bot.model import Plan, code
from bot.model.inventory import FoundTarget, Inventory, Omission
from bot.review.unread import UnreadFiles


def take_inventory(targets: FoundTargets, plan: Plan, unread: UnreadFiles) -> Inventory:
    claimed = targets.claimed()
    # What stands in for a failed render is no Target of its own.
    objects = (change.resource for change in plan.changes if change.resource.is_object)
    folders = Counter(
        obj.target for obj in objects if obj.target.is_loose and obj.source.path not in claimed
    )
    names = {target.name for target in folders}
    reasons, unreadable = defaultdict(list), []
    for gap in unread.unchecked():
        if folder_of(gap.path) in names:
            reasons[folder_of(gap.path)].append(f"{code(gap.path)}: {gap.reason}")
        else:
            unreadable.append(Omission(gap.path, gap.reason))
    loose = (
        FoundTarget(
            target.name, "manifests", target.name, target.applier, count, (*reasons[target.name],)
        )
        for target, count in folders.items()
    )
    rendered = (_rendered(unit, targets.rendering(name)) for name, unit in targets.units.items())
    return Inventory((*rendered, *loose), tuple(unreadable), tuple(_passed_over(targets, claimed)))


def _rendered(unit: Unit, rendering: Rendering) -> FoundTarget:
    return FoundTarget(
        unit.target.name,
        _kind_of(unit),
        unit.place,
        unit.target.applier,
        0 if rendering.failure else len(rendering.objects),
        (*filter(None, [rendering.why_it_fails]), *rendering.other_lacks),
        parent=unit.parent.target.name if unit.parent else None,
    )


def _kind_of(unit: Unit) -> str:
    if unit.target.is_declared:
        return str(unit.owner.kind) if unit.owner else "helmfile"
    return {Install: "chart", Package: "kpt package"}.get(type(unit.recipes[0]), "kustomization")


def _passed_over(targets: FoundTargets, claimed: set[str]) -> Iterator[Omission]:
    workspace = targets.workspace
    markers = {*workspace.contents.named(CHART_FILE), *workspace.kustomizations.files.values()}
    for path in markers - claimed:
        if reason := workspace.scope.why_left_out(path):
            yield Omission(path, reason)
