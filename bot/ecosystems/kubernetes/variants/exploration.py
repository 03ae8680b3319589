"""Tries a chart's Variants in the harness, and says which of them show a fault."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import merge

from bot.cluster.actions import planned
from bot.ecosystems.kubernetes.helm.language.syntax import Block
from bot.ecosystems.kubernetes.helm.language.terms import ValuePath, overlap
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.variants.blame import Blame
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.edits import Edits
from bot.ecosystems.kubernetes.variants.goals import Goal, Goals, Urgency
from bot.ecosystems.kubernetes.variants.harness import Harness, Outcome
from bot.ecosystems.kubernetes.variants.screening import (
    Printout,
    bodies_of,
    fault_of,
    objects_in,
    verdicts_on,
)
from bot.ecosystems.kubernetes.variants.variant import Variant
from bot.model import Change, KubernetesObject, Plan, Planned, Problem, Resource, Side, Target
from bot.model.values import edited_values
from bot.review.pairing import pair

MAX_VARIANTS = 200
"""For one chart."""
_ENOUGH_VARIANTS = 40
"""Past it, only the edited lines and their values are tried, and not what is around them."""
_MAX_FELLOWS = 8


@dataclass(eq=False)
class Suspect:
    """A Variant, with what the harness saw go wrong in it."""

    goal: Goal
    target: Target
    blame: Blame
    faults: set[Hashable] = field(default_factory=set)
    fails: bool = False
    is_refused: bool = False
    """Base made a case of an empty value, and head's own `fail` or `required` stops at it."""
    lost: list[ValuePath] = field(default_factory=list)


