"""The Plan by Environment, and with what happens alike put together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from bot.model import Change, Plan, PlanAction, Planned, Resource, same_value
from bot.model.report import Diff, Tally

_NAMED_ANEW = "its name follows its content, so a new one takes the old one's place"
_ROUTINE = "only version labels and checksums change"


class Overview:
    def __init__(self, plan: Plan) -> None:
        self._entries, self._restarts = _with_successors(plan.entries), plan.restarts

    @property
    def takes_something_away(self) -> bool:
        """A hook that runs again for each version of its chart does not count."""
        return any(
            entry.action is PlanAction.DELETE
            or (entry.action is PlanAction.REPLACE and not _is_routine(entry.change))
            for entry in self._entries
        )

    def tallies(self) -> tuple[Tally, ...]:
        actions: dict[str, Counter[PlanAction]] = defaultdict(Counter)
        for entry in self._entries:
            actions[_place(entry.change.resource)][entry.action] += 1
        restarted = Counter(map(_place, self._restarts))
        return tuple(Tally(it, dict(actions[it]), restarted[it]) for it in sorted(actions))

    def diffs(self, lines_of: Callable[[Planned], tuple[str, ...]]) -> tuple[Diff, ...]:
        groups: dict[Diff, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in self._entries:
            resource, is_routine = entry.change.resource, _is_routine(entry.change)
            reason = ", and ".join(filter(None, [entry.reason, _ROUTINE * is_routine]))
            alike = Diff(
                entry.action, reason, (), () if is_routine else lines_of(entry), is_routine
            )
            groups[alike][resource.label].add(_place(resource))
        diffs = (
            replace(alike, resources=tuple((it, tuple(sorted(found[it]))) for it in sorted(found)))
            for alike, found in groups.items()
        )
        order = list(PlanAction).index
        return tuple(sorted(diffs, key=lambda it: (it.is_routine, order(it.action), it.resources)))


def _place(resource: Resource) -> str:
    return resource.target.heading or resource.environment_name or resource.target.name


def _is_routine(change: Change[Resource]) -> bool:
    before, after = change.before, change.after
    if not (before and after and before.is_object and change.differences):
        return False
    return same_value(before.shown_body, after.shown_body) and not any(after.summary_since(before))


def _with_successors(entries: Sequence[Planned]) -> list[Planned]:
    """A generated ConfigMap that goes, and the one that comes for it, read as one update."""

    def series(resource: Resource) -> Hashable:
        return resource.place, resource.series

    gone = {
        series(old): entry
        for entry in entries
        if (old := entry.change.before) and not entry.change.after and old.series != old.identity
    }
    shown = {entry.change: entry for entry in entries}
    for entry in entries if gone else ():
        new = entry.change.resource
        if not entry.change.before and (earlier := gone.pop(series(new), None)):
            both = Change(shown.pop(earlier.change).change.before, new)
            shown[entry.change] = Planned(both, PlanAction.UPDATE, _NAMED_ANEW)
    return list(shown.values())
