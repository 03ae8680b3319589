"""Kubernetes objects from a plain YAML or JSON file."""

import re
from collections.abc import Iterator
from typing import Any

from bot.git.repository import Blob
from bot.model import KubernetesObject, Target, Unknown, api_lives
from bot.model.kubernetes import object_type
from bot.model.paths import Address
from bot.model.resource import Source
from bot.model.target import RELEASE_NAMESPACE
from bot.readers.files import decode
from bot.readers.reading import OtherToolsFile, Unreadable
from bot.readers.yaml.documents import UnfitForKubectl, load_documents
from bot.readers.yaml.source import YamlSource

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")

_TEMPLATE_ACTION = re.compile(r"\{\{|\{%|<%")
# The built-in kinds that have no namespace, and the usual names of custom ones.
_CLUSTER_WIDE = re.compile(
    r"Cluster[A-Z]\w+|\w+Class|\w+(WebhookConfiguration|AdmissionPolicy(Binding)?)|APIService"
    r"|CSI(Driver|Node)|CustomResourceDefinition|Namespace|Node|PersistentVolume|FlowSchema"
    r"|PriorityLevelConfiguration|CertificateSigningRequest|VolumeAttachment|IPAddress|ServiceCIDR"
    r"|ResourceSlice|VolumeSnapshotContent"
)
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
            if missing := _missing_key(body):
                type_ = f"{body.get('apiVersion')} {body.get('kind')}"
                incomplete.append((missing, source, type_ in api_lives()))
            else:
                objects.append(_object(body, source, target))
    if incomplete:
        missing, source, is_built_in = incomplete[0]
        failure = Unreadable if objects or is_built_in else OtherToolsFile
        raise failure(f"an object has no `{missing}`", source.locate(()), refused=True)
    return objects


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


def _missing_key(body: dict[str, Any]) -> str | None:
    for key in ("apiVersion", "kind"):
        if not (body.get(key) and isinstance(body[key], str)):
            return key
    return "metadata.name" if _name(body) in (None, "") else None


def _name(body: dict[str, Any]) -> Any:
    metadata = body.get("metadata")
    return (
        metadata.get("name", metadata.get("generateName")) if isinstance(metadata, dict) else None
    )


def object_from(body: Any, source: Source, target: Target) -> KubernetesObject | None:
    """None for data that lacks a type or a name."""
    return _object(body, source, target) if identity_of(body, target) else None


def identity_of(body: Any, target: Target) -> tuple[str, str, str] | None:
    """The type, the namespace and the name."""
    if not isinstance(body, dict) or _missing_key(body):
        return None
    namespace = str(body["metadata"].get("namespace") or target.namespace)
    is_cluster_wide = _CLUSTER_WIDE.fullmatch(body["kind"]) and not target.is_loose
    if is_cluster_wide or namespace == RELEASE_NAMESPACE:
        namespace = ""
    name = _name(body)
    text = name.shape.replace("{}", "*") if isinstance(name, Unknown) else str(name)
    return object_type(body["apiVersion"], body["kind"]), namespace, text


def _object(body: dict[str, Any], source: Source, target: Target) -> KubernetesObject:
    type_, namespace, name = identity_of(body, target) or ("", "", "")
    return KubernetesObject(type_, name, body, source, target, namespace)
