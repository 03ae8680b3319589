"""What `pulumi up` does to a live resource: it keeps it, or tries to delete it."""

from bot.model import Change, PulumiResource, code
from bot.model.pulumi.computed_text import is_same_text
from bot.model.pulumi.resources import is_on
from bot.providers.facts import are_aliases, row_of


def is_kept(change: Change[PulumiResource]) -> bool:
    """Whether Pulumi takes head's resource for base's."""
    before, after = change.before, change.after
    if not (before and after):
        return False
    types, name = before.urn
    lineage = [after]
    while lineage[-1].parent:
        lineage.append(lineage[-1].parent)
    own = {ancestor.type for ancestor in lineage if ancestor.is_component}
    return any(
        is_same_text(urn.name, name)
        and len(urn.types) == len(types)
        and all(
            are_aliases(new, old, new in own) for new, old in zip(urn.types, types, strict=True)
        )
        for urn in (after.urn, *after.aliases)
    )


def is_retained(resource: PulumiResource) -> bool:
    """Whether it has `retainOnDelete`, or has options of its own that are not known."""
    given = resource.inherited("retainOnDelete")
    is_own = given.resource is resource and not given.is_absent
    return (given.is_written or is_own) and given.value is not False


def is_deleted(change: Change[PulumiResource]) -> bool:
    """Whether base's resource leaves the stack, perhaps with an heir under another URN."""
    before, after = change.before, change.after
    return bool(
        before and not before.is_lookup and not is_kept(change) and not (after and after.is_lookup)
    )


def guard_of(resource: PulumiResource, sees_protect: bool = True) -> tuple[str, bool] | None:
    """What refuses its deletion, as a phrase, and whether the program says so itself."""
    if sees_protect and is_on(resource.inherited("protect")):
        return "the option `protect`", True
    guard = row_of(resource).get("protection")
    if not guard or is_retained(resource):
        return None
    switch = resource.at(guard["input"])
    if is_on(switch) or (switch.is_absent and guard["default"]):
        remark = "" if switch.is_set else ", which is on by default"
        return code(guard["input"]) + remark, switch.is_set
    return None
