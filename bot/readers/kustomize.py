"""Kustomizations: which files they use as something other than objects."""

from collections.abc import Iterator
from typing import Any

from bot.model.text import TextFile
from bot.readers.reading import Unreadable
from bot.readers.scope import folder_of, join
from bot.readers.yaml.documents import load_mapping

KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

_FILE_LISTS = (
    "configurations",
    "generators",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "transformers",
)
_GENERATORS = ("configMapGenerator", "secretGenerator")


def build_inputs(kustomization: TextFile) -> set[str]:
    """The paths of its patches, plug-in settings and generators' files."""
    try:
        data = load_mapping(kustomization).data
    except Unreadable:
        return set()
    names = [it.get("path") if isinstance(it, dict) else it for it in _items(data, *_FILE_LISTS)]
    for generator in _items(data, *_GENERATORS):
        names += [str(it).rpartition("=")[2] for it in _items(generator, "files")]
    return {join(folder_of(kustomization.path), it) for it in names if isinstance(it, str)}


def _items(data: Any, *keys: str) -> Iterator[Any]:
    for key in keys:
        if isinstance(data, dict) and isinstance(data.get(key), list):
            yield from data[key]
