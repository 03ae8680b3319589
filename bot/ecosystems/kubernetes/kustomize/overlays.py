"""Which objects each patch and each `images` entry selects, as kustomize itself decides it.

A second build puts a marker before each targeted patch, and a marker tag in each `images` entry.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from bot.cluster.identity import identity_of
from bot.ecosystems.kubernetes.rendering.kustomizing import Built
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join
from bot.model import FLUX_KUSTOMIZATION, Change, Field, KubernetesObject, Overlay, Resource
from bot.model.paths import Address
from bot.model.values import dig
from bot.tools.cache import digest
from bot.tools.threads import side_by_side

_PATCH_LISTS = ("patches", "patchesJson6902")
_MARKER = re.compile(r"wedgewatch-mark-(\d+)")
_DELETES = re.compile(r"^\$patch: *delete", re.MULTILINE)

_Builder = Callable[[Mapping[str, bytes]], list[Built]]


class _Entry(NamedTuple):
    folder: str
    """That of the kustomization in which it takes effect."""
    field: Field

    @property
    def is_image(self) -> bool:
        return self.field.path[-2] == "images"


def overlays_of(
    workspace: KubernetesWorkspace,
    unit: Unit,
    kustomizations: Mapping[str, Any],
    files: Mapping[str, bytes],
    build: _Builder,
    objects: list[KubernetesObject],
) -> list[Resource]:
    documents = ((folder, workspace.kustomizations.document(folder)) for folder in kustomizations)
    holders = [
        (folder, root_of(document, unit.target)) for folder, document in documents if document
    ]
    if unit.owner and unit.owner.type == FLUX_KUSTOMIZATION:
        holders.append((next(iter(kustomizations)), unit.owner.at("spec")))
    entries = [
        _Entry(folder, override) for folder, holder in holders for override in _overrides(holder)
    ]
    probe = cache(partial(_probe, workspace, unit, kustomizations, files, build, entries, objects))

    def matches(holder: Resource) -> dict[Address, list[KubernetesObject | None]] | None:
        if (probed := probe()) is None:
            return None
        own = (entry for entry in probed if entry.field.resource is holder)
        return {entry.field.address: probed[entry] for entry in own}

    whole = digest(*(files[path] for path in sorted(files))) if entries else ""
    return [
        Overlay(
            "Overlay",
            holder.source.path,
            holder.body,
            holder.source,
            unit.target,
            whole,
            partial(matches, holder),
        )
        for holder in dict.fromkeys(entry.field.resource for entry in entries)
    ]


def _overrides(holder: Field) -> Iterator[Field]:
    for key in _PATCH_LISTS:
        yield from (patch for patch in holder[key].children() if patch["target"].children())
    yield from (image for image in holder["images"].children() if image["name"].text)


def _probe(
    workspace: KubernetesWorkspace,
    unit: Unit,
    kustomizations: Mapping[str, Any],
    files: Mapping[str, bytes],
    build: _Builder,
    entries: list[_Entry],
    objects: list[KubernetesObject],
) -> dict[_Entry, list[KubernetesObject | None]] | None:
    found: dict[_Entry, list[KubernetesObject | None]] = {}
    by_identity = {obj.identity: obj for obj in objects}
    # Flux's own entry for an image takes the place of the kustomization's.
    entries = [
        entry
        for entry in entries
        if not entry.is_image or entry.field.raw in kustomizations[entry.folder]["images"]
    ]
    # A later `images` entry overwrites the tag of an earlier one, so each folder takes its turn.
    turns = [folder for folder, data in kustomizations.items() if data.get("images")] or [""]
    for turn in turns:
        marked = [
            entry for entry in entries if turn == (entry.folder if entry.is_image else turns[0])
        ]
        built = _marked_build(workspace, kustomizations, files, build, marked) if marked else []
        if built is None:
            return None
        found.update({entry: [] for entry in marked})
        for made, obj in (
            (made, by_identity.get(identity_of(made.body, unit.target))) for made in built
        ):
            for number in {int(n) for n in _MARKER.findall(made.text) if int(n) < len(marked)}:
                found[marked[number]].append(obj)
    return found


def _marked_build(
    workspace: KubernetesWorkspace,
    kustomizations: Mapping[str, Any],
    files: Mapping[str, bytes],
    build: _Builder,
    marked: list[_Entry],
) -> list[Built] | None:
    """A patch that deletes takes the markers with it. But it may make room for a namesake."""
    for makes_room in (False, True):
        changed = dict(files)
        for folder, data in kustomizations.items():
            own = {number: entry for number, entry in enumerate(marked) if entry.folder == folder}
            left_out = [
                patch
                for patch in data.get("patches") or []
                if _deletes(workspace, folder, patch) and (not makes_room or dig(patch, ["target"]))
            ]
            path = workspace.kustomizations.file_of(folder)
            changed[path] = json.dumps(_marked(data, own, left_out)).encode()
        with suppress(NotRendered):
            return build(changed)
    return None


def _marked(data: Any, entries: Mapping[int, _Entry], left_out: list[Any]) -> dict[str, Any]:
    markers, images = [], list(data.get("images") or [])
    for number, entry in entries.items():
        written, marker = entry.field.raw, f"wedgewatch-mark-{number}"
        if entry.is_image:
            images = [_tagged(image, marker) if image == written else image for image in images]
        else:
            patch = {"kind": "Any", "metadata": {"name": "any", "annotations": {marker: "yes"}}}
            markers.append((written, {"target": written["target"], "patch": json.dumps(patch)}))
    patches = []
    for written in data.get("patches") or []:
        patches += [marker for marked, marker in markers if marked == written]
        patches += [] if written in left_out else [written]
    patches += [marker for marked, marker in markers if marked not in (data.get("patches") or [])]
    images = [image if _MARKER.search(str(image)) else _untagged(image) for image in images]
    return dict(data, patches=patches, images=images)


def _tagged(image: dict[str, Any], tag: str) -> dict[str, Any]:
    return _untagged(image) | {"newTag": tag}


def _untagged(image: dict[str, Any]) -> dict[str, Any]:
    return {key: image[key] for key in ("name", "newName") if key in image}


def _deletes(workspace: KubernetesWorkspace, folder: str, entry: Any) -> bool:
    file = workspace.contents.text(join(folder, str(dig(entry, ["path"]))))
    return bool(_DELETES.search(file.text if file else str(dig(entry, ["patch"]))))


def probe_ahead(changes: Iterable[Change[Resource]]) -> None:
    """Side by side, the builds that the rule would ask for one after another."""
    targets = defaultdict(list)
    for change in changes:
        before, after = change.before, change.after
        if isinstance(before, Overlay) and isinstance(after, Overlay) and change.is_edit:
            targets[after.target.name].append((before, after))

    def probe(pairs: list[tuple[Overlay, Overlay]]) -> None:
        # The rule meets the same error, and reports it.
        with suppress(Exception):
            for before, after in pairs:
                if not all((after.matches() or {}).values()):
                    before.matches()

    if len(targets) > 1:
        side_by_side(probe, targets.values())
