"""Holds a decoded object against constraints.yaml, and against the checks in `linked`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from bot.cluster.refusal import Cause, Refusal, invalid, missing, not_among
from bot.cluster.schemas.shapes import ANY, Shape, metadata_shape, shape_of
from bot.cluster.validation import linked
from bot.cluster.validation.formats import BUILT_IN
from bot.cluster.values import dig, entries, holds_open, is_open, items, known
from bot.cluster.write import Write
from bot.model import OpenMap, code, code_list, load_table, walk
from bot.model.field_value import as_text
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

_Row = dict[str, Any]

_CASE = re.compile(r"(?P<field>[\w.]+)(?P<is_negated>!?)=(?P<values>.+)")
_RANGE = re.compile(r"(-?\d+)\.\.(\d*)")
_COUNTS = {"one of": (1, 1), "at most one of": (0, 1), "at least one of": (1, 10**9)}
_NAME = "metadata.name"


def check(write: Write) -> Iterator[Refusal]:
    obj, shape = write.manifest, shape_of(write.manifest)
    common = dict(_row("object"))
    if _NAME in _row(shape.type) or (shape == ANY and not write.custom):
        del common[_NAME]
    if not obj.namespace or (write.custom and not write.custom.is_namespaced):
        del common["metadata.namespace"]
    body = write.new if shape != ANY else {"metadata": entries(write.sent.get("metadata"))}
    walker = _Walker()
    yield from walker.row(common, body, ())
    if shape == ANY:
        yield from walker.value(body["metadata"], metadata_shape(), ("metadata",))
        yield from linked.check(obj.type, write.new)
    else:
        yield from walker.value(body, shape, ())


def _row(type_: str) -> _Row:
    row: _Row = load_table(__file__, "constraints.yaml").get(type_, {})
    return row


class _Walker:
    def __init__(self) -> None:
        self._unchecked: set[Address] = set()

    def value(self, value: Any, shape: Shape, at: Address) -> Iterator[Refusal]:
        if at in self._unchecked:
            return
        if isinstance(value, dict) and shape.fields is not None:
            yield from self.row(_row(shape.type), value, at)
            yield from (found.below(*at) for found in linked.check(shape.type, value))
            for key, entry in value.items():
                yield from self.value(entry, shape[key], (*at, key))
        elif isinstance(value, list) and shape.is_list:
            for index, item in enumerate(value):
                yield from self.value(item, shape.element, (*at, index))
        elif shape.choices and known(value, str) not in (None, *shape.choices):
            yield not_among(at, shape.choices)

    def row(self, row: _Row, struct: _Row, at: Address, when: str = "") -> Iterator[Refusal]:
        for key, words in row.items():
            if key in _COUNTS:
                yield from _count(key, words.split(), struct, at)
            elif case := _CASE.fullmatch(key):
                if said := _case(case, struct):
                    yield from self.row(words, struct, at, said)
            elif not _is_unseen(struct, key):
                here = (*at, *key.split("."))
                self._unchecked.update([here] if "unchecked" in words.split() else [])
                for word in words.split():
                    yield from _word(word, dig(struct, key), here, when)


def _is_unseen(struct: Any, path: str) -> bool:
    """Whether the field, or something that holds it, is not known or is of the wrong type."""
    for key in path.split("."):
        if not isinstance(struct, dict | None) or (
            isinstance(struct, OpenMap) and key not in struct
        ):
            return True
        struct = entries(struct).get(key)
    return is_open(struct)


def _case(case: re.Match[str], struct: _Row) -> str:
    """The words for it, if it is the case."""
    field, listed = case["field"], case["values"].split(",")
    value = dig(struct, field)
    is_listed = value is not None and (listed == ["*"] or as_text(value) in listed)
    if _is_unseen(struct, field) or is_listed == bool(case["is_negated"]):
        return ""
    if listed == ["*"]:
        return f"{'beside' if is_listed else 'without'} {code(field)}"
    return f"{'where' if is_listed else 'unless'} {code(field)} is " + (
        code(as_text(value)) if is_listed else code_list(listed, "or")
    )


def _count(sort: str, fields: list[str], struct: _Row, at: Address) -> Iterator[Refusal]:
    least, most = _COUNTS[sort]
    given = [field for field in fields if dig(struct, field) is not None]
    certain = [field for field in given if not is_open(dig(struct, field))]
    if len(certain) > most:
        yield invalid((*at, *certain[1].split(".")), f"cannot stand beside {code(certain[0])}")
    elif len(given) < least and not any(_is_unseen(struct, field) for field in fields):
        yield Refusal(Cause.MISSING, at, f"needs {code_list(fields, 'or')}")


def _word(word: str, value: Any, at: Address, when: str) -> Iterator[Refusal]:
    name, _, argument = word.partition("=")
    if value is None:
        yield from [missing(at, when)] if word == "required" else []
    elif word == "forbidden":
        yield invalid(at, f"is not allowed {when or 'here'}")
    elif name == "unique":
        yield from _repeats(items(value), argument, at)
    elif name == "items":
        yield from (
            invalid(at, f"{limit} items") for limit in _outside(argument, len(items(value)), "have")
        )
    elif name == "keys":
        form = BUILT_IN[argument]
        misfits = (key for key in entries(value) if not (is_open(key) or form.holds(key)))
        yield from (invalid((*at, key), f"has a key that {form.limit}") for key in misfits)
    elif word not in ("required", "unchecked"):
        for here, scalar in _scalars(value, at):
            for found in _scalar(word, scalar, here):
                yield (
                    replace(found, limit=f"{found.limit} {when}")
                    if when and name == "in"
                    else found
                )


def _scalars(value: Any, at: Address) -> Iterator[tuple[Address, Any]]:
    """The value itself, or those that it holds directly."""
    for address, inner in walk(value):
        if len(address) <= 1 and not (is_open(inner) or isinstance(inner, dict | list)):
            yield (*at, *address), inner


def _scalar(word: str, value: Any, at: Address) -> Iterator[Refusal]:
    if word.startswith("in="):
        choices = word.removeprefix("in=").split(",")
        yield from [] if as_text(value) in choices else [not_among(at, choices)]
    elif _RANGE.fullmatch(word):
        amount = value.amount if isinstance(value, Quantity) else value
        if isinstance(amount, int | Decimal):
            yield from (invalid(at, limit) for limit in _outside(word, amount, "be"))
    elif not BUILT_IN[word].holds(value):
        yield invalid(at, BUILT_IN[word].limit)


def _outside(bounds: str, amount: int | Decimal, verb: str) -> Iterator[str]:
    least, _, most = bounds.partition("..")
    if amount < int(least):
        yield f"must {verb} at least {least}"
    elif most and amount > int(most):
        yield f"must {verb} at most {most}"


def _repeats(listed: list[Any], keys: str, at: Address) -> Iterator[Refusal]:
    seen, names = [], keys.split(",") if keys else []
    for index, item in enumerate(listed):
        mark = [dig(item, name) for name in names] or [item]
        if mark in seen and mark[0] is not None and not holds_open(mark):
            yield invalid((*at, index, *names[:1]), "repeats that of an earlier item")
        seen.append(mark)
