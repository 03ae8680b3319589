"""What stops an object from being decoded: unknown fields, and values of another type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose, isfinite
from typing import Any

from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.crds import EMBEDS_OBJECT, KEEPS_UNKNOWN, OBJECT_KEYS, Schema, child_schema
from bot.cluster.schemas.structures import GO_TYPE, INT_OR_STRING, RELEASES, structure_of
from bot.cluster.validation.formats import is_base64, is_timestamp
from bot.cluster.validation.guesses import Level, meant_by
from bot.cluster.values import entries, is_open
from bot.cluster.write import Write
from bot.model import Maybe
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

SORTS = {
    "string": ("a string", (str,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("`true` or `false`", (bool,)),
    "array": ("a list", (list,)),
    "object": ("a map", (dict,)),
}
_BITS = {"int32": 31, "int-or-string": 31, "int64": 63}
_BARE_UNIT = re.compile(r"[+-]?\.?([KMGTPE]i|[numkMGTPE])?")
# SOPS takes its own block away when it decrypts.
_OF_SOPS = ("sops",)
_NOT_VALIDATED = ("metadata", "status")
_IF_SERVER_SIDE = "That holds for server-side apply. Leave the key out."


def check(write: Write) -> Iterator[Refusal]:
    schema = structure_of(write.manifest, write.custom)
    keeps_nulls = bool(write.custom) and write.manifest.is_applied_server_side
    return _Decoder(write.side.settings.kubernetes_minor, keeps_nulls).check(
        write.sent, schema, (), ()
    )


def is_of_type(value: Any, schema: Schema) -> bool:
    if schema.get(INT_OR_STRING):
        return type(value) in (int, str)
    sort = SORTS.get(str(schema.get("type")))
    is_whole = isinstance(value, float) and _is_nearly_whole(value, schema)
    if not sort or (is_whole and int in sort[1]):
        return True
    return isinstance(value, sort[1]) and isinstance(value, bool) == (bool in sort[1])


def _is_nearly_whole(number: float, schema: Schema) -> bool:
    """The validator of custom resources allows for rounding."""
    is_near = GO_TYPE not in schema and isfinite(number) and isclose(number, int(number))
    return number.is_integer() or is_near


@dataclass(frozen=True)
class _Decoder:
    minor: int | None
    keeps_nulls: bool
    """Server-side apply does not drop a null in place of a custom resource's list or map."""

    def check(
        self, value: Any, schema: Schema, at: Address, above: tuple[Level, ...]
    ) -> Iterator[Refusal]:
        value = value.value if isinstance(value, Maybe) else value
        if value is None:
            is_holder = schema.get("type") in ("array", "object") and at[0] not in _NOT_VALIDATED
            if (
                self.keeps_nulls
                and is_holder
                and not (schema.get("nullable") or "default" in schema)
            ):
                yield Refusal(Cause.WRONG_TYPE, at, "must not be empty", doubt=_IF_SERVER_SIDE)
            return
        if misfit := _misfit(value, schema):
            if not is_open(value):
                is_text = schema.get("type") == "string" and not isinstance(value, str)
                yield Refusal(Cause.NOT_A_STRING if is_text else Cause.WRONG_TYPE, at, misfit)
        elif isinstance(value, dict):
            yield from self._entries(value, schema, at, (*above, Level(value, schema, at)))
        elif isinstance(value, list) and (item := entries(schema.get("items"))):
            for index, element in enumerate(value):
                if element is None and not (GO_TYPE in item or item.get("nullable")):
                    yield Refusal(Cause.WRONG_TYPE, (*at, index), "must not be empty")
                elif element is not None:
                    yield from self.check(element, item, (*at, index), above)

    def _entries(
        self, value: dict[str, Any], schema: Schema, at: Address, levels: tuple[Level, ...]
    ) -> Iterator[Refusal]:
        keeps_all = schema.get(KEEPS_UNKNOWN) or schema.get("additionalProperties") is True
        for key, entry in value.items():
            here, child = (*at, key), child_schema(schema, key)
            if schema.get(EMBEDS_OBJECT) and key in OBJECT_KEYS:
                continue
            if child is not None and (limit := self._out_of_its_time(child)):
                yield Refusal(Cause.UNKNOWN_FIELD, here, limit)
            elif child is not None:
                yield from self.check(entry, child, here, levels)
            elif not (keeps_all or here == _OF_SOPS):
                yield Refusal(Cause.UNKNOWN_FIELD, here, "", meant=meant_by(key, levels))

    def _out_of_its_time(self, field: Schema) -> str:
        releases = field.get(RELEASES)
        if not (self.minor and isinstance(releases, range)) or self.minor in releases:
            return ""
        if self.minor < releases.start:
            return f"comes with Kubernetes 1.{releases.start}"
        return f"is gone since Kubernetes 1.{releases.stop}"


def _misfit(value: Any, schema: Schema) -> str:
    go_type = str(schema.get(GO_TYPE))
    if not is_of_type(value, schema):
        wanted = "a whole number or a string"
        return f"must be {wanted if schema.get(INT_OR_STRING) else SORTS[schema['type']][0]}"
    if go_type == "quantity" and not _is_quantity(value):
        return "must be a quantity, such as `128Mi` or `500m`"
    if go_type == "bytes" and not is_base64(value):
        return "must be base64"
    if go_type == "time" and not is_timestamp(value):
        return "must be a time, such as `2030-01-01T00:00:00Z`"
    bits = _BITS.get(go_type)
    if bits and not isinstance(value, str) and not -(2**bits) <= value < 2**bits:
        return f"must fit into {bits + 1} bits"
    return ""


def _is_quantity(value: Any) -> bool:
    if isinstance(value, str):
        return bool(Quantity.parse(value) or (value and _BARE_UNIT.fullmatch(value)))
    return type(value) in (int, float)
