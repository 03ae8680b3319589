"""Stamps kustomize's inputs, so that each built object tells from which file it came.

Kustomize's own `originAnnotations` tell that too, but make a build with many patches several times
slower. They are only the last resort.
"""

import json
import re
from collections.abc import Collection, Mapping
from posixpath import basename
from typing import Any

from bot.ecosystems.kubernetes.sources.kustomizations import KUSTOMIZATION_FILES
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_mapping
from bot.model.text import TextFile

STAMP = "wedgewatch-origin"

_KIND_LINE = re.compile(rb"^(?=kind:\s)", re.MULTILINE)
_JSON_START = re.compile(rb'\A\s*\{(?=\s*")')
_STAMP_LINE = re.compile(rf'^ *{STAMP}: "?(\d+)"?\n', re.MULTILINE)
_ONLY_ANNOTATION = re.compile(rf'^  annotations:\n    {STAMP}: "\d+"\n(?!    )', re.MULTILINE)
_GENERATORS = ("configMapGenerator", "secretGenerator")


class Stamps:
    def __init__(self, files: Mapping[str, bytes], manifests: Collection[str]) -> None:
        """`manifests` are the files that are read as objects, and in no other way."""
        self._paths = sorted(files)
        self.files = dict(files)
        for number, path in enumerate(self._paths):
            if basename(path) in KUSTOMIZATION_FILES:
                self.files[path] = _with_stamped_generators(files[path], number)
            elif path in manifests:
                self.files[path] = _stamped(files[path], number)

    def origin_in(self, text: str) -> str:
        """Of one built object. It is empty where the stamp was lost, as in a `List`."""
        numbers = map(int, _STAMP_LINE.findall(text))
        return next((self._paths[number] for number in numbers if number < len(self._paths)), "")


def without_stamp(text: str) -> str:
    return _STAMP_LINE.sub("", _ONLY_ANNOTATION.sub("", text))


def _stamped(manifest: bytes, number: int) -> bytes:
    """A key beside `kind` passes through kustomize untouched, and no patch selects by it."""
    key = STAMP.encode()
    if start := _JSON_START.match(manifest):
        return b'{"%s": %d, %s' % (key, number, manifest[start.end() :])
    return _KIND_LINE.sub(b"%s: %d\n" % (key, number), manifest)


def _with_stamped_generators(kustomization: bytes, number: int) -> bytes:
    if not any(key.encode() in kustomization for key in _GENERATORS):
        return kustomization
    try:
        data = dict(load_mapping(TextFile("", kustomization.decode("utf-8-sig"))).data)
        for key in data.keys() & _GENERATORS:
            data[key] = [_annotated(entry, number) for entry in data[key] or ()]
    except (Unreadable, ValueError, TypeError, AttributeError):
        # Its mistakes are kustomize's to find.
        return kustomization
    return json.dumps(data, ensure_ascii=False).encode(errors="replace")


def _annotated(generator: dict[str, Any], number: int) -> dict[str, Any]:
    if generator.get("behavior") == "merge":
        return generator
    options = generator.get("options") or {}
    annotations = (options.get("annotations") or {}) | {STAMP: str(number)}
    return generator | {"options": options | {"annotations": annotations}}
