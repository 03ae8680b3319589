"""Renders a Target as it would be if some files read otherwise."""

from collections.abc import Mapping

from bot.ecosystems.kubernetes.rendering.units import Rendering
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.model import Resource

MAX_TRIALS = 60
"""For one review. Past it, a finding stays where its field is written, and gets no fix."""


class Trials:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._done: dict[object, Rendering] = {}

    def render(
        self, target: str, texts: Mapping[str, str | None], in_base: bool = False
    ) -> Rendering | None:
        """None where the trials are used up."""
        key = target, tuple(texts.items()), in_base
        if key not in self._done:
            if len(self._done) >= MAX_TRIALS or target not in self._comparison.rendered:
                return None
            self._done[key] = self._render(target, texts, in_base)
        return self._done[key]

    def _render(self, target: str, texts: Mapping[str, str | None], in_base: bool) -> Rendering:
        workspace = (self._comparison.base if in_base else self._comparison.head).workspace
        targets = FoundTargets(workspace.on(workspace.contents.edited(texts)))
        targets.upgraded = set(self._comparison.head.upgraded)
        lineage = self._comparison.rendered[target].sides[0 if in_base else -1].unit.lineage
        top = lineage[0]
        if top.owner and not top.deploys_itself:
            targets.add_tops()
            if top.target.name not in targets.units:
                targets.add_assumed((), self._comparison.changed)
        elif top.target.is_declared and not top.owner:
            targets.add_assumed((), [top.place])
        else:
            targets.units[top.target.name] = top
        for name in (unit.target.name for unit in lineage[:-1]):
            if unit := targets.units.get(name):
                rendering = targets.rendering(name)
                is_whole = rendering.failure is None
                targets.add_children(
                    unit, rendering.objects if is_whole else targets.objects_as_written(unit)
                )
        return targets.rendering(target) if target in targets.units else Rendering()


def counterpart(resource: Resource, rendering: Rendering) -> Resource | None:
    found = (
        other
        for other in (*rendering.objects, *rendering.facts)
        if other.identity == resource.identity
    )
    return next(found, None)
