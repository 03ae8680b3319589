"""Which objects each patch and each `images` entry selects, as kustomize itself decides it.

A second build puts a marker before each targeted patch, and a marker tag in each `images` entry.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any

from bot.model import KubernetesObject, Overlay, Resource
from bot.model.paths import Address
from bot.model.values import dig
from bot.readers.kustomize.running import Built
from bot.readers.manifests import identity_of
from bot.readers.rendering import NotRendered, Unit
from bot.readers.scope import join
from bot.readers.workshop import Workshop
from bot.readers.yaml.source import YamlSource
from bot.tools.cache import digest

_PATCH_LISTS = ("patches", "patchesJson6902")
_MARKER = re.compile(r"wedgewatch-mark-(\d+)")
_DELETES = re.compile(r"^\$patch: *delete", re.MULTILINE)

_Builder = Callable[[Mapping[str, bytes]], list[Built]]
_Entry = tuple[str, Address]


def overlays_of(
    shop: Workshop,
    unit: Unit,
    kustomizations: Mapping[str, Any],
    files: Mapping[str, bytes],
    build: _Builder,
    objects: list[KubernetesObject],
) -> list[Resource]:
    entries = [
        (folder, address)
        for folder in kustomizations
        for address in _entries(shop.kustomizations.data(folder))
    ]
    probe = cache(partial(_probe, shop, unit, kustomizations, files, build, entries, objects))

    def matches(folder: str) -> dict[Address, list[KubernetesObject | None]]:
        return {address: it for (holder, address), it in probe().items() if holder == folder}

    whole = digest(*(files[it] for it in sorted(files))) if entries else ""
    documents = {folder: shop.kustomizations.document(folder) for folder, _ in entries}
    return [
        Overlay(
            "Overlay", source.path, it.data, source, unit.target, whole, partial(matches, folder)
        )
        for folder, it in documents.items()
        if it and (source := YamlSource(it))
    ]


def _entries(data: dict[str, Any]) -> Iterator[Address]:
    for key in (*_PATCH_LISTS, "images"):
        for index, entry in enumerate(data[key] if isinstance(data.get(key), list) else ()):
            if dig(entry, ["name"] if key == "images" else ["target", "name"]):
                yield key, index


def _probe(
    shop: Workshop,
    unit: Unit,
    kustomizations: Mapping[str, Any],
    files: Mapping[str, bytes],
    build: _Builder,
    entries: list[_Entry],
    objects: list[KubernetesObject],
) -> dict[_Entry, list[KubernetesObject | None]]:
    found: dict[_Entry, list[KubernetesObject | None]] = {}
    by_identity = {it.identity: it for it in objects}
    # A later `images` entry overwrites the tag of an earlier one, so each folder takes its turn.
    turns = [it for it, data in kustomizations.items() if data.get("images")] or [""]
    for turn in turns:
        marked = [
            it for it in entries if (it[0] == turn if it[1][0] == "images" else turn == turns[0])
        ]
        changed = dict(files)
        for folder, data in kustomizations.items():
            path = shop.kustomizations.files.get(folder) or join(folder, "kustomization.yaml")
            numbers = {address: n for n, (holder, address) in enumerate(marked) if holder == folder}
            own = shop.kustomizations.data(folder)
            changed[path] = json.dumps(_marked(shop, folder, data, own, numbers)).encode()
        try:
            built = build(changed) if marked else []
        except NotRendered:
            continue
        found.update({it: [] for it in marked})
        for it, obj in ((it, by_identity.get(identity_of(it.body, unit.target))) for it in built):
            for number in {int(n) for n in _MARKER.findall(it.text) if int(n) < len(marked)}:
                found[marked[number]].append(obj)
    return found


def _marked(
    shop: Workshop, folder: str, data: Any, own: Any, numbers: Mapping[Address, int]
) -> dict[str, Any]:
    """`own` is the kustomization as written, which `data` may extend."""
    markers, images = [], list(data.get("images") or [])
    for address, number in numbers.items():
        entry, marker = dig(own, address), f"wedgewatch-mark-{number}"
        if address[0] == "images":
            images = [_tagged(it, marker) if it == entry else it for it in images]
        else:
            patch = {"kind": "Any", "metadata": {"name": "any", "annotations": {marker: "yes"}}}
            markers.append((entry, {"target": entry["target"], "patch": json.dumps(patch)}))
    patches = []
    for entry in data.get("patches") or []:
        patches += [marker for marked, marker in markers if marked == entry]
        patches += [] if _deletes(shop, folder, entry) else [entry]
    patches += [marker for marked, marker in markers if marked not in (data.get("patches") or [])]
    images = [it if _MARKER.search(str(it)) else _untagged(it) for it in images]
    return dict(data, patches=patches, images=images)


def _tagged(image: dict[str, Any], tag: str) -> dict[str, Any]:
    return _untagged(image) | {"newTag": tag}


def _untagged(image: dict[str, Any]) -> dict[str, Any]:
    return {key: image[key] for key in ("name", "newName") if key in image}


def _deletes(shop: Workshop, folder: str, entry: Any) -> bool:
    """Such a patch would take the markers with it."""
    file = shop.contents.text(join(folder, str(dig(entry, ["path"]))))
    return bool(_DELETES.search(file.text if file else str(dig(entry, ["patch"]))))
