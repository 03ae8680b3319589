"""Finds values under which conditions hold."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bot.ecosystems.kubernetes.helm.language.flow import Condition, Use
from bot.ecosystems.kubernetes.helm.language.terms import (
    CLUSTER,
    EACH,
    Applied,
    Constant,
    Term,
    Value,
    ValuePath,
    choice,
    leaves,
)
from bot.ecosystems.kubernetes.variants.samples import Samples
from bot.ecosystems.kubernetes.variants.variant import TOKEN, Sample, Trust, Variant

_COMPARE = {"eq", "ne", "has"}
ASK_THE_TYPE = {"kindIs", "typeIs", "kindOf", "typeOf"}
_OTHER_TYPES: tuple[Any, ...] = (f"{TOKEN}-a", {TOKEN: f"{TOKEN}-a"}, [f"{TOKEN}-a"], True)
_MAX_STEPS = 400
_MAX_LEAVES = 30
_MAX_SUPPLIED = 12


class Solver:
    def __init__(self, samples: Samples) -> None:
        self._samples, self._steps = samples, 0

    def reaching(self, conditions: Sequence[Condition], start: Variant) -> Variant | None:
        """A condition that cannot be worked out is taken to hold. The run shows whether it did."""
        self._steps = 0
        found = self._all(conditions, start)
        return next((one for one in found if one.evaluator.holds(conditions) is not False), None)

    def passing(
        self, guards: Sequence[Use], variant: Variant, kept: Sequence[Condition]
    ) -> Variant:
        """With what the chart's own `required` and `fail` insist on, as far as `kept` allows."""
        for _ in range(_MAX_SUPPLIED):
            ways_out = (
                self.reaching([*kept, way_out], variant)
                for guard in guards
                if _stops(guard, variant)
                for way_out in _ways_out(guard)
            )
            if not (mended := next((one for one in ways_out if one and one is not variant), None)):
                break
            variant = mended
        return variant

    def _all(self, conditions: Sequence[Condition], variant: Variant) -> Iterator[Variant]:
        if not conditions:
            yield variant
            return
        for next_ in self._making(*conditions[0], variant):
            yield from self._all(conditions[1:], next_)

    def _making(self, term: Term, wanted: bool, variant: Variant) -> Iterator[Variant]:
        self._steps += 1
        truth = variant.evaluator.truth(term)
        if truth is wanted:
            yield variant
        if self._steps > _MAX_STEPS or (truth is wanted and not _has_alternatives(term, wanted)):
            return
        if (ways := _ways(term, wanted)) is not None:
            found = (one for way in ways for one in islice(self._all(way, variant), 3))
            yield from sorted(found, key=lambda one: (one.trust, len(one.choices)))
            return
        yield from islice(self._by_one_value(term, wanted, variant), 3)
        if truth is None:
            yield variant

    def _by_one_value(self, term: Term, wanted: bool, variant: Variant) -> Iterator[Variant]:
        found = list(leaves(term, deep=True))
        constants = [(leaf.value, way) for leaf, way in found if isinstance(leaf, Constant)]
        paths = {
            leaf.path: way
            for leaf, way in found
            if isinstance(leaf, Value) and leaf.path[:1] not in ((), (EACH,))
        }
        for path, way in list(paths.items())[:_MAX_LEAVES]:
            for sample in self._candidates(path, way, constants[:_MAX_LEAVES], variant.at(path)):
                if (other := self._samples.put(variant, path, sample)).evaluator.truth(
                    term
                ) is wanted:
                    yield other

    def _candidates(
        self,
        path: ValuePath,
        way: tuple[str, ...],
        constants: list[tuple[Any, tuple[str, ...]]],
        now: Any,
    ) -> Iterator[Sample]:
        if path[0] == CLUSTER:
            yield Sample(not now)
            return
        for value, its_way in constants if ASK_THE_TYPE.isdisjoint(way) else ():
            if isinstance(value, str) and "has" in way and "list" not in its_way:
                yield Sample([*now, value] if isinstance(now, list) else [value])
                yield Sample([one for one in now if one != value] if isinstance(now, list) else [])
            elif type(value) is int and not isinstance(now, list | dict):
                yield from (Sample(value + step, Trust.FITTING) for step in (0, 1, -1))
            elif value is not None and not isinstance(now, list | dict):
                is_flag = isinstance(now, bool) and value in ("true", "false")
                trust = Trust.GUESSED if _COMPARE.isdisjoint(its_way) else Trust.DOCUMENTED
                yield Sample(value == "true" if is_flag else value, trust)
        yield self._samples.filled(path)
        yield from self._samples.others(path, now)
        yield from [self._samples.emptied(now)] if now else []
        yield Sample(None, Trust.GUESSED)
        yield from (Sample(other, Trust.GUESSED) for other in _OTHER_TYPES)


def _ways(term: Term, wanted: bool) -> list[list[Condition]] | None:
    """Each set of simpler conditions that is enough. None where it cannot be taken apart."""
    match term:
        case Applied("not" | "empty", (inner,)):
            return [[Condition(inner, not wanted)]]
        case Applied("include" | "trim" | "tpl", (inner, *_)):
            return [[Condition(inner, wanted)]]
        case Applied("and" | "or" | "default" | "coalesce" | "text" as function, parts):
            each = [Condition(part, wanted) for part in parts]
            return [each] if wanted == (function == "and") else [[one] for one in each]
        case Applied("ternary", (then, otherwise, test)):
            arms = ((True, then), (False, otherwise))
            return [[Condition(test, holds), Condition(arm, wanted)] for holds, arm in arms]
        case Applied("eq" | "ne" as function, (one, other)):
            constant, rest = (one, other) if isinstance(one, Constant) else (other, one)
            moved = _equal_within(rest, constant)
            return [[Condition(moved, wanted == (function == "eq"))]] if moved else None
    return None


def _equal_within(term: Term, constant: Term) -> Term | None:
    """Moves a comparison into the arms of a named template."""

    def equal(part: Term) -> Term:
        return _equal_within(part, constant) or Applied(
            "eq", (Applied("toString", (part,)), constant)
        )

    match term, constant:
        case Applied("include" | "trim", (inner,)), Constant(str()):
            return equal(inner)
        case Applied("ternary", (then, otherwise, test)), Constant(str()):
            return choice(test, equal(then), equal(otherwise))
        case Applied("and" | "or" | "not"), Constant("true"):
            return term
    return None


def _has_alternatives(term: Term, wanted: bool) -> bool:
    """A later condition may rule out the way in which it holds now."""
    return isinstance(term, Applied) and term.function == ("or" if wanted else "and")


def _stops(guard: Use, variant: Variant) -> bool:
    evaluator = variant.evaluator
    is_met = guard.role == "required" and evaluator.value(guard.term) not in (None, "")
    return not is_met and evaluator.holds(guard.visit.conditions) is True


def _ways_out(guard: Use) -> Iterator[Condition]:
    if guard.role == "required":
        yield Condition(guard.term, holds=True)
    yield from (Condition(term, not holds) for term, holds in reversed(guard.visit.conditions))
