"""Runs `kustomize build`, and learns from which file each object came."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.ecosystems.kubernetes.rendering.stamps import STAMP, Stamps, without_stamp
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import Document, load_documents
from bot.model.text import TextFile
from bot.model.values import dig
from bot.tools.sandbox import CannotRun
from bot.tools.toolbox import Toolbox

_FILES, _TOP = "wedgewatch-files", "wedgewatch-top"
_ORIGIN = "config.kubernetes.io/origin"
_ORIGIN_PATH = re.compile(
    rf"^(?:path|configuredIn): ['\"]?\.\./{_FILES}/(.*?)['\"]?$", re.MULTILINE
)
# Go's pointers differ from run to run.
_NOISE = re.compile(rf"(\.\./)?{_FILES}/| &\{{0x(?:[0-9a-fx ]|<nil>)+\}}")
_FOLDER = re.compile(rf"accumulation of path '{_FILES}/?([^']*)'")


class Built(NamedTuple):
    body: Any
    text: str
    origin: str = ""


class _Complaint(Exception):
    pass


def build(
    tools: Toolbox,
    folder: str,
    is_component: bool,
    files: Mapping[str, bytes],
    manifests: Collection[str] | None = None,
) -> list[Built]:
    """Objects get their origins where `manifests` names the files that are only read as objects."""
    top = {"components" if is_component else "resources": [f"../{_FILES}/{folder}"]}
    try:
        built = (
            _stamped_build(tools, top, Stamps(files, manifests)) if manifests is not None else []
        )
        built = built or [Built(made.data, made.span.text) for made in _run(tools, top, files)]
    except _Complaint as complaint:
        raise _failure(str(complaint), folder, files) from None
    if manifests is not None and not all(made.origin for made in built):
        with suppress(_Complaint, NotRendered):
            annotated = _run(tools, top | {"buildMetadata": ["originAnnotations"]}, files)
            return _with_origins(built, annotated)
    return built


def _stamped_build(tools: Toolbox, top: dict[str, Any], stamps: Stamps) -> list[Built]:
    """Empty where it fails, since a complaint must be about the files as they are written."""
    try:
        documents = _run(tools, top, stamps.files)
    except _Complaint:
        return []
    built = [
        Built(_unstamped(made.data), without_stamp(text := made.span.text), stamps.origin_in(text))
        for made in documents
    ]
    # A stamp may have ended up inside a value.
    return [] if any(STAMP in made.text for made in built) else built


def _with_origins(built: list[Built], annotated: list[Document]) -> list[Built]:
    if len(annotated) != len(built):
        return built
    notes = (str(dig(made.data, ["metadata", "annotations", _ORIGIN])) for made in annotated)
    return [
        made._replace(origin=found[1]) if found and not made.origin else made
        for made, found in zip(built, map(_ORIGIN_PATH.search, notes), strict=True)
    ]


def _run(tools: Toolbox, top: dict[str, Any], files: Mapping[str, bytes]) -> list[Document]:
    placed = {f"{_FILES}/{path}": data for path, data in files.items()}
    placed[f"{_TOP}/kustomization.yaml"] = json.dumps(top).encode()
    try:
        # Flux builds so, and only the Target's own inputs are there to be read.
        answer = tools.run(
            "kustomize", ["build", "--load-restrictor=LoadRestrictionsNone", _TOP], placed
        )
        if not answer.succeeded:
            raise _Complaint(answer.text)
        return [made for made in load_documents(TextFile("", answer.text)) if made.data]
    except CannotRun as error:
        raise NotRendered(str(error)) from None
    except Unreadable as error:
        raise NotRendered(f"kustomize's output cannot be read: {error.reason}") from None


def _failure(complaint: str, folder: str, files: Mapping[str, bytes]) -> NotRendered:
    culprit = [folder, *_FOLDER.findall(complaint)][-1]
    path = next(
        (name for name in files if name.lower().startswith(f"{culprit}/kustomization".lower())),
        None,
    )
    shown = quoted(_NOISE.sub("", complaint), files)
    return NotRendered(f"kustomize fails with {shown}", is_verdict=True, path=path)


def _unstamped(data: dict[str, Any]) -> dict[str, Any]:
    body = {key: value for key, value in data.items() if key != STAMP}
    annotations = dig(body, ["metadata", "annotations"])
    if isinstance(annotations, dict) and STAMP in annotations:
        body["metadata"] = metadata = body["metadata"] | {"annotations": dict(annotations)}
        del metadata["annotations"][STAMP]
        if not metadata["annotations"]:
            del metadata["annotations"]
    return body
