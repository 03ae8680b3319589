"""The edited inputs that cannot be worked out, and that may replace a resource."""

import re
from collections.abc import Iterator

from bot.model import Built, Change, Plan, PulumiResource, Reach, walk
from bot.model.pulumi.resources import NAME, OPTIONS, property_steps
from bot.model.wording import folded
from bot.providers.facts import has_table, replacing_paths
from bot.providers.lifecycle import is_kept
from bot.providers.places import PLACES

_Place = tuple[str, ...]

_MADE_ANEW_ROUTINELY = re.compile(
    r"awsx:ecs:\w*(TaskDefinition|Service)|(awsx:ecr|docker-build:index):Image|command:"
)


def unknown_edits(change: Change[PulumiResource], pairs: Plan) -> list[str]:
    """The inputs' names. An empty one stands for the inputs as a whole."""
    before, after = change.before, change.after
    if not (before and after and change.is_edit and is_kept(change)):
        return []
    if after.is_lookup or after.reach is Reach.NEVER:
        return []
    edited = {*after.edited_unknowns(before), *_repointed(before, after, pairs)}
    places = sorted(
        place
        for place in edited
        if place[:1] not in ((NAME,), (OPTIONS,)) and _may_replace(after, place)
    )
    spelled = {folded(key): key for key in (*before.body, *after.body)}
    names = (spelled.get(place[0], place[0]) if place else "" for place in places)
    return [name for name in dict.fromkeys(names) if not (name and after.ignoring(name))]


def _repointed(before: PulumiResource, after: PulumiResource, pairs: Plan) -> Iterator[_Place]:
    """Where a value is computed from another resource than it was."""
    old, new = _owners(before), _owners(after)
    for place in old.keys() & new.keys():
        if {pairs.change_of(owner).after for owner in old[place]} != new[place]:
            yield place


def _owners(resource: PulumiResource) -> dict[_Place, set[PulumiResource]]:
    found: dict[_Place, set[PulumiResource]] = {}
    for address, value in walk(resource.body):
        if isinstance(value, Built) and isinstance(value.resolved, Built):
            place = tuple(folded(step) for step in address if isinstance(step, str))
            owners = (owner for owner in value.resources if not owner.is_lookup)
            found.setdefault(place, set()).update(owners)
    return found


def _may_replace(resource: PulumiResource, place: _Place) -> bool:
    if resource.type.startswith("pulumi:providers:"):
        return not place or place[0] in PLACES or resource.type.endswith(":kubernetes")
    if not has_table(resource):
        return not _MADE_ANEW_ROUTINELY.match(resource.type)
    requested = resource.options["replaceOnChanges"].texts
    for path in replacing_paths(resource):
        steps = tuple(map(folded, path.removesuffix("{}").split(".")))
        # Of a block that is listed with `{}`, only the number of items counts.
        is_within = not path.endswith("{}") and place[: len(steps)] == steps
        if is_within or steps[: len(place)] == place:
            return True
    firsts = (folded(step) for path in requested for step in property_steps(path)[:1])
    return any(not place or first in ("*", place[0]) for first in firsts)
