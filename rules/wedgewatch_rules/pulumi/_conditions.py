"""The tests that rows of the Pulumi tables put on a resource. docs/pulumi.md lists them."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from bot.model import Built, Field, PulumiResource, State, walk
from bot.model.kubernetes.cel.patterns import LinearPattern
from bot.model.pulumi.resources import referred_to
from bot.providers.differences import is_same
from bot.providers.facts import physical_name


def holds(conditions: dict[str, Any], resource: PulumiResource) -> bool | None:
    """Whether each dotted path meets its test. None where that cannot be told.

    `a|b` stands for either of two paths.
    """
    results = [
        _any([_meets(resource.at(path), test) for path in paths.split("|")])
        for paths, test in conditions.items()
    ]
    return False if False in results else None if None in results else True


def _any(results: list[bool | None]) -> bool | None:
    return True if True in results else None if None in results else False


def _meets(field: Field, test: Any) -> bool | None:
    if field.state is State.MAYBE:
        return None
    if test in ("set", "unset"):
        return field.is_set if test == "set" else field.is_absent
    if isinstance(test, dict):
        return _any([_TESTS[name](field, wanted) for name, wanted in test.items()])
    if field.state is State.UNKNOWN:
        return None
    if test in ("not-false", "not-true"):
        return field.value is not (test == "not-true")
    return bool(field.value == test)


def _items(field: Field) -> list[Field] | None:
    items = field.children()
    return items if isinstance(field.raw, list) and all(item.is_set for item in items) else None


def _fewer_than(field: Field, count: int) -> bool | None:
    return None if (items := _items(field)) is None else 0 < len(items) < count


def _lacks(field: Field, text: str) -> bool | None:
    items = _items(field)
    return None if items is None or len(field.texts) < len(items) else text not in field.texts


def _matches(field: Field, pattern: str | LinearPattern) -> bool:
    compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
    return any(compiled.fullmatch(text) for text in (field.text, *field.texts) if text)


def _id_of(field: Field, type_: str) -> bool:
    values = (item.possible_value for item in (field, *field.children()))
    gaps = (gap for value in values if isinstance(value, Built) for gap in value.gaps)
    return any(
        gap.term == "id" and gap.resources and gap.resources[0].type == type_ for gap in gaps
    )


_TESTS: dict[str, Any] = {
    "fewer-than": _fewer_than,
    "lacks": _lacks,
    "matches": _matches,
    "id-of": _id_of,
}


def is_of(resource: PulumiResource, types: str | list[str]) -> bool:
    return any(
        fnmatchcase(resource.type, pattern)
        for pattern in ([types] if isinstance(types, str) else types)
    )


def names(field: Field, resource: PulumiResource) -> bool:
    """Whether a value is one of a resource's outputs, or ends with its physical name."""
    if resource in referred_to(field):
        return True
    name = physical_name(resource)
    texts = (
        value.resolved if isinstance(value, Built) else value
        for value in (field.raw, *(item.raw for item in field.children()))
    )
    ends = (text.parts[-1] if isinstance(text, Built) else text for text in texts)
    is_last = any(isinstance(end, str) and re.split("[/:]", end)[-1] == name.text for end in ends)
    return is_last or (not referred_to(field) and is_same(field, name))


def naming(resource: PulumiResource, relation: dict[str, Any]) -> Iterator[Field]:
    """The inputs of other resources that name it, as a row's `type`, `in` and `when` describe."""
    for other in resource.stack.resources:
        if other is resource or other.is_lookup or not is_of(other, relation["type"]):
            continue
        for field in map(other.at, relation["in"].split("|")):
            is_near = other.start == resource.start or resource in referred_to(field)
            if is_near and names(field, resource) and holds(relation.get("when", {}), other):
                yield field


def alike(
    resource: PulumiResource, types: str | list[str], inputs: list[str]
) -> Iterator[PulumiResource]:
    """The others of the types that agree with it in some inputs. One ending in `?` may be unset."""

    def agrees(other: PulumiResource, written: str) -> bool:
        one, two = resource.at(written.rstrip("?")), other.at(written.rstrip("?"))
        if written.endswith("?") and one.is_absent and two.is_absent:
            return bool(resource.inherited("provider").raw == other.inherited("provider").raw)
        is_output = all(
            isinstance(field.raw, Built) and field.raw.shape == "{}" and field.raw.gaps[0].term
            for field in (one, two)
        )
        is_one_resource = is_output and referred_to(one) and referred_to(one) == referred_to(two)
        return is_same(one, two) or bool(
            is_one_resource
            and not referred_to(one)[0].is_lookup
            and not referred_to(one)[0].is_component
        )

    return (
        other
        for other in resource.beside
        if is_of(other, types) and all(agrees(other, name) for name in inputs)
    )


def mentioning(resource: PulumiResource, text: str) -> Iterator[Field]:
    """The resources of its run whose names or inputs hold a text."""
    for other in (resource, *resource.beside):
        words = (
            getattr(value, "shape", value)
            for address, content in walk(other.body)
            for value in (*address[-1:], content)
        )
        if any(isinstance(word, str) and text in word for word in words):
            yield other.logical_name


def differs_between_stacks(one: Field, other: Field) -> bool:
    """Each stack has outputs of its own."""
    values = [value for _, value in walk([one.raw, other.raw]) if isinstance(value, Built)]
    owners = (owner for value in values for owner in value.resources)
    return any(not owner.is_lookup for owner in owners) or (not values and one.raw != other.raw)
