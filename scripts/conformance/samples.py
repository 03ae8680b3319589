"""Real objects, from the charts and manifests in some folders."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from bot.cluster.identity import missing_key
from bot.cluster.values import holds_open
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.model import CRD
from bot.model.text import TextFile
from bot.tools import programs
from scripts.conformance.discovery import Json


def objects_in(folders: Iterable[Path]) -> list[Json]:
    """Each once. What a tool has yet to fill in is no object that a server would get."""
    found = {
        json.dumps(obj, sort_keys=True): obj
        for folder in folders
        for text in _texts(folder)
        for obj in _objects(text)
        if CRD.startswith(f"{obj['kind']}.") or not (holds_open(obj) or "$patch" in obj)
    }
    return list(found.values())


def _texts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.y*ml")):
        if path.name == "Chart.yaml":
            yield from _rendered(path.parent)
        elif path.is_file() and "templates" not in path.parts and "patch" not in str(path):
            yield path.read_text(errors="replace")


def _rendered(chart: Path) -> Iterator[str]:
    """With its defaults and with each of its test values, and without remote dependencies."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError, yaml.YAMLError):
        copy = Path(shutil.copytree(chart, Path(folder, "chart")))
        described = yaml.safe_load((copy / "Chart.yaml").read_text()) | {"dependencies": []}
        (copy / "Chart.yaml").write_text(json.dumps(described, default=str))
        for values in [[], *([f"--values={path}"] for path in sorted(copy.glob("ci/*.yaml")))]:
            command = [str(programs.find("helm")), "template", "it", str(copy), *values]
            yield subprocess.run(command, capture_output=True, text=True, env={}).stdout


def _objects(text: str) -> Iterator[Json]:
    with suppress(Unreadable):
        for data in (document.data for document in load_documents(TextFile("", text))):
            if isinstance(data, dict) and not missing_key(data) and "name" in data["metadata"]:
                yield data
