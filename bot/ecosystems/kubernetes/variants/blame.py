"""Tells a template's fault from one that a Variant's own values bring about."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.ecosystems.kubernetes.helm.language.evaluation import value_at
from bot.ecosystems.kubernetes.helm.language.flow import Flow
from bot.ecosystems.kubernetes.helm.language.landing import keys_above
from bot.ecosystems.kubernetes.helm.language.terms import overlap
from bot.ecosystems.kubernetes.helm.values import printed_lists
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.edits import Edits
from bot.ecosystems.kubernetes.variants.goals import Goal, is_bare
from bot.ecosystems.kubernetes.variants.samples import Samples
from bot.ecosystems.kubernetes.variants.variant import TOKEN, Trust
from bot.model import Field, Problem, same_value, walk
from bot.model.values import as_list
from bot.model.wording import CODE_SPAN
from bot.review.verdict import Verdict

_OF_PRINTING = ("non-string-value", "go-printed-value")
_BETWEEN_OBJECTS = ("reference-unresolved", "selector-misses", "service-loses-pods")
_OF_THE_OBJECT = ("invalid-object", "conflicting-fields")
_OF_AMOUNTS = ("budget-blocks-drain", "over-namespace-limit")
_DOES_NOT_PARSE = re.compile(r"YAML parse error|output cannot be read|error converting YAML")


@dataclass
class Blame:
    goal: Goal
    chart: ChartVersion
    samples: Samples
    edits: Edits
    is_new: bool
    """It sets a value that base does not know, so nobody upgrades with it."""

    def counts_failure(self, failure: NotRendered) -> bool:
        variant, given = self.goal.variant, self.goal.variant.settings.values()
        if failure.is_guard or not failure.is_verdict or variant.has_trap or None in given:
            return False
        if failure.is_the_charts_own:
            return True
        if failure.is_for_want_of_a_name:
            is_of_an_item = any(isinstance(one, list | dict) and one for one in self._given)
            return not (self.chart.package.lacks_a_subchart or is_of_an_item)
        # A made-up value suits the field, and not every function on the way there.
        made_up = (one for one in variant.choices.values() if one.trust and not one.is_supplied)
        is_sound = _DOES_NOT_PARSE.search(failure.complaint or failure.reason) or not any(
            one.value and one.value is not True for one in made_up
        )
        is_whole = not self.goal.lacks_values and "" not in given
        return bool(is_sound and is_whole) and variant.trust <= Trust.FITTING

    def counts(self, verdict: Verdict, root: str) -> bool:
        problem, rule, variant = verdict.outcome, verdict.rule.id, self.goal.variant
        if not isinstance(problem, Problem) or (variant.has_trap and rule not in _OF_PRINTING):
            return False
        if rule in _BETWEEN_OBJECTS or rule == "permission-lost":
            # What is switched off is the user's to bring.
            if not all(variant.settings.values()):
                return False
        elif self.is_new and not verdict.is_condition:
            return False
        if rule in (*_BETWEEN_OBJECTS, *_OF_THE_OBJECT) and self._drops_a_default:
            return False
        if rule in _OF_AMOUNTS and variant.trust is not Trust.DOCUMENTED:
            return False
        at = problem.written_at if problem.written_at and rule in _OF_THE_OBJECT else problem.at
        if rule == "go-printed-value":
            return variant.trust <= Trust.FITTING
        if rule == "duplicate-key":
            return self._repeats_by_itself(str(at.path[-1]) if at.path else "", root)
        if rule == "non-string-value" and not self._is_inside_given(at):
            return variant.trust <= Trust.FITTING
        if self._arrives_as_given(at) or TOKEN in problem.message:
            return rule == "unknown-field" and bool(self.misplaced(at))
        is_fused = any(items in str(at.raw) for items in printed_lists(variant.layer))
        if rule in _OF_THE_OBJECT and (
            is_fused or any(one in ("", [], None) for one in self._given)
        ):
            return False
        is_plain = rule == "unknown-field" or variant.trust <= Trust.FITTING
        return is_plain and not (
            rule in _OF_THE_OBJECT and self._prints_an_empty_value(problem, at, root)
        )

    @cached_property
    def _given(self) -> list[Any]:
        settings = self.goal.variant.settings.values()
        return [part for value in settings for _, part in walk(value) if not isinstance(part, bool)]

    @cached_property
    def _drops_a_default(self) -> bool:
        """A list takes the place of the default one, whose items other parts may need."""
        settings = self.goal.variant.settings.items()
        lists = ((value_at(self.chart.defaults, path), new) for path, new in settings)
        return any(
            isinstance(item, dict) and item not in as_list(new)
            for old, new in lists
            for item in as_list(old)
        )

    def _arrives_as_given(self, at: Field) -> bool:
        """What the user sets, and the template only passes on, is the user's to get right."""
        holder = at.resource.at(at.path[:-1])
        beside = [one.raw for one in holder.children()] if at.is_absent else []
        is_set = any(
            same_value(one, part) for one in (at.raw, *beside) for part in self._given if part
        )
        is_made = any(TOKEN in one for one in (at.raw, *beside) if isinstance(one, str))
        blocks = (one for one in (at.raw, holder.raw if at.is_absent else None) if one)
        is_filled = any(_holds_all(one, part) for one in blocks for part in self._given)
        return is_set or self._is_inside_given(at) or is_made or is_filled

    def _is_inside_given(self, at: Field) -> bool:
        """Whether it is an entry of a map that is set, or lies in one."""
        for cut in range(1, len(at.path) + 1):
            step, value = at.address[cut - 1], at.resource.at(at.address[:cut]).raw
            for part in (part for part in self._given if isinstance(part, dict)):
                if same_value(value, part) or (step in part and same_value(part[step], value)):
                    return True
        return False

    def misplaced(self, at: Field) -> str:
        """The value, if a field comes of a map that is printed beside its key and not below it."""
        for path, sample in self.goal.variant.choices.items():
            is_its_key = isinstance(sample.value, dict) and at.path and at.path[-1] in sample.value
            meant = (
                self.samples.landing(path)[:1]
                if is_its_key and sample.trust <= Trust.FITTING
                else []
            )
            if meant and meant[0] in (at.resource.at(at.path[:-1]).raw or ()):
                return ".".join(path)
        return ""

    def _repeats_by_itself(self, key: str, root: str) -> bool:
        """A given map may hold a key that the template has too. That counts if it reads the key."""
        reads = (path for use in self._flow(root).uses for path, _ in use.reads)
        choices = self.goal.variant.choices
        is_handled = any(
            path[-1:] == (key,) and any(overlap(path, one) for one in choices) for path in reads
        )
        holders = [part for part in self._given if isinstance(part, dict) and key in part]
        are_objects_fused = key == "kind" and len(holders) > 1
        is_own = not holders or is_handled or are_objects_fused or key.startswith(TOKEN)
        return is_own and (self.goal.variant.trust <= Trust.FITTING or not holders)

    def _prints_an_empty_value(self, problem: Problem, at: Field, root: str) -> bool:
        """Whether the field is lacking only until the user gives a value for it."""
        variant, program = self.goal.variant, self.chart.program
        steps = [step for step in reversed(at.path) if isinstance(step, str)][:3]
        named = (
            {span[2] for span in CODE_SPAN.finditer(problem.message)} - {"name"}
            if at.is_absent
            else ()
        )
        printing = (use for use in self._flow(root).uses if use.role in ("print", "range"))
        landings = [(use, keys_above(use, program)[:2]) for use in printing if use.reads]
        its = [use for use, keys in landings if keys and keys == steps[: len(keys)]]
        edited = list(filter(self.edits.is_behind, its))
        running = [use for use in edited if variant.evaluator.holds(use.visit.conditions)]
        holding = (
            use for use, keys in landings if keys and (keys[0] in named or keys == steps[1:])
        )
        uses = running or [*(edited or its), *holding]
        return any(
            (is_bare(way) or "toYaml" in way) and not variant.at(path)
            for use in uses
            for path, way in use.reads
        )

    def _flow(self, root: str) -> Flow:
        return self.chart.program.flow(root) if root in self.chart.program.texts else Flow()


def _holds_all(block: Any, given: Any) -> bool:
    are_maps = isinstance(block, dict) and isinstance(given, dict)
    return are_maps and len(given) > 1 and all(block.get(key) == given[key] for key in given)