class Exploration:
    def __init__(
        self,
        target: Target,
        base: ChartVersion | None,
        head: ChartVersion,
        usual: tuple[list[KubernetesObject], list[KubernetesObject]],
    ) -> None:
        """`usual` is what the defaults render, in base and in head."""
        self._target, self._base, self.head, self._usual = target, base, head, usual
        self.edits = Edits(head.program, base.program.texts if base else {}, head.package.origins)
        values = list(edited_values(base.defaults, head.defaults)) if base else []
        self.goals = Goals(head, self.edits, values)
        self._harness = Harness(head, self.edits)
        self.ran: set[Block] = set()
        self.is_cut_short = False
        self.entries: list[Planned] = []
        self._suspects: dict[Goal, Suspect] = {}

    def suspects(self, base: Side, head: Side) -> list[Suspect]:
        """The simplest Variant for each fault that the defaults do not show."""
        goals = self._chosen
        if len(goals) == 1 and not goals[0].variant.choices and self._runs_by_default:
            self.ran.update(self.edits.blocks)
            return []
        jobs = {goal.variant: goal.roots | self._fellows(goal.variant) for goal in goals}
        new = self._harness.run(jobs)
        lasting = {one: new[one].texts.keys() or jobs[one] for one in jobs if one in new}
        old = Harness(self._base).run(lasting) if self._base else dict.fromkeys(lasting, Outcome())
        self.is_cut_short |= self._harness.is_spent
        self.ran.update(block for outcome in new.values() for block in outcome.ran)
        tried = sorted(
            (goal for goal in goals if goal.variant in new and goal.variant in old),
            key=lambda goal: (
                goal is not goals[0],
                goal.variant.trust,
                len(goal.variant.choices),
                len(goal.variant.flags),
            ),
        )
        self._screen(tried, old, new, base, head)
        self._probe(tried, old, new)
        return [
            one
            for goal, one in self._suspects.items()
            if goal is not goals[0] or goal.variant.choices
        ]

    def suspect(self, goal: Goal) -> Suspect:
        if goal not in self._suspects:
            is_new = not all(map(self._is_known_to_base, goal.variant.settings))
            blame = Blame(goal, self.head, self.goals.samples, self.edits, is_new)
            self._suspects[goal] = Suspect(goal, self._target_of(goal.variant), blame)
        return self._suspects[goal]

    @property
    def usual(self) -> Goal:
        return self._chosen[0]

    @cached_property
    def _chosen(self) -> list[Goal]:
        """The first has the usual values."""
        first = Goal(Urgency.LINES, self.goals.usual, set(self.goals.roots))
        chosen = {first.variant.flags: first}
        for goal in merge(self.goals.for_head(), self._from_base(), key=lambda goal: goal.urgency):
            if known := chosen.get(goal.variant.flags):
                known.roots |= goal.roots
                known.probes += goal.probes
            elif len(chosen) >= (
                _ENOUGH_VARIANTS if goal.urgency is Urgency.AROUND else MAX_VARIANTS
            ):
                self.is_cut_short = goal.urgency is not Urgency.AROUND
                break
            else:
                chosen[goal.variant.flags] = goal
        return list(chosen.values())

    def _from_base(self) -> Iterator[Goal]:
        base, head = self._base, self.head
        edits = base and Edits(base.program, head.program.texts, base.package.origins)
        for goal in Goals(base, edits).for_base() if base and edits and edits.roots else ():
            # What the change moves to another file is looked for there.
            roots = (
                goal.roots
                if goal.roots <= head.program.texts.keys()
                else goal.roots | {*self.edits.roots}
            )
            yield replace(goal, variant=Variant(head.defaults, goal.variant.choices), roots=roots)

    @property
    def _runs_by_default(self) -> bool:
        visits = (one for root in self.edits.roots for one in self.head.program.flow(root).visits)
        holds = self.goals.usual.evaluator.holds
        return self.edits.blocks.keys() <= {one.block for one in visits if holds(one.conditions)}

    def _fellows(self, variant: Variant) -> set[str]:
        """The other templates that a Variant switches, since objects name each other."""
        program = self.head.program
        names = [
            f".Values.{'.'.join(path)}" for path, value in variant.settings.items() if value is True
        ]
        own = (
            root for root in program.roots if root.startswith("templates/") and root.endswith("ml")
        )
        fellows = {root for root in own if any(name in program.texts[root][:400] for name in names)}
        return fellows if len(fellows) <= _MAX_FELLOWS else set()

    def _screen(
        self,
        goals: list[Goal],
        old: dict[Variant, Outcome],
        new: dict[Variant, Outcome],
        base: Side,
        head: Side,
    ) -> None:
        printouts, seen = (Printout(), Printout()), set[Hashable]()
        changes: list[Change[Resource]] = []
        owners: dict[str, Goal] = {}
        for goal in goals:
            target = self._target_of(goal.variant)
            before, after = (
                self._objects(chart, outcomes[goal.variant], goal, target)
                for chart, outcomes in ((self._base, old), (self.head, new))
            )
            if isinstance(after, NotRendered) and not isinstance(before, NotRendered):
                self._note_failure(goal, after, seen)
            elif isinstance(before, list) and isinstance(after, list):
                owners[target.name] = goal
                changes += self._unseen(goal, pair(before, after), seen)
                for printout, own, usual in zip(
                    printouts, (before, after), self._usual, strict=True
                ):
                    files = {
                        self.head.package.origins.get(root) for root in new[goal.variant].texts
                    }
                    others = (obj for obj in usual if obj.source.path not in files)
                    printout.objects[target.name] = [*own, *others]
        sides = base.including(printouts[0]), head.including(printouts[1])
        entries = list(planned(changes, *sides))
        self.entries = [
            one
            for one in entries
            if owners[one.change.resource.target.name].urgency is Urgency.LINES
        ]
        roots = {origin: root for root, origin in self.head.package.origins.items()}
        faults = defaultdict(list)
        for verdict in verdicts_on(Plan(changes, entries), *sides):
            assert isinstance(verdict.outcome, Problem)
            resource = verdict.outcome.at.resource
            if resource.target.name in owners:
                faults[owners[resource.target.name]].append(
                    (verdict, roots.get(resource.source.path, ""))
                )
        for goal in goals:
            for verdict, root in faults[goal]:
                if fault_of(verdict) not in seen and (
                    not goal.variant.choices or self.suspect(goal).blame.counts(verdict, root)
                ):
                    seen.add(fault_of(verdict))
                    self.suspect(goal).faults.add(fault_of(verdict))

    def _objects(
        self, chart: ChartVersion | None, outcome: Outcome, goal: Goal, target: Target
    ) -> list[KubernetesObject] | NotRendered:
        try:
            return outcome.failure or (
                list(objects_in(outcome.texts, chart, goal.variant, target)) if chart else []
            )
        except NotRendered as failure:
            return failure

    def _unseen(
        self, goal: Goal, changes: list[Change[Resource]], seen: set[Hashable]
    ) -> Iterator[Change[Resource]]:
        """Most of a Variant's objects are those of another."""
        files = {self.head.package.origins.get(root) for root in goal.roots}
        for change in changes:
            is_its_own = change.resource.source.path in files or not change.after
            if is_its_own and bodies_of(change) not in seen:
                seen.add(bodies_of(change))
                yield change

    def _note_failure(self, goal: Goal, failure: NotRendered, seen: set[Hashable]) -> None:
        suspect = self.suspect(goal)
        if failure.is_guard:
            emptied = (path for path, _ in goal.probes if goal.variant.at(path) in ([], "", False))
            suspect.is_refused = any(emptied) and not suspect.blame.is_new
        elif (
            key := (failure.complaint[-80:], *sorted(goal.roots))
        ) not in seen and suspect.blame.counts_failure(failure):
            seen.add(key)
            suspect.fails = True

    def _probe(
        self, goals: list[Goal], old: dict[Variant, Outcome], new: dict[Variant, Outcome]
    ) -> None:
        """Looks for a value that made a difference in base, and makes none in head."""
        by_flags, told = {goal.variant.flags: goal.variant for goal in goals}, set()
        for goal in goals:
            for path, start in goal.probes:
                other = by_flags.get(start.flags)
                if (
                    not other
                    or path in told
                    or goal.variant.at(path) in (other.at(path), [], "")
                    or not self.head.offers(path)
                ):
                    continue
                was, now = (_differ(side[goal.variant], side[other]) for side in (old, new))
                if was and now is False and not self.goals.can_read(path):
                    told.add(path)
                    self.suspect(goal).lost.append(path)

    def _is_known_to_base(self, path: ValuePath) -> bool:
        if not self._base:
            return False
        flows = (
            self._base.program.flow(root)
            for root in self.goals.roots
            if root in self._base.program.texts
        )
        reads = (
            read
            for flow in flows
            for use in flow.uses
            if use.role != "keep"
            for read, _ in use.reads
        )
        return self._base.offers(path) or any(
            len(read) >= len(path) and overlap(read, path) for read in reads
        )

    def _target_of(self, variant: Variant) -> Target:
        return replace(
            self._target,
            name=f"{self._target.name} {variant.flags or 'with its defaults'}",
            alternative=(self.head.folder, variant.flags),
            is_mentioned=False,
            heading=f"{self.head.folder} with other options",
        )


def _differ(one: Outcome, other: Outcome) -> bool | None:
    if one.failure or other.failure:
        return None
    return any(one.texts[root] != other.texts[root] for root in one.texts.keys() & other.texts)
