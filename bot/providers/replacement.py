"""Whether a change to a resource's inputs replaces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bot.model import Built, Change, Difference, Field, Plan, PulumiResource, code
from bot.model.pulumi.resources import OPTIONS, covers, is_on, referred_to
from bot.model.wording import folded
from bot.providers.differences import differences, differs
from bot.providers.facts import has_table, physical_name, replacing_paths, row_of
from bot.providers.lifecycle import guard_of, is_kept
from bot.providers.places import PLACES, as_place, place_of

_LIVE_VALUE = "Nothing is replaced if the live resource already has that value."


@dataclass(frozen=True)
class Upstream:
    """Another resource's replacement, which gives new outputs to those that name it."""

    cause: str
    """How the first of the chain comes to be replaced, as the start of a sentence."""
    origin: Field
    """The edit behind that."""
    resource: PulumiResource
    doubt: str = ""


@dataclass(frozen=True)
class Replacement:
    before: PulumiResource
    after: PulumiResource
    difference: Difference
    doubt: str = ""
    """Why it may not happen, as a sentence."""
    is_requested: bool = False
    """Only `replaceOnChanges` causes it."""
    follows: "Upstream | None" = None

    @property
    def is_certain(self) -> bool:
        return not self.doubt and self.before.is_certain and self.after.is_certain

    @property
    def origin(self) -> Field:
        return self.follows.origin if self.follows else self.difference.after

    @property
    def cause(self) -> str:
        old, new = self.difference
        if self.follows:
            effect = f"That gives {code(self.after.label)} another {code(new.name)}"
            return f"{self.follows.cause}. {effect}, which replaces it"
        is_small = not any(isinstance(field.raw, dict | list) for field in self.difference)
        values = f" from {old.shown} to {new.shown}" if is_small and old.shown != new.shown else ""
        return f"Changing {code(new.name)}{values} replaces {code(self.after.label)}"

    @property
    def reason(self) -> str:
        """For the Plan, as a clause."""
        name = code(self.difference.after.name)
        if self.follows:
            return f"{name} comes from {code(self.follows.resource.label)}, which is replaced"
        if self.is_requested:
            return f"`replaceOnChanges` covers {name}"
        return f"the change to {name} {'probably ' if self.doubt else ''}forces a replacement"

    @property
    def guard(self) -> tuple[str, bool] | None:
        """Dropping `protect` takes effect at once. The provider's own switch is read from base."""
        is_protected = is_on(self.before.inherited("protect"))
        is_released = is_protected and not is_on(self.after.inherited("protect"))
        return guard_of(self.before, sees_protect=not is_released)

    @property
    def collides(self) -> bool:
        """Whether the new one is made while the old one still has its name."""
        order, after = self.after.options["deleteBeforeReplace"], self.after
        name = physical_name(after)
        if not is_named_alike(physical_name(self.before), name):
            return False
        # aws-native asks for the delete first in every diff.
        is_late = self.is_requested and after.provider != "aws-native"
        by_default = is_late or row_of(after).get("framework", False)
        return order.value is False or (order.is_absent and by_default)


def is_named_alike(before: Field, after: Field) -> bool:
    return before.is_set and before.raw == after.raw and getattr(after.raw, "shape", "") != "{}"


def is_another_thing(before: PulumiResource, after: PulumiResource, pairs: Plan) -> bool:
    """Whether it would be replaced even with an alias. Without a table, any input may do that."""
    if not has_table(after):
        return any(True for _ in input_differences(before, after, pairs))
    paths = (path for path in row_of(after).get("certain", ()) if not path.endswith("{}"))
    return any(_points_elsewhere(before.at(path), after.at(path), pairs) for path in paths)


def _points_elsewhere(old: Field, new: Field, pairs: Plan) -> bool:
    owners = [[owner.label for owner in referred_to(side)] for side in (old, new)]
    return differs(old, new, pairs) or (all(owners) and owners[0] != owners[1])


def find_replacement(change: Change[PulumiResource], pairs: Plan) -> Replacement | None:
    """The surest reason for one. Of `pairs`, only the Changes are needed."""
    before, after = change.before, change.after
    if before and after and (OPTIONS, "transforms") in after.edited_unknowns(before):
        # What seems to leave the inputs may come from there now.
        return None
    found = sorted(
        _replacements(change, pairs),
        key=lambda replacement: (replacement.is_requested, bool(replacement.doubt)),
    )
    return found[0] if found else None


