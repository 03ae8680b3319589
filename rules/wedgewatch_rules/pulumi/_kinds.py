"""What deleting a resource of a type means."""

from fnmatch import fnmatchcase
from functools import cache

from bot.model import PulumiResource, load_table


def listed_under(group: str, resource: PulumiResource) -> str | None:
    """What a group of kinds.yaml says of the resource's type."""
    return _listed_under(group, resource.type)


def lost_with(resource: PulumiResource, *groups: str) -> str | None:
    """What is gone once it is deleted."""
    found = (listed_under(group, resource) for group in groups or ("data", "belongings", "state"))
    return next(filter(None, found), None)


@cache
def _listed_under(group: str, type_: str) -> str | None:
    rows = load_table(__file__, "kinds.yaml")[group].items()
    return next(
        (text for text, types in rows if any(fnmatchcase(type_, pattern) for pattern in types)),
        None,
    )
