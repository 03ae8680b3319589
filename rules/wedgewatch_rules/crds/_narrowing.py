"""The ways in which one schema takes less, or means something else, than another."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from bot.cluster.schemas.cel_values import duration
from bot.cluster.schemas.crds import (
    KEEPS_UNKNOWN,
    LIST_KEYS,
    LIST_TYPE,
    VALIDATIONS,
    Schema,
    child_schema,
)
from bot.cluster.values import entries, items
from bot.model import FieldPath, code, code_list
from bot.model.wording import code_span
from wedgewatch_rules.crds._patterns import takes_all_of
from wedgewatch_rules.shared.refusals import shown


class Harm(Enum):
    PRUNES = "Stored objects will lose that data"
    REFUSES = "Manifests and objects that were valid can now be refused"
    REINTERPRETS = "Objects that leave the field out will change their meaning"
    STRIPS = "A forced server-side apply will drop the parts that others have set"


class Narrowing(NamedTuple):
    harm: Harm
    keyword: FieldPath
    """Where it stands, below the schema that it was found in."""
    what: str
    """Completes a sentence that starts with the field's name."""
    is_slight: bool = False


_Found = Iterator[Narrowing]

_LOWER_BOUNDS = ("minimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "maxLength", "maxItems", "maxProperties")
# controller-gen writes these for Go's own types, and the server does not check strings by them.
_IDLE_FORMATS = ("int32", "int64", "float", "double")


def narrowings(
    old: Schema, new: Schema, name: FieldPath = (), at: FieldPath = ()
) -> Iterator[tuple[FieldPath, Narrowing]]:
    """Each with its field's path in the object. Its keyword is then a path from the root schema."""
    if old == new:
        return
    retyped = list(_type(old, new))
    for narrowing in retyped or (found for compare in _COMPARATORS for found in compare(old, new)):
        yield name, narrowing._replace(keyword=at + narrowing.keyword)
    if retyped:
        return
    for key, schema in entries(old.get("properties")).items():
        place = (*at, "properties", key)
        if (kept := child_schema(new, key)) is not None:
            yield from narrowings(entries(schema), kept, (*name, key), place)
        elif not _keeps_unknown(new) and (name or key not in ("apiVersion", "kind", "metadata")):
            yield (*name, key), Narrowing(Harm.PRUNES, place, "is removed")
    for keyword in ("items", "additionalProperties"):
        if isinstance(old.get(keyword), dict) and isinstance(new.get(keyword), dict):
            yield from narrowings(old[keyword], new[keyword], (*name, "*"), (*at, keyword))


def _keeps_unknown(schema: Schema) -> bool:
    return bool(schema.get(KEEPS_UNKNOWN)) or schema.get("additionalProperties") is True


def _types(schema: Schema) -> set[str]:
    """Empty for any type."""
    if schema.get("x-kubernetes-int-or-string"):
        return {"integer", "string"}
    return {str(schema["type"])} if schema.get("type") else set()


def _type(old: Schema, new: Schema) -> _Found:
    before, after = _types(old), _types(new)
    taken = after | ({"integer"} if "number" in after else set())
    if after and not (before and before <= taken):
        was, now = (code(" or ".join(sorted(types)) or "any type") for types in (before, after))
        yield Narrowing(Harm.REFUSES, ("type",), f"goes from {was} to {now}")


def _unknown_fields(old: Schema, new: Schema) -> _Found:
    was_open = _keeps_unknown(old) or isinstance(old.get("additionalProperties"), dict)
    if was_open and not (_keeps_unknown(new) or isinstance(new.get("additionalProperties"), dict)):
        yield Narrowing(Harm.PRUNES, (), "no longer keeps keys that it does not list")
    elif _keeps_unknown(old) and not _keeps_unknown(new):
        yield Narrowing(Harm.REFUSES, ("additionalProperties",), "now limits its values")


def _required(old: Schema, new: Schema) -> _Found:
    for index, key in enumerate(items(new.get("required"))):
        has_default = "default" in (child_schema(new, str(key)) or {})
        if key not in items(old.get("required")) and not has_default:
            yield Narrowing(Harm.REFUSES, ("required", index), f"now requires {code(key)}")


def _enum(old: Schema, new: Schema) -> _Found:
    before, after = items(old.get("enum")), items(new.get("enum"))
    if after and not before:
        yield Narrowing(Harm.REFUSES, ("enum",), f"now takes only {code_list(after)}")
    elif after and (lost := [value for value in before if value not in after]):
        yield Narrowing(Harm.REFUSES, ("enum",), f"no longer takes {code_list(lost)}")


def _bounds(old: Schema, new: Schema) -> _Found:
    for keyword in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        if _tightness(new, keyword) > _tightness(old, keyword):
            exclusive = " (exclusive)" * bool(new.get(f"exclusive{keyword.title()}"))
            change = f"from {shown(old.get(keyword))} to {shown(new[keyword])}{exclusive}"
            yield Narrowing(Harm.REFUSES, (keyword,), f"has its {code(keyword)} go {change}")
    before, after = old.get("multipleOf"), new.get("multipleOf")
    is_divisor = isinstance(before, int) and isinstance(after, int) and after and not before % after
    if after and after != before and not is_divisor:
        yield Narrowing(Harm.REFUSES, ("multipleOf",), f"must now be a multiple of {shown(after)}")


def _tightness(schema: Schema, keyword: str) -> tuple[float, bool]:
    bound = schema.get(keyword)
    if not isinstance(bound, int | float):
        return 0 if keyword in _LOWER_BOUNDS[1:] else float("-inf"), False
    is_exclusive = bool(schema.get(f"exclusive{keyword.title()}"))
    return bound if keyword in _LOWER_BOUNDS else -bound, is_exclusive


def _text_forms(old: Schema, new: Schema) -> _Found:
    pattern, format_ = new.get("pattern"), new.get("format")
    if pattern and not takes_all_of(str(pattern), str(old.get("pattern"))):
        yield Narrowing(Harm.REFUSES, ("pattern",), f"must now match {code(pattern)}")
    is_halved = (old.get("format"), format_) == ("int64", "int32")
    if format_ and format_ != old.get("format") and (is_halved or format_ not in _IDLE_FORMATS):
        yield Narrowing(Harm.REFUSES, ("format",), f"must now have the format {code(format_)}")


def _nullable(old: Schema, new: Schema) -> _Found:
    if old.get("nullable") and not new.get("nullable"):
        yield Narrowing(Harm.PRUNES, ("nullable",), "no longer keeps `null`")


def _are_one_duration(one: object, other: object) -> bool:
    """A newer generator writes `1h0m0s` for `1h`."""
    with suppress(ValueError):
        return isinstance(one, str) and isinstance(other, str) and duration(one) == duration(other)
    return False


def _default(old: Schema, new: Schema) -> _Found:
    before, after = old.get("default"), new.get("default")
    if before != after and not _are_one_duration(before, after):
        what = f"has its default go from {shown(before)} to {shown(after)}"
        # A first default usually writes down what the controller already assumed.
        yield Narrowing(Harm.REINTERPRETS, ("default",), what, is_slight=before is None)


def _validations(old: Schema, new: Schema) -> _Found:
    known = [_essence(known_rule) for known_rule in items(old.get(VALIDATIONS))]
    for index, validation in enumerate(items(new.get(VALIDATIONS))):
        if _essence(validation) not in known:
            text = str(entries(validation).get("rule"))
            is_for_new_field = any(
                _has(new, guard) and not _has(old, guard) for guard in _guards(text)
            )
            what = f"gains the rule {code_span(text)}"
            yield Narrowing(Harm.REFUSES, (VALIDATIONS, index), what, is_for_new_field)
    for keyword in ("allOf", "anyOf", "oneOf", "not"):
        is_type_hint = keyword == "anyOf" and new.get("x-kubernetes-int-or-string")
        if new.get(keyword) and new[keyword] != old.get(keyword) and not is_type_hint:
            is_wider = (
                keyword == "anyOf"
                and keyword in old
                and all(choice in items(new[keyword]) for choice in items(old[keyword]))
            )
            if not is_wider:
                yield Narrowing(Harm.REFUSES, (keyword,), f"has a new {code(keyword)} condition")


def _essence(validation: Any) -> tuple[str, bool]:
    rule = entries(validation)
    return "".join(str(rule.get("rule")).split()), rule.get("optionalOldSelf") is True


def _guards(rule: str) -> list[str]:
    """The dotted paths that a rule tests for, unless it simply demands one."""
    test = r"has\((?:self|oldSelf)\.([\w.]+)\)"
    return [] if re.fullmatch(test, rule.strip()) else re.findall(test, rule)


def _has(schema: Schema, path: str) -> bool:
    key, _, rest = path.partition(".")
    child = entries(schema.get("properties")).get(key)
    return child is not None and (not rest or _has(entries(child), rest))


def _topology(old: Schema, new: Schema) -> _Found:
    map_type = "x-kubernetes-map-type"
    if new.get(map_type) == "atomic" != old.get(map_type):
        yield Narrowing(Harm.STRIPS, (map_type,), "becomes atomic")
    before, after = (schema.get(LIST_TYPE, "atomic") for schema in (old, new))
    if after == "atomic" != before:
        yield Narrowing(Harm.STRIPS, (LIST_TYPE,), "becomes atomic")
    elif after != before and after != "atomic" and (before, after) != ("map", "set"):
        yield Narrowing(Harm.REFUSES, (LIST_TYPE,), f"becomes a {code(after)}, without duplicates")
    elif after == "map" and any(
        key not in items(new.get(LIST_KEYS)) for key in items(old.get(LIST_KEYS))
    ):
        what = f"is now keyed by {code_list(items(new.get(LIST_KEYS)))}"
        yield Narrowing(Harm.REFUSES, (LIST_KEYS,), what)


_COMPARATORS: tuple[Callable[[Schema, Schema], _Found], ...] = (
    _unknown_fields,
    _required,
    _enum,
    _bounds,
    _text_forms,
    _nullable,
    _default,
    _validations,
    _topology,
)
