"""Every field of a manifest, with its Go type."""

from collections.abc import Callable, Iterator
from typing import Any

from bot.cluster.schemas.shapes import ANY, Shape, metadata_shape, shape_of
from bot.model import Field, KubernetesObject

_Test = Callable[[Any, Shape], bool]


def typed_fields(obj: KubernetesObject, is_wanted: _Test) -> Iterator[tuple[Field, Shape]]:
    """The fields for whose value and Shape `is_wanted` holds. Of other kinds, only `metadata`."""
    shape = shape_of(obj)
    start = (obj.at("metadata"), metadata_shape()) if shape == ANY else (obj.root, shape)
    return _below(*start, is_wanted)


def _below(field: Field, shape: Shape, is_wanted: _Test) -> Iterator[tuple[Field, Shape]]:
    if is_wanted(field.raw, shape):
        yield field, shape
    elif isinstance(field.raw, dict) and shape != ANY:
        for child in field.children():
            yield from _below(child, shape[str(child.path[-1])], is_wanted)
    if isinstance(field.raw, list) and shape.is_list:
        for child in field.children():
            yield from _below(child, shape.element, is_wanted)
