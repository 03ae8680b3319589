"""Holds a custom resource against the keywords and the CEL rules of its schema."""

import json
import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.cluster.refusal import Cause, Refusal, invalid, missing, not_among
from bot.cluster.schemas.cel import OLD_SELF, CannotEvaluate, as_rules_see, holds, reads_live_state
from bot.cluster.schemas.crds import (
    EMBEDS_OBJECT,
    LIST_TYPE,
    VALIDATIONS,
    Custom,
    Schema,
    child_schema,
    map_key,
)
from bot.cluster.validation.formats import OF_CRDS
from bot.cluster.validation.structure import is_of_type
from bot.cluster.values import entries, holds_open, is_open, items
from bot.cluster.write import Write
from bot.model import OpenMap, Unchecked, code, code_list, same_value
from bot.model.kubernetes.cel.patterns import is_found
from bot.model.paths import Address

_SIZES: dict[type, tuple[str, str, str]] = {
    str: ("minLength", "maxLength", "characters"),
    list: ("minItems", "maxItems", "items"),
    dict: ("minProperties", "maxProperties", "entries"),
}
_BOUNDS = (
    ("minimum", "exclusiveMinimum", operator.gt, "at least", "more than"),
    ("maximum", "exclusiveMaximum", operator.lt, "at most", "less than"),
)


def check(write: Write, is_decoded: bool) -> Iterator[Refusal | Unchecked]:
    """The server runs the rules only on an object whose types and required fields are right."""
    if not (custom := write.custom):
        return
    body = as_rules_see(write.new, custom.has_status)
    root = custom.schema | {"required": _demanded(custom)}
    refusals = list(_keywords(body, root, ()))
    yield from refusals
    if is_decoded and not any(found.cause is Cause.MISSING or found.choices for found in refusals):
        yield from _rules(write, body, custom.schema, ())


def _demanded(custom: Custom) -> list[Any]:
    return [
        key for key in items(custom.schema.get("required")) if key not in ("apiVersion", "status")
    ]


def _children(value: Any, schema: Schema, at: Address) -> Iterator[tuple[Any, Schema, Address]]:
    if isinstance(value, list) and (item := entries(schema.get("items"))):
        yield from ((element, item, (*at, index)) for index, element in enumerate(value))
    for key, entry in entries(value).items():
        if child := child_schema(schema, key):
            yield entry, child, (*at, key)


def _keywords(value: Any, schema: Schema, at: Address) -> Iterator[Refusal]:
    if value is None or is_open(value) or not is_of_type(value, schema):
        return
    choices = items(schema.get("enum"))
    if choices and not holds_open(value) and not any(same_value(value, one) for one in choices):
        yield not_among(at, choices)
    yield from (invalid(at, limit) for limit in _limits(value, schema))
    if isinstance(value, dict) and not isinstance(value, OpenMap):
        demanded = items(schema.get("required"))
        demanded = demanded + ["apiVersion", "kind"] * bool(schema.get(EMBEDS_OBJECT))
        yield from (missing((*at, key)) for key in dict.fromkeys(demanded) if key not in value)
    if isinstance(value, list):
        yield from _repeats(value, schema, at)
    yield from _alternatives(value, schema, at)
    for child in _children(value, schema, at):
        yield from _keywords(*child)


def _limits(value: Any, schema: Schema) -> Iterator[str]:
    if type(value) in _SIZES:
        least, most, unit = _SIZES[type(value)]
        if _is_number(schema.get(least)) and len(value) < schema[least]:
            yield (
                f"must have at least {schema[least]} {unit}"
                if schema[least] > 1
                else "must not be empty"
            )
        if _is_number(schema.get(most)) and len(value) > schema[most]:
            yield f"must have at most {schema[most]} {unit}"
    if isinstance(value, str):
        if "pattern" in schema and is_found(str(schema["pattern"]), value) is False:
            yield f"must match {code(schema['pattern'])}"
        if (form := OF_CRDS.get(str(schema.get("format")))) and not form.holds(value):
            yield form.limit
    if _is_number(value):
        yield from _bounds(value, schema)


def _bounds(value: float, schema: Schema) -> Iterator[str]:
    for keyword, exclusive, is_inside, loose, strict in _BOUNDS:
        bound, is_strict = schema.get(keyword, ""), schema.get(exclusive) is True
        if _is_number(bound) and not (
            is_inside(value, bound) or (value == bound and not is_strict)
        ):
            yield f"must be {strict if is_strict else loose} {bound}"
    step = schema.get("multipleOf")
    if isinstance(step, int) and step and value % step:
        yield f"must be a multiple of {step}"


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _repeats(listed: list[Any], schema: Schema, at: Address) -> Iterator[Refusal]:
    sort, seen = schema.get(LIST_TYPE), Counter[str]()
    for index, item in enumerate(listed if sort in ("set", "map") else ()):
        key = (
            map_key(item, schema)
            if sort == "map"
            else json.dumps(item, sort_keys=True, default=repr)
        )
        seen[key] += 1
        if seen[key] == 2 and not holds_open(item):
            yield invalid((*at, index), "repeats an earlier item")


def _alternatives(value: Any, schema: Schema, at: Address) -> Iterator[Refusal]:
    def fits(option: Schema) -> bool:
        return is_of_type(value, option) and not any(_keywords(value, option, at))

    for part in map(entries, items(schema.get("allOf"))):
        yield from _keywords(value, part, at)
    if not schema.keys() & {"anyOf", "oneOf", "not"} or holds_open(value):
        return
    for keyword, count in (("anyOf", "at least one"), ("oneOf", "exactly one")):
        options = list(map(entries, items(schema.get(keyword))))
        fitting = sum(map(fits, options))
        if options and (not fitting or (keyword == "oneOf" and fitting > 1)):
            keys = dict.fromkeys(key for option in options for key in items(option.get("required")))
            wanted = f"have {count} of {code_list(keys)}" if keys else f"fit {count} of its forms"
            yield invalid(at, f"must {wanted}")
    if (banned := entries(schema.get("not"))) and fits(banned):
        keys = dict.fromkeys(items(banned.get("required")))
        yield invalid(at, f"must not have {code_list(keys)}" if keys else "has a forbidden form")


def _rules(write: Write, value: Any, schema: Schema, at: Address) -> Iterator[Refusal | Unchecked]:
    if value is None:
        return
    for validation in map(entries, items(schema.get(VALIDATIONS))):
        text, is_optional = str(validation.get("rule")), validation.get("optionalOldSelf") is True
        is_for_updates = OLD_SELF.search(text) and not is_optional
        if is_for_updates or (not at and reads_live_state(text)) or holds_open(value):
            continue
        try:
            if not holds(text, schema, None, value, is_optional):
                said = code(validation.get("message") or " ".join(text.split()))
                yield replace(invalid(at, f"breaks the rule {said}"), expression=text)
        except CannotEvaluate as error:
            obj = write.manifest
            reason = f"the CEL rule {code(text)} on {code(obj.label)} was not judged: {error}"
            # What the catalog adds is no part of the repository, so it leaves nothing unread.
            yield from (
                [Unchecked(obj.source.path, reason)] if write.custom and write.custom.crd else []
            )
    for child in _children(value, schema, at):
        yield from _rules(write, *child)
