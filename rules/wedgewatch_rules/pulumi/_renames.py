"""Why a resource has another URN, and the alias that would keep it."""

from dataclasses import dataclass

from bot.model import Field, Fix, PulumiResource, Review, code
from bot.model.pulumi.computed_text import is_reordered, is_same_text, shape_of


@dataclass(frozen=True)
class Rename:
    phrase: str
    advice: str
    written_at: Field
    fix: Fix | None


def rename_of(before: PulumiResource, after: PulumiResource, review: Review) -> Rename:
    old, new = _root_cause(before, after, review)
    if old.type != new.type:
        what = f"{code(old.label)} becomes a {code(new.type)}"
    elif is_reordered(old.urn.name, new.urn.name):
        what = f"The parts of the name of {code(new.label)} change places"
    elif old.urn.key[1] != new.urn.key[1]:
        what = f"{code(old.label)} is renamed to {code(new.name)}"
    else:
        what = f"{code(new.label)} {'gets a new' if new.parent else 'loses its'} parent"
    phrase = f"{what} without an alias" + (
        "" if new is after else f", which gives {code(before.label)} a new URN"
    )
    written_at = new.logical_name
    if is_same_text(old.urn.name, new.urn.name) and old.type == new.type and new.parent:
        written_at = new.options["parent"]
    # One type's state need not fit another.
    if old.type != new.type and not new.is_component:
        advice = (
            "Set `retainOnDelete` on it in an earlier change, and then import it under the new "
            "type."
        )
        return Rename(phrase, advice, written_at, None)
    fix = Fix("Add an alias for the old URN", new.options["aliases"].append(old))
    return Rename(phrase, "Add an alias for the old URN.", written_at, fix)


def _root_cause(
    before: PulumiResource, after: PulumiResource, review: Review
) -> tuple[PulumiResource, PulumiResource]:
    """The outermost component whose alias this resource would inherit, or else itself."""
    old, new = before.parent, after.parent
    if not (old and new and review.change_of(new).before is old) or new.continues(old):
        return before, after
    name, prefix, old_prefix = (shape_of(resource.urn.name) for resource in (after, new, old))
    inherited = old_prefix + name.removeprefix(prefix) if name.startswith(prefix) else name
    is_covered = inherited == shape_of(before.urn.name) and before.type == after.type
    return _root_cause(old, new, review) if is_covered else (before, after)
