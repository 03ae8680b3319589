"""Where a provider puts its resources, and the edits that move them."""

from collections.abc import Iterator

from bot.model import Difference, Field, Plan, PulumiResource, PulumiStack
from bot.model.pulumi.resources import referred_to
from bot.model.wording import folded

PLACES = ("region", "location", "zone", "project")
"""Inputs that default to the provider's setting of the same name."""

_SETTINGS = {
    "aws": ("region",),
    "aws-native": ("region",),
    "azure": ("location",),
    "azure-native": ("location",),
    "gcp": ("region", "zone", "project"),
}


def place_of(resource: PulumiResource, key: str) -> Field:
    """The setting of its provider that says where it lives."""
    provider = resource.inherited("provider")
    if provider.is_absent and resource.inherited("providers").is_absent:
        return resource.stack.root[f"{resource.provider}:{key}"]
    explicit = [
        owner
        for owner in referred_to(provider)
        if owner.type == f"pulumi:providers:{resource.provider}"
    ]
    return explicit[0].at(key) if explicit else provider[key]


def may_be_elsewhere(one: PulumiResource, other: PulumiResource) -> bool:
    """For two stacks' resources, whether their providers may work in different places."""
    if any(not resource.inherited("provider").is_absent for resource in (one, other)):
        return True
    prefix = f"{one.provider}:"
    first, second = (
        {key: recipe for key, recipe in resource.stack.settings.items() if key.startswith(prefix)}
        for resource in (one, other)
    )
    return first != second


def as_place(field: Field) -> str:
    return folded((field.text or "").replace(" ", ""))


def stack_moves(before: PulumiStack, after: PulumiStack, pairs: Plan) -> Iterator[Difference]:
    """The edited settings of its default providers, where something live takes them."""
    for provider, keys in _SETTINGS.items():
        for key in keys:
            move = Difference(*(stack.root[f"{provider}:{key}"] for stack in (before, after)))
            if not _is_move(move):
                continue
            own = [
                resource
                for resource in after.resources
                if resource.provider == provider and not resource.is_lookup
            ]
            takers = (
                resource
                for resource in own
                if place_of(resource, key).resource is after and not _names_its_own(resource, key)
            )
            # Libraries that are not read make resources too.
            if not own or any(pairs.change_of(taker).before for taker in takers):
                yield move


def own_moves(before: PulumiResource, after: PulumiResource, pairs: Plan) -> Iterator[Difference]:
    """An explicit provider's edited place, or that of the other provider that a resource gets."""
    for key in _SETTINGS.get(after.type.removeprefix("pulumi:providers:"), ()):
        if _is_move(move := Difference(before.at(key), after.at(key))):
            yield move
    for key in _SETTINGS.get(after.provider, ())[:1]:
        move = Difference(place_of(before, key), place_of(after, key))
        is_other_provider = pairs.change_of(move.after.resource).before is not move.before.resource
        if is_other_provider and after.at(key).is_absent and _is_move(move):
            yield move


def moved_settings(before: PulumiResource, after: PulumiResource) -> list[str]:
    """Those that it leaves to its provider, and that the provider now has otherwise."""
    return [
        key
        for key in _SETTINGS.get(after.provider, ())
        if _is_move(Difference(place_of(before, key), place_of(after, key)))
        if not _names_its_own(after, key)
    ]


def _names_its_own(resource: PulumiResource, key: str) -> bool:
    names = {key, key if key == "project" else "location"}
    return any(resource.at(name).is_set for name in names)


def _is_move(difference: Difference) -> bool:
    old, new = difference
    return bool(old.text and new.text) and as_place(old) != as_place(new)
