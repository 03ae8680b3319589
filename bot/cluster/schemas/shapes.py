"""The Go types of the built-in kinds. scripts/kubernetes_tables.py describes their table."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from bot.model import KubernetesObject, load_table

_LIST, _MAP = "[]", "map[]"


@dataclass(frozen=True)
class Shape:
    type: str
    """A scalar such as `string`, a struct such as `core/v1.Pod`, `[]T`, `map[]T` or `any`."""
    is_pointer: bool = False
    patch_keys: tuple[str, ...] = ()
    apply_keys: tuple[str, ...] = ()
    retains_keys: bool = False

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
    def element(self) -> "Shape":
        """That of a list's items or a map's values."""
        inner = self.type.partition(_LIST)[2] or "any"
        return _parse(f"{inner} retain" if self.retains_keys else inner)

    def __getitem__(self, key: str) -> "Shape":
        return self.element if self.is_map else (self.fields or {}).get(key, ANY)


ANY = Shape("any")


def shape_of(obj: KubernetesObject) -> Shape:
    """ANY for a kind that the table lacks."""
    return _parse(_table()["kinds"].get(f"{obj.at('apiVersion').text} {obj.kind}", "any"))


def metadata_shape() -> Shape:
    return _parse("metav1.ObjectMeta")


def tabled_minor() -> int:
    """The release of Kubernetes that the tables describe."""
    return int(_table()["release"].partition(".")[2])


def _table() -> Any:
    return load_table(__file__, "types.json")


@cache
def _fields(struct: str) -> dict[str, Shape] | None:
    declared = _table()["types"].get(struct)
    return (
        None
        if declared is None
        else {key: _parse(declaration) for key, declaration in declared.items()}
    )


@cache
def _parse(declared: str) -> Shape:
    type_, *words = declared.split()
    options = {name: keys for name, _, keys in (word.partition("=") for word in words)}
    patch, apply = (
        tuple(filter(None, options.get(option, "").split(","))) for option in ("patch", "apply")
    )
    return Shape(type_.lstrip("*"), type_.startswith("*"), patch, apply, "retain" in options)