def _replacements(change: Change[PulumiResource], pairs: Plan) -> Iterator[Replacement]:
    before, after = change.before, change.after
    if not (before and after and is_kept(change)) or before.is_lookup or after.is_lookup:
        return
    row = row_of(after)
    for path in replacing_paths(after):
        name = path.removesuffix("{}")
        if after.may_ignore(name):
            continue
        for old, new in _at(before.root, after.root, name.split(".")):
            for found, doubt in _judged(old, new, path, row, pairs):
                yield Replacement(before, after, found, doubt)
    requests = after.options["replaceOnChanges"].texts
    for found in input_differences(before, after, pairs) if requests else ():
        if any(covers(request, found.after.path) for request in requests) and not after.may_ignore(
            found.after.path
        ):
            yield Replacement(before, after, found, is_requested=True)


def input_differences(
    before: PulumiResource, after: PulumiResource, pairs: Plan
) -> Iterator[Difference]:
    for key in {
        folded(str(field.path[0])): field.path[0] for field in (*before.inputs, *after.inputs)
    }.values():
        yield from differences(before.root[key], after.root[key], pairs)


def _at(before: Field, after: Field, steps: list[str]) -> Iterator[Difference]:
    """The tables leave out list positions. Items pair up only while the list keeps its length."""
    if before.is_absent and after.is_absent:
        return
    old, new = before.raw, after.raw
    if not steps:
        yield Difference(before, after)
    elif not (isinstance(old, list) or isinstance(new, list)):
        yield from _at(before[steps[0]], after[steps[0]], steps[1:])
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        moved = (
            [index for index in range(len(old)) if old[index] not in new],
            [index for index in range(len(new)) if new[index] not in old],
        )
        for one, other in zip(*moved, strict=False):
            yield from _at(before[one], after[other], steps)


def _judged(
    old: Field, new: Field, path: str, row: dict[str, Any], pairs: Plan
) -> Iterator[tuple[Difference, str]]:
    found = Difference(old, new)
    doubt = "That rests on one source." if path in row.get("likely", ()) else ""
    is_computed = path in row.get("computed", ())
    if new.is_absent and is_computed:
        return
    if condition := row.get("conditional", {}).get(path):
        if _meets(condition, old, new):
            yield found, ""
    elif path.endswith("{}"):
        if None not in (sizes := [_size(old), _size(new)]) and sizes[0] != sizes[1]:
            yield found, doubt or (_LIVE_VALUE if is_computed and old.is_absent else "")
    elif differs(old, new, pairs) and not _is_spelling(old, new):
        if not (old.is_absent or new.is_absent):
            yield found, doubt
        elif (unsure := _against_default(old, new, path, row)) is not None:
            yield found, doubt or unsure


def _against_default(old: Field, new: Field, path: str, row: dict[str, Any]) -> str | None:
    """None where the written side only spells out the other."""
    written, resource = new if old.is_absent else old, old.resource
    assert isinstance(resource, PulumiResource)
    default = row.get("defaults", {}).get(path, "default" if path == "metadata.namespace" else None)
    if path in PLACES:
        default = place_of(resource, path).text
        return "" if default and written.text and folded(default) != as_place(written) else None
    if old.is_absent and _took_over(new, old):
        return None
    if default is not None:
        is_other = written.value is not None and str(written.value) != str(default)
        return (_LIVE_VALUE if path == "metadata.namespace" else "") if is_other else None
    if written.value in (False, 0, {}) and written.value is not None:
        return None
    return _LIVE_VALUE if path in row.get("computed", ()) or written.value is not True else ""


def _took_over(new: Field, old: Field) -> bool:
    """Whether it stands in for an input that is dropped, as when a provider renames one."""
    holder, earlier = (field.resource.at(field.path[:-1]) for field in (new, old))
    dropped = [sibling.raw for sibling in earlier.children() if holder[sibling.path[-1]].is_absent]
    is_output = bool(referred_to(new)) and any(isinstance(value, Built) for value in dropped)
    return is_output or any(
        new.raw in (value, [value]) and not isinstance(value, bool) for value in dropped
    )


def _is_spelling(old: Field, new: Field) -> bool:
    """Providers take `West Europe` for `westeurope`, and `eu` for `EU`."""
    return new.path[-1] in PLACES and bool(new.text) and as_place(old) == as_place(new)


def _size(block: Field) -> int | None:
    if isinstance(block.raw, list):
        return len(block.raw) if all(item.is_set for item in block.children()) else None
    return 0 if block.is_absent else 1 if isinstance(block.raw, dict) else None


def _meets(condition: Any, old: Field, new: Field) -> bool:
    if condition == "cleared":
        return bool(old.value) and (new.is_absent or new.value in (False, "", []))
    if old.value is None or new.value is None:
        return False
    if condition != "lowered":
        return (old.value in condition) != (new.value in condition)
    was, now = (
        [int(part) for part in re.findall(r"\d{1,18}", str(field.value))] for field in (old, new)
    )
    return now[: len(was)] < was[: len(now)]
