"""The conditions that rows of the Pulumi tables put on a resource's own inputs."""

from typing import Any

from bot.model import Field, PulumiResource, State


def holds(conditions: dict[str, Any], resource: PulumiResource) -> bool | None:
    """Whether each dotted path meets its test. None where that cannot be told.

    A test is `set`, `unset`, `true`, or `not-false`, which is for a switch that is on by default.
    """
    results = [_meets(resource.at(path), test) for path, test in conditions.items()]
    return False if False in results else None if None in results else True


def _meets(field: Field, test: Any) -> bool | None:
    if field.state is State.MAYBE:
        return None
    if test in ("set", "unset"):
        return field.is_set if test == "set" else field.is_absent
    if field.state is State.UNKNOWN:
        return None
    if test == "not-false":
        return field.value is not False
    return bool(field.value == test)
