"""The manifest and the patches in which a built object is written."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from bot.ecosystems.kubernetes.rendering.kustomizing import Built
from bot.ecosystems.kubernetes.rendering.source import Writing, root_of
from bot.ecosystems.kubernetes.rendering.units import Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.files.paths import folder_of, join
from bot.languages.yaml.documents import Document, load_documents, load_part
from bot.model import Field
from bot.model.paths import Address
from bot.model.text import Span
from bot.model.values import dig

_PATCH_LISTS = ("patchesStrategicMerge", "patches", "patchesJson6902")


def writings_of(
    workspace: KubernetesWorkspace, unit: Unit, built: Built, folders: Sequence[str]
) -> list[Writing]:
    patches = [
        writing
        for folder in folders
        for target, document in reversed(list(_patches(workspace, folder)))
        for writing in _in_patch(root_of(document, unit.target), target, built.body)
    ]
    return patches + _declaration(workspace, unit, built)


def _declaration(workspace: KubernetesWorkspace, unit: Unit, built: Built) -> list[Writing]:
    kind, name = built.body.get("kind"), str(dig(built.body, ["metadata", "name"]))
    folder = folder_of(built.origin)
    document = workspace.kustomizations.document(folder)
    if document and workspace.kustomizations.files[folder] == built.origin:
        key = "secretGenerator" if kind == "Secret" else "configMapGenerator"
        entries = root_of(document, unit.target)[key].children()
        named = {entry["name"].text or "": entry for entry in entries}
    else:
        objects = workspace.plain.objects_in([built.origin])
        named = {obj.name: obj.root for obj in objects if obj.kind == kind}
    # A prefix, a suffix or a hash may have been added to the name.
    fitting = [written for written in named if written in name or len(named) == 1]
    return [Writing(named[max(fitting, key=len)])] if fitting else []


def _patches(workspace: KubernetesWorkspace, folder: str) -> Iterator[tuple[Any, Document]]:
    """Each patch's documents with its `target`, in the order in which they are applied."""
    if not (kustomization := workspace.kustomizations.document(folder)):
        return
    for key in _PATCH_LISTS:
        entries = kustomization.data.get(key)
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            name = entry if isinstance(entry, str) else dig(entry, ["path"])
            file = workspace.contents.text(join(folder, name)) if isinstance(name, str) else None
            address = (key, index) if isinstance(entry, str) else (key, index, "patch")
            try:
                documents = load_documents(file) if file else _inline(kustomization, address)
            except Unreadable:
                continue
            yield from ((dig(entry, ["target"]), document) for document in documents)


def _inline(kustomization: Document, address: Address) -> list[Document]:
    """A literal block is YAML where it stands, only indented."""
    node = kustomization.root
    for step in address:
        if not (entry := node.find(step)):
            return []
        node = entry.value.resolved
    span = node.span
    if not span.text.startswith("|"):
        return []
    return load_part(Span(span.file, span.file.start_of(span.line + 1), span.end))


def _in_patch(patch: Field, target: Any, body: Any) -> Iterator[Writing]:
    selector = target or {"kind": patch["kind"].text, "name": patch.at("metadata.name").text}
    kind, name = dig(selector, ["kind"]), str(dig(selector, ["name"]) or "")
    # A name is a pattern, and the object's may have grown since.
    fits = all(word in str(dig(body, ["metadata", "name"])) for word in re.findall(r"[\w-]+", name))
    if kind not in (None, body.get("kind")) or not (fits or "|" in name):
        return
    if isinstance(patch.raw, dict):
        yield Writing(patch)
    for operation in reversed(patch.children() if isinstance(patch.raw, list) else []):
        if operation["value"].is_set and (pointer := operation["path"].text):
            yield Writing(operation["value"], _mount(pointer, operation["value"].raw, body))


def _mount(pointer: str, value: Any, body: Any) -> Address:
    address: Address = ()
    for token in pointer.split("/")[1:]:
        holder = dig(body, address)
        step: str | int = token.replace("~1", "/").replace("~0", "~")
        if isinstance(holder, list):
            appended = [n for n, item in enumerate(holder) if item == value] or [len(holder) - 1]
            step = int(token) if token.isdecimal() else appended[-1]
        address = (*address, step)
    return address
