"""The Go types of the built-in kinds. scripts/kubernetes_tables.py describes their table."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from bot.model import KubernetesObject, load_table

_LIST, _MAP = "[]", "map[]"
_ALWAYS = range(10**9)


@dataclass(frozen=True)
class Shape:
    type: str
    """A scalar such as `string`, a struct such as `core/v1.Pod`, `[]T`, `map[]T` or `any`."""
    is_pointer: bool = False
    patch_keys: tuple[str, ...] = ()
    apply_keys: tuple[str, ...] = ()
    retains_keys: bool = False
    choices: tuple[str, ...] = ()
    """The values of an enumeration, or of each item."""
    releases: range = _ALWAYS
    """The minor releases that have the field."""
    is_ignored: bool = False
    """A manifest may hold the field, and the server takes it from elsewhere."""

    @property
    def is_list(self) -> bool:
        return self.type.startswith(_LIST)

    @property
    def is_map(self) -> bool:
        return self.type.startswith(_MAP)

    @property
    def fields(self) -> "dict[str, Shape] | None":
        """None unless it is a struct."""
        return _fields(self.type)

    @property
    def accepted(self) -> "dict[str, Shape]":
        """The fields that a manifest may hold, the ignored ones too."""
        return {key: _parse(declared) for key, declared in _table()["types"][self.type].items()}

    @property
    def element(self) -> "Shape":
        """That of a list's items or a map's values."""
        inner = self.type.partition(_LIST)[2] or "any"
        enum = f" enum={','.join(self.choices)}" if self.choices else ""
        return _parse(inner + " retain" * self.retains_keys + enum)

    def __getitem__(self, key: str) -> "Shape":
        return self.element if self.is_map else (self.fields or {}).get(key, ANY)


ANY = Shape("any")


def shape_of(obj: KubernetesObject) -> Shape:
    """ANY for a kind that the table lacks."""
    return shape_named(obj.at("apiVersion").text or "", obj.kind)


def shape_named(api_version: str, kind: str) -> Shape:
    return _parse(_table()["kinds"].get(f"{api_version} {kind}", "any"))


def built_in_kinds() -> Collection[str]:
    """Such as `apps/v1 Deployment`."""
    kinds: dict[str, str] = _table()["kinds"]
    return kinds.keys()


def metadata_shape() -> Shape:
    return _parse("metav1.ObjectMeta")


def tabled_minor() -> int:
    """The release of Kubernetes that the tables describe."""
    return int(_table()["release"].partition(".")[2])


def _table() -> Any:
    return load_table(__file__, "types.json")


@cache
def _fields(struct: str) -> dict[str, Shape] | None:
    if struct not in _table()["types"]:
        return None
    return {key: shape for key, shape in Shape(struct).accepted.items() if not shape.is_ignored}


@cache
def _parse(declared: str) -> Shape:
    type_, *words = declared.split()
    options = {name: keys for name, _, keys in (word.partition("=") for word in words)}
    patch, apply = (
        tuple(filter(None, options.get(option, "").split(","))) for option in ("patch", "apply")
    )
    return Shape(
        type_.lstrip("*"),
        type_.startswith("*"),
        patch,
        apply,
        "retain" in options,
        tuple(options["enum"].split(",")) if "enum" in options else (),
        range(int(options.get("since", 0)), int(options.get("until", _ALWAYS.stop - 1)) + 1),
        "ignored" in options,
    )
