"""Follows a replacement to the resources that use the outputs which it changes."""

from collections.abc import Iterator
from dataclasses import replace

from bot.model import (
    Built,
    Change,
    Difference,
    Field,
    Gap,
    Plan,
    PlanAction,
    PulumiResource,
    PulumiStack,
    code,
    walk,
)
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.wording import folded
from bot.providers.actions import Fate, is_live
from bot.providers.facts import physical_name, row_of
from bot.providers.lifecycle import guard_of, is_kept
from bot.providers.replacement import Replacement, Upstream, is_named_alike

_IDENTIFYING = frozenset({"id", "arn", "name", "selflink", "bucket", "identifier"})
_MAY_STAY = "That is unless the new one has the same value."


def with_dependents(stack: PulumiStack, fates: dict[PulumiResource, Fate], pairs: Plan) -> None:
    """Adds to `fates`. A program makes a resource before those that use it, so one pass does."""
    replaced: dict[PulumiResource, Upstream] = {}
    for resource in filter(is_live, stack.resources):
        fate, change = fates.get(resource), pairs.change_of(resource)
        is_open = not fate or (fate.action is not PlanAction.REPLACE and not fate.unknown_inputs)
        if replaced and is_open and is_kept(change):
            fate = _following(change, fate, replaced)
        if fate:
            fates[resource] = fate
            replaced |= {resource: upstream} if (upstream := _as_upstream(fate)) else {}


def uses_of(resource: PulumiResource) -> Iterator[tuple[Field, Gap]]:
    """Each input that holds another resource's output, but for one that repeats a known input."""
    for address, value in walk(resource.body):
        if isinstance(value, Built) and address[0] not in (NAME, OPTIONS):
            gaps = (gap for gap in value.gaps if gap.resources and gap.text is None)
            yield from ((resource.at(address), gap) for gap in gaps)


def _as_upstream(fate: Fate) -> Upstream | None:
    """None where the update stops before anything has new outputs."""
    before, after, found = fate.change.before, fate.change.after, fate.replacement
    if not (isinstance(before, PulumiResource) and isinstance(after, PulumiResource)):
        return None
    if found:
        cause = found.follows.cause if found.follows else found.cause
        is_stopped = found.guard or found.collides
        return None if is_stopped else Upstream(cause, found.origin, after, found.doubt)
    is_renamed = fate.action is PlanAction.REPLACE and not is_kept(Change(before, after))
    if not is_renamed or guard_of(before) or is_named_alike(*map(physical_name, (before, after))):
        return None
    doubt = "" if before.type == after.type and not after.aliases else _MAY_STAY
    return Upstream(f"{code(before.label)} gets a new URN", after.logical_name, after, doubt)


def _following(
    change: Change[PulumiResource], fate: Fate | None, replaced: dict[PulumiResource, Upstream]
) -> Fate | None:
    before, after = change.before, change.after
    assert before and after
    found, names = list[Replacement](), list[str]()
    for field, gap in uses_of(after):
        upstream = next((replaced[owner] for owner in gap.resources if owner in replaced), None)
        if not upstream or after.may_ignore(field.path):
            continue
        names.append(field.name)
        if firmness := _firmness(after, field):
            is_new = gap.term in _IDENTIFYING or upstream.resource.provider == "random"
            doubt = upstream.doubt or ("" if is_new and firmness == "certain" else _MAY_STAY)
            difference = Difference(before.at(field.path), field)
            found.append(Replacement(before, after, difference, doubt, follows=upstream))
    if not names:
        return fate
    fate = fate or Fate(change, PlanAction.UPDATE)
    fate = replace(fate, edited=tuple(dict.fromkeys([*fate.edited, *names])))
    if surest := min(found, key=lambda one: bool(one.doubt), default=None):
        return replace(fate, action=PlanAction.REPLACE, reason=surest.reason, replacement=surest)
    return fate


def _firmness(resource: PulumiResource, field: Field) -> str:
    """The list of the table that says that an edit there replaces it, if any."""
    place, row = [folded(step) for step in field.path if isinstance(step, str)], row_of(resource)
    for firmness in ("certain", "likely"):
        paths = ([*map(folded, path.split("."))] for path in row.get(firmness, ()))
        if any(place[: len(steps)] == steps for steps in paths):
            return firmness
    return ""
