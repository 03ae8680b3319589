"""Chooses the Variants for a change: those that run its lines, then those that may break them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from bot.ecosystems.kubernetes.helm.language.flow import Condition, Spot, Use, Visit
from bot.ecosystems.kubernetes.helm.language.syntax import Block, Control, Node
from bot.ecosystems.kubernetes.helm.language.terms import CLUSTER, EACH, Value, ValuePath, overlap
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.edits import Edits
from bot.ecosystems.kubernetes.variants.samples import Samples
from bot.ecosystems.kubernetes.variants.solving import ASK_THE_TYPE, Solver
from bot.ecosystems.kubernetes.variants.variant import Variant

_GUARDS = re.compile(r"(?<![\w.$\"-])(required|fail)(?![\w\"-])")
_NEAR_LINES = 6
_MAX_WAYS = 4
_MAX_CALL_DEPTH = 1


class Urgency(IntEnum):
    LINES = 0
    SHAPES = 1
    AROUND = 2
    """Neighbouring options, further callers of an edited helper, and the helpers that it calls."""


@dataclass(eq=False)
class Goal:
    urgency: Urgency
    variant: Variant
    roots: set[str]
    conditions: Sequence[Condition] = ()
    lacks_values: bool = False
    """The lines that it switches on print values which are still empty."""
    probes: list[tuple[ValuePath, Variant]] = field(default_factory=list)
    """Each value that a removed line read and that it sets, with the Variant that does not."""


class Goals:
    """Those of one side. Base's are for the lines that the change removes."""

    def __init__(self, chart: ChartVersion, edits: Edits, values: Sequence[ValuePath] = ()) -> None:
        self._chart, self._edits, self._values = chart, edits, values
        self._program = chart.program
        keys = "|".join(sorted({re.escape(str(path[0])) for path in values}))
        readers = self._program.naming(re.compile(rf'[."]({keys})\b')) if keys else []
        self.roots = list(
            dict.fromkeys([*edits.roots, *(one for one in readers if "/test" not in one)])
        )
        flows = list(map(self._program.flow, self.roots))
        self._visits = [visit for flow in flows for visit in flow.visits]
        self._uses = [use for flow in flows for use in flow.uses]
        self.samples = Samples(chart, [*self._uses, *self._guarding_uses])
        self._solver = Solver(self.samples)
        self._reached: dict[tuple[Condition, ...], Variant | None] = {}

    @cached_property
    def usual(self) -> Variant:
        """The defaults, with what the chart insists on."""
        needed = self.passing(Variant(self._chart.defaults), ()).choices.items()
        return Variant(
            self._chart.defaults, {at: one._replace(is_supplied=True) for at, one in needed}
        )

    def passing(self, variant: Variant, kept: Sequence[Condition]) -> Variant:
        return self._solver.passing(self._guards, variant, kept)

    def for_head(self) -> Iterator[Goal]:
        """The most urgent first, and worked out only as they are asked for."""
        edited = [use for use in self._uses if self._edits.is_behind(use)]
        ways = list(self._ways(self._is_edited))
        yield from self._reaching(Urgency.LINES, (one for visits in ways for one in visits[:1]))
        readers = (use for use in self._uses if use.role != "keep" and self._reads_an_edit(use))
        yield from self._reaching(Urgency.LINES, (use.visit for use in readers))
        yield from self._shapes(
            use for use in edited if self._edits.touches(use.spots[0]) or _is_passed(use)
        )
        yield from self._reaching(Urgency.AROUND, self._called())
        yield from self._neighbours()
        yield from self._reaching(Urgency.AROUND, (one for visits in ways for one in visits[1:]))

    def for_base(self) -> Iterator[Goal]:
        yield from self._reaching(Urgency.SHAPES, (ways[0] for ways in self._ways(self._is_edited)))
        removed = (use for use in self._uses if self._edits.touches(use.spots[0]))
        yield from self._shapes(removed, is_probing=True)

    def can_read(self, path: ValuePath) -> bool:
        """Whether some values lead a template to it. A test of its type does not count."""
        named = self._program.naming(re.compile(rf'[."]{re.escape(str(path[-1]))}\b'))
        return any(
            read == path and ASK_THE_TYPE.isdisjoint(way) and self._reach(use.visit.conditions)
            for root in named
            for use in self._program.flow(root).uses
            for read, way in use.reads
        )

    def _is_edited(self, visit: Visit) -> bool:
        """Each arm of an edited condition counts."""
        arms = next((node.arms for node in _controls(visit) if visit.block in node.arms), [])
        is_asked = any(
            self._edits.touches(Spot(visit.path, arm.head)) for arm in arms if arm.head.expression
        )
        return is_asked or visit.block in self._edits.blocks

    def _ways(self, is_wanted: Callable[[Visit], bool]) -> Iterator[list[Visit]]:
        """For each block, the visits that can be brought about, nearest to the defaults first."""
        by_block: dict[Block, list[Visit]] = defaultdict(list)
        for visit in filter(is_wanted, self._visits):
            by_block[visit.block].append(visit)
        for visits in by_block.values():
            visits.sort(
                key=lambda one: (
                    self.usual.evaluator.holds(one.conditions) is not True,
                    len(one.conditions),
                )
            )
            first = next(
                (
                    at
                    for at, one in enumerate(visits[: 4 * _MAX_WAYS])
                    if self._reach(one.conditions)
                ),
                None,
            )
            if first is not None:
                yield list({visit.root: visit for visit in reversed(visits[first:])}.values())[::-1]

    def _reach(self, conditions: tuple[Condition, ...]) -> Variant | None:
        if conditions not in self._reached:
            found = self._solver.reaching(conditions, self.usual)
            self._reached[conditions] = found and self.passing(found, conditions)
        return self._reached[conditions]

    def _reaching(self, urgency: Urgency, visits: Iterable[Visit]) -> Iterator[Goal]:
        for visit in visits:
            yield from self._goals(
                urgency, self._reach(visit.conditions), visit.root, visit.conditions
            )

    def _goals(
        self, urgency: Urgency, variant: Variant | None, root: str, conditions: Sequence[Condition]
    ) -> Iterator[Goal]:
        """As it is, which shows a nil pointer, and with what a user would fill in."""
        if variant:
            filled = self._filled_in(variant, root)
            yield Goal(urgency, variant, {root}, conditions, lacks_values=filled is not variant)
            yield from [Goal(urgency, filled, {root}, conditions)] if filled is not variant else []

    def _filled_in(self, variant: Variant, root: str) -> Variant:
        filled = variant
        for use, path in self._bare_prints(root) if variant is not self.usual else ():
            is_empty = variant.at(path) in (None, "") and path not in variant.choices
            if is_empty and isinstance(variant.at(path[:-1]), dict):
                is_on = [one.evaluator.holds(use.visit.conditions) for one in (variant, self.usual)]
                is_new = is_on[0] is not False and is_on[1] is False
                filled = filled.having(path, self.samples.filled(path)) if is_new else filled
        return filled

    def _bare_prints(self, root: str) -> list[tuple[Use, ValuePath]]:
        uses = (use for use in self._program.flow(root).uses if use.role == "print")
        return [(use, path) for use in uses for path, way in use.reads if path and is_bare(way)]

    def _shapes(self, uses: Iterable[Use], is_probing: bool = False) -> Iterator[Goal]:
        seen = set()
        for use in uses:
            for path in (path for path, _ in use.reads if path and path[0] not in (CLUSTER, EACH)):
                key = path, use.statement
                if key in seen or not (start := self._reach(use.visit.conditions)):
                    continue
                seen.add(key)
                start, now = self._filled_in(start, use.visit.root), start.at(path)
                samples = list(self.samples.shapes(path, now))
                samples += list(self.samples.others(path, now))[-1:] if is_probing else []
                for sample in samples:
                    variant = self.samples.put(start, path, sample)
                    if is_probing:
                        yield Goal(Urgency.SHAPES, start, {use.visit.root})
                        yield Goal(
                            Urgency.SHAPES, variant, {use.visit.root}, probes=[(path, start)]
                        )
                    else:
                        kept = (*use.visit.conditions, Condition(Value(path), bool(sample.value)))
                        yield from self._goals(
                            Urgency.SHAPES, self.passing(variant, kept), use.visit.root, kept
                        )

    def _reads_an_edit(self, use: Use) -> bool:
        return any(
            path and overlap(path, edited) for path, _ in use.reads for edited in self._values
        )

    def _called(self) -> Iterator[Visit]:
        """The arms of the helpers that an edited line calls."""

        def is_called(visit: Visit) -> bool:
            return any(map(self._edits.touches, visit.callers[:_MAX_CALL_DEPTH]))

        return (ways[0] for ways in self._ways(is_called))

    def _neighbours(self) -> Iterator[Goal]:
        """Each option near an edit, and each two in a row of which one is edited."""
        rows: dict[Visit | None, list[Visit]] = defaultdict(list)
        for ways in self._ways(self._is_near):
            rows[ways[0].parent].append(ways[0])
        for row in rows.values():
            yield from self._reaching(Urgency.AROUND, row)
            for one, other in pairwise(row):
                if self._is_edited(one) or self._is_edited(other):
                    both = (*one.conditions, *other.conditions)
                    yield from self._goals(Urgency.AROUND, self._reach(both), one.root, both)

    def _is_near(self, visit: Visit) -> bool:
        whole = Spot(visit.path, Node(visit.block.head.start, visit.block.end))
        return visit.block.kind in ("if", "with", "range") and self._edits.touches(
            whole, _NEAR_LINES
        )

    @cached_property
    def _guarding_uses(self) -> list[Use]:
        roots = (root for root in self._program.naming(_GUARDS) if root.startswith("templates/"))
        return [
            use for root in roots if root not in self.roots for use in self._program.flow(root).uses
        ]

    @cached_property
    def _guards(self) -> list[Use]:
        return [
            use for use in (*self._uses, *self._guarding_uses) if use.role in ("required", "fail")
        ]


def is_bare(way: tuple[str, ...]) -> bool:
    """Whether a value is printed with nothing to fall back on."""
    return {
        "default",
        "coalesce",
        "test",
        "toYaml",
        "toJson",
        "not",
        "empty",
        "or",
        "and",
    }.isdisjoint(way)


def _is_passed(use: Use) -> bool:
    """Whether a helper prints what an edited line may have handed to it."""
    return use.role in ("print", "range") and not use.spots[2 + _MAX_CALL_DEPTH :]


def _controls(visit: Visit) -> Iterator[Control]:
    body = visit.parent.block.body if visit.parent else []
    return (node for node in body if isinstance(node, Control))
