"""Reads one file, with the front for its language."""

import re
from importlib import import_module
from posixpath import splitext
from typing import TYPE_CHECKING

from bot.files.contents import Contents
from bot.files.decoding import decode
from bot.files.paths import folders_above, join
from bot.git.repository import Blob
from bot.languages.programs.doubts import crashes_as_unsupported
from bot.model import KubernetesObject

if TYPE_CHECKING:
    from bot.ecosystems.operators.front import Front

_FRONTS = {".go": "go", ".rs": "rust"}
_MAY_BUILD_OBJECTS = {
    "go": re.compile(rb'(Object|Type)Meta:|"apiVersion"\s*:'),
    "rust": re.compile(rb'\b(\w+Spec|ObjectMeta)\s*\{|"apiVersion"\s*:'),
}
_MAY_SHAPE_OBJECTS = {
    "go": re.compile(rb"v1\w*\.\w+\{|\.Spec\b[\w.\[\]]* = |\.SetNested\w+\("),
    "rust": re.compile(rb"k8s_openapi::api"),
}
_NAMES_KUBERNETES = re.compile(rb'\b(kube|k8s.openapi)\b|"apiVersion"')


def read_operator(path: str, blob: Blob, contents: Contents) -> list[KubernetesObject]:
    with crashes_as_unsupported():
        if not (front := front_for(path, blob, contents)):
            return []
        from bot.ecosystems.operators.objects import read_objects

        return read_objects(front)


def front_for(
    path: str, blob: Blob, contents: Contents, with_pieces: bool = False
) -> "Front | None":
    """None for a file that builds no object, or `with_pieces`, no part of one either."""
    name = _FRONTS[splitext(path)[1]]
    data = blob.data.replace(b"\0", b"")
    has_pieces = with_pieces and _MAY_SHAPE_OBJECTS[name].search(data) and b"k8s" in data
    if not (has_pieces or _MAY_BUILD_OBJECTS[name].search(data)) or b"github.com/pulumi/" in data:
        return None
    if name == "rust" and not (
        _NAMES_KUBERNETES.search(data) or _crate_uses_kubernetes(path, contents)
    ):
        return None
    # Most reviews hold no such code, so the evaluator and the grammars load only here.
    module = import_module(f"bot.ecosystems.operators.{name}.front")
    front: Front = getattr(module, f"{name.title()}Front")(decode(path, blob), contents)
    return front


def _crate_uses_kubernetes(path: str, contents: Contents) -> bool:
    manifests = contents.texts(join(folder, "Cargo.toml") for folder in folders_above(path))
    return any(_NAMES_KUBERNETES.search(manifest.text.encode()) for manifest in manifests.values())
