"""What `pulumi up` does with a resource, as its entry in the Plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model import (
    Change,
    Difference,
    Plan,
    PlanAction,
    Planned,
    PulumiResource,
    Reach,
    Resource,
    code,
    code_list,
)
from bot.model.pulumi.computed_text import is_same_text
from bot.model.wording import folded
from bot.providers.facts import has_table, replacing_paths
from bot.providers.inputs import Misspelt, mistakes_in
from bot.providers.lifecycle import is_kept, is_retained
from bot.providers.places import moved_settings, own_moves
from bot.providers.replacement import Replacement, find_replacement
from bot.providers.unknown_edits import unknown_edits
from bot.providers.updates import Update

_Verdict = tuple[PlanAction, str]


@dataclass(frozen=True)
class Fate(Planned):
    """An entry, with the evidence from which the rules word their findings."""

    edited: tuple[str, ...] = ()
    replacement: Replacement | None = None
    """The input that forces one."""
    moves: Sequence[Difference] = ()
    """The edits by which a stack, a provider or this resource alone goes to another region."""
    unknown_inputs: Sequence[str] = ()
    """Those that are edited, cannot be worked out, and may force a replacement."""

    @property
    def fields(self) -> tuple[str, ...]:
        return self.edited

    def concerns(self, field: str) -> bool:
        own = folded(field)
        return any(own.startswith(it) or it.startswith(own) for it in map(folded, self.edited))

    def in_doubt(self, reason: str) -> "Fate":
        return replace(self, action=PlanAction.UNKNOWN, reason=reason)


def fate_of(resource: Resource, plan: Plan) -> Fate | None:
    """For a resource or a stack of either side. None where nothing happens to it."""
    entry = plan.entry_of(resource)
    return entry if isinstance(entry, Fate) else None


def replacement_of(resource: PulumiResource, plan: Plan) -> Replacement | None:
    fate = fate_of(resource, plan)
    return fate.replacement if fate else None


def is_live(resource: PulumiResource) -> bool:
    """A component only groups others, and a lookup reads what somebody else made."""
    return not (resource.is_component or resource.is_lookup or resource.reach is Reach.NEVER)


def planned(change: Change[PulumiResource], pairs: Plan) -> Fate | None:
    """None where nothing live changes. Of `pairs`, only the Changes are needed."""
    fate = _as_if_run(change, pairs)
    if not fate or change.resource.reach is not Reach.NEVER:
        return fate
    if fate.replacement or fate.moves:
        return fate.in_doubt(f"nothing was seen to run it, but if anything does, {fate.reason}")
    return None


def _as_if_run(change: Change[PulumiResource], pairs: Plan) -> Fate | None:
    before, after = (
        side if side and not (side.is_component or side.is_lookup) else None
        for side in (change.before, change.after)
    )
    if before and after:
        update = Update(before, after, pairs)
        return _kept(change, update) if is_kept(change) else _under_a_new_urn(change, update)
    if after:
        reason = "it is imported" if after.options["import"].is_written else ""
        return Fate(change, PlanAction.CREATE, reason)
    if not before:
        return None
    if change.after and change.after.is_lookup:
        return Fate(change, PlanAction.UNKNOWN, "the stack only reads it from now on")
    if is_retained(before):
        return Fate(change, PlanAction.UNKNOWN, "it leaves the stack, and is retained")
    return Fate(change, PlanAction.DELETE)


def _under_a_new_urn(change: Change[PulumiResource], update: Update) -> Fate:
    before, after = update.before, update.after
    is_moved = before.type == after.type and is_same_text(before.urn.name, after.urn.name)
    cause = "its parent changes" if is_moved else f"it was {code(before.label)}"
    action, reason = PlanAction.REPLACE, f"{cause}, and no alias keeps its URN"
    if is_retained(before) and after.options["import"].is_written:
        action, reason = PlanAction.UNKNOWN, f"{cause}, and it is imported under its new URN"
    elif is_retained(before):
        reason += ". The old one is retained"
    return Fate(change, action, reason, tuple(filter(None, update.inputs())))


def _kept(change: Change[PulumiResource], update: Update) -> Fate | None:
    pairs = update.pairs
    inputs = update.inputs() if change.is_edit else []
    if inputs and (slips := _misspelt(update.after) - _misspelt(update.before)):
        reason = f"its type has no input {code_list(sorted(slips))}, so the update may fail"
        return Fate(change, PlanAction.UNKNOWN, reason, tuple(filter(None, inputs)))
    replacement = find_replacement(change, pairs) if change.is_edit else None
    fate = Fate(
        change,
        PlanAction.UPDATE,
        edited=(*filter(None, inputs), *update.options()),
        replacement=replacement,
        moves=list(own_moves(update.before, update.after, pairs)),
        unknown_inputs=() if replacement else unknown_edits(change, pairs),
    )
    verdict = _why_replaced(fate, update) or _why_unknown(fate, update, bool(inputs))
    if verdict:
        return replace(fate, action=verdict[0], reason=verdict[1])
    return fate if inputs or fate.edited else None


def _misspelt(resource: PulumiResource) -> set[str]:
    return {one.field.name for one in mistakes_in(resource) if isinstance(one, Misspelt)}


def _why_replaced(fate: Fate, update: Update) -> _Verdict | None:
    after = update.after
    if fate.replacement:
        return PlanAction.REPLACE, fate.replacement.reason
    for move in fate.moves:
        owner = "its" if move.after.resource is after else "its provider's"
        return PlanAction.REPLACE, f"{owner} {code(move.after.path[-1])} changes"
    moved = moved_settings(update.before, after)
    for key in moved:
        if key in replacing_paths(after) or after.provider == "aws-native":
            return PlanAction.REPLACE, f"its provider's {code(key)} changes"
    if moved and after.provider == "aws":
        reason = "its provider's `region` changes, which may replace even a global resource"
        return PlanAction.UNKNOWN, reason
    return None


def _why_unknown(fate: Fate, update: Update, has_edited_inputs: bool) -> _Verdict | None:
    if fate.unknown_inputs:
        names = code_list(filter(None, fate.unknown_inputs)) or "its inputs"
        reason = f"the edit to {names} cannot be worked out, and may force a replacement"
    elif update.has_other_provider:
        reason = "it gets another provider, which replaces it if that works somewhere else"
    elif has_edited_inputs and not has_table(update.after):
        reason = "no table says which of its inputs force a replacement"
    elif not has_edited_inputs and (entries := update.no_longer_ignored()):
        reason = f"it no longer ignores {code_list(entries)}, whose live value is not known"
    else:
        return None
    return PlanAction.UNKNOWN, reason
