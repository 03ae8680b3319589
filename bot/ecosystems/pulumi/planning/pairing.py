"""Which Pulumi resource of head continues which of base, or takes its place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from bot.ecosystems.pulumi.planning.doubts import doubts_of_resource, doubts_of_stack, in_doubt
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.files.failures import Unreadable
from bot.languages.programs.doubts import Doubt, crashes_as_unsupported
from bot.model import (
    Built,
    Change,
    KubernetesObject,
    PulumiResource,
    PulumiStack,
    Reach,
    Resource,
    Urn,
    walk,
)
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.pulumi.urns import UNKNOWN_TYPE
from bot.model.wording import folded

_Pair = tuple[PulumiResource | None, PulumiResource | None]

_NOT_FOLLOWED = "the program was not followed in full, and may still make it"
_ALIKE = 0.5
_MAX_PAIRS_AT_ONCE = 10_000
_MAX_PAIRS_A_TRAIT = 100
_MAX_NAME_TESTS = 2_000_000
"""Past it, each resource that an unknown name might continue is in doubt."""


@dataclass
class PairedPrograms:
    changes: list[Change[Resource]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    unsure: dict[Resource, str] = field(default_factory=dict)
    """Why the fate of a paired resource, or of a stack, is not known."""
    unpaired: dict[Change[PulumiResource], str] = field(default_factory=dict)
    """Those that may or may not have a counterpart, with the reason. No rule judges them."""


def pair_programs(programs: Programs) -> PairedPrograms:
    base, head = programs.base, programs.head
    earlier = {(fact.target.name, fact.identity): fact for fact in (*base.facts, *base.keys)}
    facts = (*head.facts, *head.keys)
    changes = [Change(earlier.get((fact.target.name, fact.identity)), fact) for fact in facts]
    paired = PairedPrograms(changes, list(programs.doubts))
    objects = {obj.provenance.declared_by: obj for obj in (*base.objects, *head.objects)}
    for name, stack in head.stacks.items():
        try:
            with crashes_as_unsupported():
                pairing = _Pairing(base.stacks.get(name), stack)
                pairs = list(pairing.pairs())
        except Unreadable as error:
            paired.doubts.append(Doubt(stack.source.path, error.reason))
            paired.unsure[stack] = error.reason
            continue
        paired.doubts += pairing.doubts
        paired.unsure |= pairing.unsure
        paired.unpaired |= pairing.unpaired
        changes.append(Change(base.stacks.get(name), stack))
        for before, after in pairs:
            changes += [
                Change(before, after),
                *_object_changes(objects.get(before), objects.get(after)),
            ]
    return paired


def _object_changes(
    before: KubernetesObject | None, after: KubernetesObject | None
) -> list[Change[Resource]]:
    if (
        before
        and after
        and (before.identity == after.identity or _keeps_its_auto_name(before, after))
    ):
        return [Change(before, after)]
    return [
        change
        for change in (Change[Resource](before, None), Change[Resource](None, after))
        if change.before or change.after
    ]


def _keeps_its_auto_name(before: KubernetesObject, after: KubernetesObject) -> bool:
    old, new = before.provenance.declared_by, after.provenance.declared_by
    is_auto_named = all(
        resource and resource.at("metadata.name").is_absent for resource in (old, new)
    )
    return bool(old and new and is_auto_named and new.continues(old))


class _Pairing:
    def __init__(self, base: PulumiStack | None, head: PulumiStack) -> None:
        self._base, self._head = base, head
        self._old = dict.fromkeys(base.resources if base else ())
        self._new = dict.fromkeys(head.resources)
        self._leaves = cache(_leaves)
        self.doubts: list[Doubt] = []
        self.unsure: dict[Resource, str] = {}
        self.unpaired: dict[Change[PulumiResource], str] = {}
        self._note(head, doubts_of_stack(base, head) if base else ())

    def _note(self, resource: Resource, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            self.doubts.append(doubt)
            self.unsure.setdefault(resource, doubt.reason)

    def _leave_unpaired(self, before: PulumiResource, cause: str) -> None:
        for doubt in in_doubt(before, cause):
            self.doubts.append(doubt)
            self.unpaired[Change(before, None)] = doubt.reason

    def pairs(self) -> Iterator[_Pair]:
        for before, after in (
            *self._namesakes(lambda resource: [resource.urn.key]),
            *self._namesakes(lambda resource: [alias.key for alias in resource.aliases]),
        ):
            assert before and after
            self._note(after, doubts_of_resource(before, after))
            yield before, after
        # A program that was not followed to its end is listed as unchecked already.
        if self._base and self._head.is_complete:
            self._drop_doubtful()
            yield from self._heirs()
            yield from ((resource, None) for resource in self._removed(self._base))
        else:
            self.unpaired |= {Change(before, None): _NOT_FOLLOWED for before in self._old}
        if self._base and not self._base.is_complete:
            self.unsure |= dict.fromkeys(self._new, "the program was not followed in full in base")
        yield from ((None, resource) for resource in self._new)

    def _namesakes(self, keys: Callable[[PulumiResource], list[Hashable]]) -> Iterator[_Pair]:
        groups: dict[Hashable, tuple[list[PulumiResource], list[PulumiResource]]] = defaultdict(
            lambda: ([], [])
        )
        for before in self._old:
            groups[before.urn.key, _is_dead(before)][0].append(before)
        for after in self._new:
            for key in keys(after):
                groups[key, _is_dead(after)][1].append(after)
        for old, new in groups.values():
            yield from self._among(old, [resource for resource in new if resource in self._new])

    def _among(self, old: list[PulumiResource], new: list[PulumiResource]) -> Iterator[_Pair]:
        """Several share a URN where names are unknown, or where each branch of an `if` has one."""
        is_even = len(old) == len(new)
        twins: dict[Hashable, list[PulumiResource]] = defaultdict(list)
        for before in old:
            twins[self._origin(before)].append(before)
        for after in new:
            alike = twins[self._origin(after)]
            equal = (twin for twin in alike if twin in self._old and twin.same_as(after))
            if twin := next(equal, None):
                alike.remove(twin)
                yield self._taken(twin, after)
        old = [resource for resource in old if resource in self._old]
        least = 1 if not is_even else 0 if len(old) == 1 else _ALIKE
        yield from self._best(
            old,
            [resource for resource in new if resource in self._new],
            lambda one, other: self._likeness(one, other) >= least,
        )

    def _origin(self, resource: PulumiResource) -> Hashable:
        unknowns = frozenset(resource.unknowns.items())
        return resource.start, resource.condition, unknowns, self._leaves(resource)

    def _candidates(
        self, old: list[PulumiResource], new: list[PulumiResource]
    ) -> Iterable[tuple[PulumiResource, PulumiResource]]:
        """Every pair, or among many, those that share a trait. Equals then pair in order."""
        if len(old) * len(new) <= _MAX_PAIRS_AT_ONCE:
            return product(old, new)
        groups: dict[Hashable, tuple[list[PulumiResource], list[PulumiResource]]] = {}
        for side, resources in enumerate((old, new)):
            for resource in resources:
                leaves = self._leaves(resource)
                traits = ((resource.type, trait) for trait in (leaves, None, *leaves))
                for key in (resource.name, *traits):
                    groups.setdefault(key, ([], []))[side].append(resource)
        return dict.fromkeys(
            pair
            for ones, others in groups.values()
            for pair in (
                product(ones, others)
                if len(ones) * len(others) <= _MAX_PAIRS_A_TRAIT
                else zip(ones, others, strict=False)
            )
        )

    def _best(
        self,
        old: list[PulumiResource],
        new: list[PulumiResource],
        fits: Callable[[PulumiResource, PulumiResource], bool],
    ) -> Iterator[_Pair]:
        def rank(pair: tuple[PulumiResource, PulumiResource]) -> tuple[bool, bool, float, bool]:
            one, other = pair
            return (
                one.name != other.name,
                _kind(one) != _kind(other),
                -self._likeness(one, other),
                one.source.path != other.source.path,
            )

        fitting = (pair for pair in self._candidates(old, new) if fits(*pair))
        for before, after in sorted(fitting, key=rank):
            if before in self._old and after in self._new:
                yield self._taken(before, after)

    def _taken(self, before: PulumiResource, after: PulumiResource) -> _Pair:
        del self._old[before], self._new[after]
        return before, after

    def _drop_doubtful(self) -> None:
        """One may live on under a name that is not known, or in a loop that is not."""
        repeatable = [
            resource
            for resource in self._head.resources
            if resource.reach is not Reach.CERTAIN and resource not in self._new
        ]
        old, new = (
            _by_identity(self._old, lambda one: one.start),
            _by_identity([*self._new, *repeatable], lambda one: (one in self._new, one.start)),
        )
        # Where both URNs are known, only equal ones match, and those are dealt with apart.
        vague = [group for group in new if not _is_known(group[0].urn, *group[0].aliases)]
        rivals = [(group, vague if _is_known(group[0].urn) else new) for group in old]
        is_affordable = sum(len(others) for _, others in rivals) <= _MAX_NAME_TESTS
        kept = defaultdict(list)
        for resource in self._head.resources:
            for urn in (resource.urn, *resource.aliases):
                kept[urn.key, _is_dead(resource)].append(resource)
        doubtful, claimed = [], []
        for group, others in rivals:
            before = group[0]
            links = [
                other for other in others if is_affordable and self._may_be_one(before, other[0])
            ]
            namesakes = kept[before.urn.key, _is_dead(before)]
            is_kept = any(self._may_serve(before, other) for other in namesakes)
            if links or is_kept or (others and not is_affordable):
                doubtful += group
                claimed += [resource for other in links for resource in other]
        for before in doubtful:
            del self._old[before]
            cause = "whether the stack keeps {} rests on an unknown name, parent or condition"
            self._leave_unpaired(before, cause)
        keys = {before.urn.key for before in doubtful}
        for after in (*claimed, *(one for one in self._new if one.urn.key in keys)):
            if after in self._new and after.urn.key not in keys:
                self.unpaired[Change(None, after)] = "it may continue a resource of another name"
            self._new.pop(after, None)

    def _may_be_one(self, before: PulumiResource, after: PulumiResource) -> bool:
        fits = before.type == after.type or (after in self._new and _may_be_heir(before, after))
        is_near = _is_dead(before) == _is_dead(after) and self._may_serve(before, after)
        return fits and is_near and after.may_continue(before)

    def _may_serve(self, before: PulumiResource, after: PulumiResource) -> bool:
        """What another function made already is that function's, and maybe another stack's."""
        is_apart = before.start != after.start and before.start in self._head.starts
        return after in self._new or not is_apart

    def _heirs(self) -> Iterator[_Pair]:
        def fits(before: PulumiResource, after: PulumiResource) -> bool:
            if _is_dead(before) != _is_dead(after) or not _may_be_heir(before, after):
                return False
            is_alike = self._likeness(before, after) >= _ALIKE
            if before.type == after.type:
                return before.name == after.name or is_alike
            # Two types with hardly any inputs are alike by chance.
            is_telling = is_alike and (before.is_component or len(self._leaves(before)) > 2)
            return before.name == after.name and (is_telling or _kind(before) == _kind(after))

        return self._best(list(self._old), list(self._new), fits)

    def _removed(self, base: PulumiStack) -> Iterator[PulumiResource]:
        """A library that now gets its name may make it, and a whole function may only be unused."""
        calls = self._head.foreign_calls - base.foreign_calls
        names = {text for call in calls for text in call.texts}
        for resource in self._old:
            if resource.name in names or resource.name.rpartition("-")[0] in names:
                cause = "the update deletes {}, unless a library that is not read takes over"
                self._leave_unpaired(resource, cause)
            elif resource.start not in self._head.starts:
                cause = "the code that made {} is gone, and whether anything ran it cannot be seen"
                self._leave_unpaired(resource, cause)
            elif not _is_dead(resource):
                yield resource

    def _likeness(self, one: PulumiResource, other: PulumiResource) -> float:
        first, second = self._leaves(one), self._leaves(other)
        return len(first & second) / max(len(first), len(second)) if first or second else 1


def _by_identity(
    resources: Iterable[PulumiResource], part: Callable[[PulumiResource], Hashable]
) -> list[list[PulumiResource]]:
    """Those that nothing in a URN tells apart need to be compared only once."""
    groups: dict[Hashable, list[PulumiResource]] = defaultdict(list)
    for one in resources:
        groups[one.urn, one.aliases, one.is_component, _is_dead(one), part(one)].append(one)
    return list(groups.values())


def _is_known(*urns: Urn) -> bool:
    return all(isinstance(urn.name, str) and urn.types[0] != UNKNOWN_TYPE for urn in urns)


def _is_dead(resource: PulumiResource) -> bool:
    return resource.reach is Reach.NEVER


def _kind(resource: PulumiResource) -> str:
    return resource.type.rpartition(":")[2].removesuffix("V2")


def _may_be_heir(before: PulumiResource, after: PulumiResource) -> bool:
    if before.is_component or after.is_component:
        return before.is_component == after.is_component
    return (
        _kind(before) == _kind(after)
        or before.type.rpartition(":")[0] == after.type.rpartition(":")[0]
    )


def _leaves(resource: PulumiResource) -> frozenset[Hashable]:
    """Its inputs, with an output standing for any resource's."""
    return frozenset(
        (
            tuple(folded(str(step)) for step in address),
            value.shape if isinstance(value, Built) else repr(value),
        )
        for address, value in walk(resource.body)
        if address[:1] not in ((), (NAME,), (OPTIONS,)) and not isinstance(value, dict | list)
    )
