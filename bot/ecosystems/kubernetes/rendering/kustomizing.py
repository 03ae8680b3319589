"""Runs `kustomize build`, and learns from which file each object came."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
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
_NOISE = re.compile(rf"(\.\./)?{_FILES}/| &\{{0x[0-9a-fx ]+\}}")
_FOLDER = re.compile(rf"accumulation of path '{_FILES}/?([^']*)'")


class Built(NamedTuple):
    body: Any
    text: str
    origin: str


def build(
    tools: Toolbox, folder: str, is_component: bool, files: Mapping[str, bytes]
) -> list[Built]:
    top = {
        "components" if is_component else "resources": [f"../{_FILES}/{folder}"],
        "buildMetadata": ["originAnnotations"],
    }
    placed = {f"{_FILES}/{path}": data for path, data in files.items()}
    placed[f"{_TOP}/kustomization.yaml"] = json.dumps(top).encode()
    try:
        # Flux builds so, and only the Target's own inputs are there to be read.
        answer = tools.run(
            "kustomize", ["build", "--load-restrictor=LoadRestrictionsNone", _TOP], placed
        )
        if answer.succeeded:
            documents = load_documents(TextFile("", answer.text))
            return [
                built_from(document.data, document.span.text)
                for document in documents
                if document.data
            ]
    except CannotRun as error:
        raise NotRendered(str(error)) from None
    except Unreadable as error:
        raise NotRendered(f"kustomize's output cannot be read: {error.reason}") from None
    culprit = [folder, *_FOLDER.findall(answer.text)][-1]
    path = next(
        (name for name in files if name.lower().startswith(f"{culprit}/kustomization".lower())),
        None,
    )
    complaint = quoted(_NOISE.sub("", answer.text), files)
    raise NotRendered(f"kustomize fails with {complaint}", is_verdict=True, path=path)


def built_from(data: Any, text: str) -> Built:
    annotations = dig(data, ["metadata", "annotations"])
    if not isinstance(annotations, dict) or _ORIGIN not in annotations:
        return Built(data, text, "")
    origin = _ORIGIN_PATH.search(str(annotations[_ORIGIN]))
    metadata = data["metadata"] | {"annotations": dict(annotations)}
    del metadata["annotations"][_ORIGIN]
    if not metadata["annotations"]:
        del metadata["annotations"]
    return Built(data | {"metadata": metadata}, text, origin[1] if origin else "")
