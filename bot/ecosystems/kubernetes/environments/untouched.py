"""Renders the Targets that a change leaves alone, when a question needs them.

They are the same in base and in head, so both sides share them.
"""

from collections.abc import Callable, Iterable

from bot.ecosystems.kubernetes.environments.signs import Signs
from bot.ecosystems.kubernetes.kpt.packages import Package
from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import render_together
from bot.model.environment import Depth, Question

MAX_RENDERS = 60
"""For one review. What a question needs beyond it stays in doubt."""


class UntouchedTargets:
    def __init__(self, comparison: Comparison) -> None:
        comparison.find_targets()
        self._compared = comparison.rendered
        self.targets = comparison.head.copy()
        self.signs = Signs(self.targets)
        self.rendered: dict[str, Rendering] = {}
        self._spent = 0
        self._charts_among: dict[frozenset[str], set[str]] = {}

    def open(self, question: Question, is_answered: Callable[[], bool]) -> None:
        """Those come first whose files hold its word, or the name that is asked for."""
        telling = self.signs.naming(kind_of(question))
        if word := question.word or question.name or "":
            files = self.targets.workspace.contents.texts(telling)
            self._render_taking(
                frozenset(path for path, file in files.items() if word in file.text), question
            )
        if not is_answered():
            self._render_taking(telling, question)
        if question.depth is Depth.ALL and not is_answered():
            self._render_taking(self.signs.opaque_files, question, with_opaque=True)

    def left_out(self, question: Question) -> list[Unit]:
        """Those that may make what is asked for, and that were not rendered."""
        is_thorough = question.depth is Depth.ALL
        paths = self.signs.naming(kind_of(question))
        waiting = self._waiting(paths, question, with_opaque=False)
        if is_thorough:
            waiting += self._waiting(self.signs.opaque_files, question, with_opaque=True)
        return list(dict.fromkeys(waiting))

    def _render_taking(
        self, paths: frozenset[str], question: Question, with_opaque: bool = False
    ) -> None:
        """All or none of each level, since a part of them could not show that there is none."""
        while units := self._waiting(paths, question, with_opaque):
            # A kpt package runs no tool.
            cost = sum(not any(isinstance(r, Package) for r in unit.recipes) for unit in units)
            if self._spent + cost > MAX_RENDERS:
                return
            self._spent += cost
            render_together([(self.targets, unit.target.name) for unit in units])
            for unit in units:
                rendering = self.targets.rendering(unit.target.name)
                self.rendered[unit.target.name] = rendering
                self.targets.add_children(
                    unit,
                    self.targets.objects_as_written(unit)
                    if rendering.failure
                    else rendering.objects,
                )
            for name in self.targets.withdraw_claimed():
                self.rendered.pop(name, None)

    def _waiting(self, paths: frozenset[str], question: Question, with_opaque: bool) -> list[Unit]:
        written = self.targets.written
        if paths not in self._charts_among:
            self._charts_among[paths] = written.chart_names(paths)
            self.targets.add_assumed(self.targets.workspace.kustomizations.above(paths), paths)
        return [
            unit
            for unit in in_environment(self.targets.units.values(), question)
            if unit.target.name not in self.rendered and unit.target.name not in self._compared
            if not paths.isdisjoint(self.targets.inputs(unit))
            or (unit.owner and unit.place in paths and not with_opaque)
            or (with_opaque and self.signs.is_opaque(unit))
            or written.may_point_a_release_at(unit, self._charts_among[paths])
        ]


def in_environment(units: Iterable[Unit], question: Question) -> Iterable[Unit]:
    near = question.near
    return (
        unit
        for unit in units
        if not near or near.may_be_with(unit.target, unit.target.environment or frozenset())
    )


def kind_of(question: Question) -> str:
    return question.type.partition(".")[0]
