"""The Kubernetes objects that an operator's Go or Rust code builds as literals.

They are read with the evaluator of `programs`. A front for each language knows which literals are
objects, and what their fields are called in JSON.
"""

import re
from importlib import import_module
from posixpath import splitext

from bot.git.repository import Blob
from bot.model import KubernetesObject
from bot.readers.contents import Contents
from bot.readers.files import decode

_FRONTS = {".go": "go", ".rs": "rust"}
_MAY_BUILD_OBJECTS = {
    "go": re.compile(rb'(Object|Type)Meta:|"apiVersion"\s*:'),
    "rust": re.compile(rb'\b(\w+Spec|ObjectMeta)\s*\{|"apiVersion"\s*:'),
}
_NOT_DEPLOYED = re.compile(
    r"(^|/)(vendor|benches|hack|testing|testutils?)/|_test\.go$|(^|/)zz_generated|(^|[/_])tests?\.rs$"
)


def may_be_operator(path: str) -> bool:
    return splitext(path)[1] in _FRONTS and not _NOT_DEPLOYED.search(path)


def read_operator(path: str, blob: Blob, contents: Contents) -> list[KubernetesObject]:
    name = _FRONTS[splitext(path)[1]]
    if not _MAY_BUILD_OBJECTS[name].search(blob.data.replace(b"\0", b"")):
        return []
    # Most reviews hold no such code, so the evaluator and the grammars load only here.
    from bot.readers.operators.objects import read_objects

    return read_objects(import_module(f"{__name__}.{name}").FRONT(decode(path, blob), contents))
