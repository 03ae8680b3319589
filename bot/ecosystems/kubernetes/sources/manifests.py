"""Kubernetes objects from a plain YAML or JSON file."""

import re
from collections.abc import Iterator
from typing import Any

from bot.cluster.identity import as_object, missing_key
from bot.files.decoding import decode
from bot.files.failures import OtherToolsFile, Unreadable
from bot.git.repository import Blob
from bot.languages.yaml.documents import UnfitForKubectl, load_documents
from bot.languages.yaml.source import YamlSource
from bot.model import KubernetesObject, Target, api_lives
from bot.model.paths import Address

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")

_TEMPLATE_ACTION = re.compile(r"\{\{|\{%|<%")
_OBJECT_KEYS = {"apiVersion", "kind", "metadata"}
_KUSTOMIZE_GROUP = "kustomize.config.k8s.io/"


def read_manifest(path: str, blob: Blob, target: Target) -> list[KubernetesObject]:
    """The file's objects. Data of any other sort is passed over."""
    try:
        documents = load_documents(decode(path, blob))
    except Unreadable as error:
        raise _explained(error, path, blob) from None
    objects, incomplete = [], []
    for document in documents:
        for address, body in candidates((), document.data):
            source = YamlSource(document, address)
            if missing := missing_key(body):
                incomplete.append((missing, source, _is_built_in(body)))
            else:
                objects.append(as_object(body, source, target))
    if incomplete:
        missing, source, is_built_in = incomplete[0]
        failure = Unreadable if objects or is_built_in else OtherToolsFile
        raise failure(f"an object has no `{missing}`", source.locate(()), refused=True)
    return objects


def _is_built_in(body: dict[str, Any]) -> bool:
    """Where either of the two is left blank, the other tells."""
    if "apiVersion" not in body or "kind" not in body:
        return False
    version, kind = body["apiVersion"], body["kind"]
    types = (name.split() for name in api_lives())
    return bool(version or kind) and any([version or it[0], kind or it[1]] == it for it in types)


def _explained(error: Unreadable, path: str, blob: Blob) -> Unreadable:
    at = error.at
    is_template = at and _TEMPLATE_ACTION.search(at.file.lines(max(1, at.line - 1), at.line))
    may_be_foreign = is_template or path.endswith(".json") or isinstance(error, UnfitForKubectl)
    is_foreign = may_be_foreign and not (b"apiVersion" in blob.data and b"kind" in blob.data)
    reason = "it is an unrendered template" if is_template else error.reason
    return (OtherToolsFile if is_foreign else Unreadable)(reason, at, refused=error.refused)


def candidates(address: Address, data: Any) -> Iterator[tuple[Address, dict[str, Any]]]:
    """Whatever looks like an object, with each List taken apart."""
    if not isinstance(data, dict) or len(_OBJECT_KEYS & data.keys()) < 2:
        return
    kind, api_version = str(data.get("kind")), data.get("apiVersion")
    if kind.endswith("List") and isinstance(data.get("items", 0), list | None):
        for index, item in enumerate(data["items"] or []):
            if isinstance(item, dict) and kind != "List" and "kind" not in item:
                item = {"apiVersion": api_version, "kind": kind.removesuffix("List"), **item}
            yield from candidates((*address, "items", index), item)
    elif not str(api_version).startswith(_KUSTOMIZE_GROUP):
        yield address, data
