"""Which Pulumi resource of head continues which of base, or takes its place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache

from bot.model import (
    Built,
    Change,
    KubernetesObject,
    PulumiResource,
    PulumiStack,
    Reach,
    Resource,
    walk,
)
from bot.model.pulumi import NAME, OPTIONS
from bot.model.wording import folded
from bot.readers.pulumi import Programs

_Pair = tuple[PulumiResource | None, PulumiResource | None]

_ALIKE = 0.5
_MAX_COMPARISONS = 40_000


def pair_programs(programs: Programs) -> list[Change[Resource]]:
    """A resource whose fate is in doubt has no Change, so no rule speaks of it."""
    base, head = programs.base, programs.head
    earlier = {(it.target.name, it.identity): it for it in (*base.facts, *base.keys)}
    facts = (*head.facts, *head.keys)
    changes = [Change(earlier.get((it.target.name, it.identity)), it) for it in facts]
    objects = {it.provenance.declared_by: it for it in (*base.objects, *head.objects)}
    for name, stack in head.stacks.items():
        changes.append(Change(base.stacks.get(name), stack))
        for before, after in _Pairing(base.stacks.get(name), stack).pairs():
            changes += [
                Change(before, after),
                *_object_changes(objects.get(before), objects.get(after)),
            ]
    return changes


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
        it
        for it in (Change[Resource](before, None), Change[Resource](None, after))
        if it.before or it.after
    ]


def _keeps_its_auto_name(before: KubernetesObject, after: KubernetesObject) -> bool:
    old, new = before.provenance.declared_by, after.provenance.declared_by
    is_auto_named = all(it and it.at("metadata.name").is_absent for it in (old, new))
    return bool(old and new and is_auto_named and new.continues(old))


class _Pairing:
    def __init__(self, base: PulumiStack | None, head: PulumiStack) -> None:
        self._base, self._head = base, head
        self._old = dict.fromkeys(base.resources if base else ())
        self._new = dict.fromkeys(head.resources)
        self._leaves = cache(_leaves)

    def pairs(self) -> Iterator[_Pair]:
        yield from self._namesakes(lambda it: [it.urn.key])
        yield from self._namesakes(lambda it: [alias.key for alias in it.aliases])
        is_whole = self._head.is_complete and len(self._old) * len(self._new) <= _MAX_COMPARISONS
        if is_whole:
            self._drop_doubtful()
            yield from self._heirs()
            yield from ((it, None) for it in self._old if self._is_gone(it))
        yield from ((None, it) for it in self._new)

    def _namesakes(self, keys: Callable[[PulumiResource], list[Hashable]]) -> Iterator[_Pair]:
        groups: dict[Hashable, tuple[list[PulumiResource], list[PulumiResource]]] = defaultdict(
            lambda: ([], [])
        )
        for it in self._old:
            groups[it.urn.key, _is_dead(it)][0].append(it)
        for it in self._new:
            for key in keys(it):
                groups[key, _is_dead(it)][1].append(it)
        for old, new in groups.values():
            yield from self._among(old, [it for it in new if it in self._new])

    def _among(self, old: list[PulumiResource], new: list[PulumiResource]) -> Iterator[_Pair]:
        """Several share a URN where names are unknown, or where each branch of an `if` has one."""
        is_even = len(old) == len(new)
        for after in new:
            equal = (
                it
                for it in old
                if it in self._old and it.start == after.start and it.same_as(after)
            )
            if before := next(equal, None):
                yield self._taken(before, after)
        rest = [it for it in old if it in self._old], [it for it in new if it in self._new]
        if len(rest[0]) * len(rest[1]) <= _MAX_COMPARISONS:
            least = 0 if is_even and len(rest[0]) == 1 else _ALIKE
            yield from self._best(
                *rest,
                lambda one, other: (
                    self._likeness(one, other) >= least
                    and (is_even or self._likeness(one, other) == 1)
                ),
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

        for before, after in sorted(((a, b) for a in old for b in new if fits(a, b)), key=rank):
            if before in self._old and after in self._new:
                yield self._taken(before, after)

    def _taken(self, before: PulumiResource, after: PulumiResource) -> _Pair:
        del self._old[before], self._new[after]
        return before, after

    def _drop_doubtful(self) -> None:
        """One may live on under a name that is not known, or in a loop that is not."""
        repeatable = [
            it
            for it in self._head.resources
            if it.reach is not Reach.CERTAIN and it not in self._new
        ]
        links = [
            (before, after)
            for before in self._old
            for after in (*self._new, *repeatable)
            if before.type == after.type or (after in self._new and _may_be_heir(before, after))
            if _is_dead(before) == _is_dead(after) and after.may_continue(before)
        ]
        for before, after in links:
            self._old.pop(before, None)
            self._new.pop(after, None)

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

    def _is_gone(self, resource: PulumiResource) -> bool:
        """Code that is not read may make it now, and a whole function may only be unused."""
        assert self._base
        is_handed_over = self._head.foreign_calls - self._base.foreign_calls
        return not (is_handed_over or _is_dead(resource)) and resource.start in self._head.starts

    def _likeness(self, one: PulumiResource, other: PulumiResource) -> float:
        first, second = self._leaves(one), self._leaves(other)
        return len(first & second) / max(len(first), len(second)) if first or second else 1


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
            tuple(folded(str(it)) for it in address),
            value.shape if isinstance(value, Built) else repr(value),
        )
        for address, value in walk(resource.body)
        if address[:1] not in ((), (NAME,), (OPTIONS,)) and not isinstance(value, dict | list)
    )
