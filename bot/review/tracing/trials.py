"""Renders a Target as it would be if some files read otherwise."""

from collections.abc import Mapping

from bot.model import Resource
from bot.readers.rendering import Rendering
from bot.readers.targets.comparison import Comparison
from bot.readers.targets.survey import Survey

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
        shop = (self._comparison.base if in_base else self._comparison.head).shop
        survey = Survey(shop.on(shop.contents.edited(texts)))
        survey.upgraded = self._comparison.head.upgraded
        lineage = self._comparison.rendered[target].sides[0 if in_base else -1].unit.lineage
        if lineage[0].owner:
            survey.add_tops()
        else:
            survey.units[lineage[0].target.name] = lineage[0]
        for name in (it.target.name for it in lineage[:-1]):
            if unit := survey.units.get(name):
                rendering = survey.rendering(name)
                is_whole = rendering.failure is None
                survey.add_children(
                    unit, rendering.objects if is_whole else survey.objects_as_written(unit)
                )
        return survey.rendering(target) if target in survey.units else Rendering()


def counterpart(resource: Resource, rendering: Rendering) -> Resource | None:
    found = (
        it for it in (*rendering.objects, *rendering.facts) if it.identity == resource.identity
    )
    return next(found, None)
