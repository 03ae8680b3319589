"""A manifest as the server holds it: typed, with defaults, and without what Go calls empty."""

import base64
from typing import Any

from bot.cluster.defaulting.defaults import add_defaults
from bot.cluster.schemas.shapes import Shape
from bot.model import OpenMap
from bot.model.kubernetes.quantity import Quantity

_ZERO_VALUES: tuple[Any, ...] = ("", 0, False, {}, [], b"")


def decode(value: Any, shape: Shape) -> Any:
    """What does not fit its type is left as it is. Decoding twice changes nothing."""
    if isinstance(value, dict):
        if shape.fields is not None:
            return _struct(value, shape.type, shape.fields)
        if shape.is_map:
            decoded = {key: _element(entry, shape) for key, entry in value.items()}
            return OpenMap(decoded) if isinstance(value, OpenMap) else decoded
    elif isinstance(value, list):
        if shape.is_list:
            return [_element(element, shape) for element in value]
    elif shape.type == "quantity" and isinstance(value, str | int | float):
        return Quantity.parse(value) or value
    elif shape.type == "bytes" and isinstance(value, str):
        return _bytes(value)
    return value


def _struct(value: dict[str, Any], name: str, fields: dict[str, Shape]) -> dict[str, Any]:
    decoded: dict[str, Any] = OpenMap() if isinstance(value, OpenMap) else {}
    for key, shape in fields.items():
        item = value.get(key)
        # An embedded struct is always there, so its own defaults apply.
        if item is None and (shape.is_pointer or shape.fields is None):
            continue
        item = decode({} if item is None else item, shape)
        if shape.is_pointer or isinstance(item, OpenMap) or item not in _ZERO_VALUES:
            decoded[key] = item
    add_defaults(name, decoded)
    return decoded


def _element(value: Any, holder: Shape) -> Any:
    shape = holder.element
    if value is None:
        value = {} if shape.fields is not None else "0" if shape.type == "quantity" else ""
    decoded = decode(value, shape)
    return decoded.rounded() if isinstance(decoded, Quantity) else decoded


def _bytes(text: str) -> bytes | str:
    try:
        return base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True)
    except ValueError:
        return text
