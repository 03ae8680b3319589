"""Sets what wedgewatch reads of a project beside what its run registered."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.ecosystems.pulumi.evaluation.tokens import short_token
from bot.ecosystems.pulumi.reading.reader import read_programs
from bot.files.contents import BlobStore, Contents
from bot.files.scope import Scope
from bot.files.workspace import Workspace
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import Built, Maybe, OpenMap, PulumiResource, Reach, Settings, Unknown
from bot.model.pulumi.computed_text import CHECKOUT, may_be_equal
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.wording import folded
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox

_OF_A_PACKAGE = re.compile(r"/(node_modules|site-packages)/")
_SIGNATURE = "4dabf18193072939515e22adb298388d"
"""The key that marks a secret, an asset or a resource."""
_UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_MAX_FILE_BYTES = 500_000


def compare(project: Path, run: Any) -> Iterator[tuple[str, str]]:
    """An outcome for each resource of either side, with a detail where they do not agree."""
    ours = [one for one in _read(project, run["settings"]) if one.reach is not Reach.NEVER]
    ours = [one for one in ours if not one.is_lookup]
    for made in run["resources"]:
        types, label = (
            [_folded_type(one) for one in made["types"]],
            f"{made['types']} {made['name']}",
        )
        alike = [one for one in ours if list(map(_folded_type, one.urn.types)) == types]
        if same := next((one for one in alike if one.urn.name == made["name"]), None):
            ours.remove(same)
            inputs = {key: same.body[key] for key in same.body if key not in (NAME, OPTIONS)}
            wrong = "" if same.is_component else next(_wrong(inputs, made["inputs"], ""), "")
            yield ("an input differs", f"{label}: {wrong}") if wrong else ("agree", "")
        elif _OF_A_PACKAGE.search(made["file"]):
            yield "made inside a package", ""
        else:
            is_vague = any(may_be_equal(one.urn.name, made["name"]) for one in alike)
            yield "its name is not worked out" if is_vague else "missed", label
    # A preview leaves out what lies in an `apply`.
    extra = (one for one in ours if one.reach is Reach.CERTAIN and not one.is_in_apply)
    yield from (("not registered", one.label) for one in extra if isinstance(one.urn.name, str))


def _folded_type(token: str) -> str:
    return folded(short_token(token))


def _read(project: Path, settings: dict[str, str]) -> list[PulumiResource]:
    paths = (one for one in project.rglob("*") if one.is_file() and not one.match("Pulumi.*.yaml"))
    files = {
        str(path.relative_to(project)): path.read_text(errors="replace")
        for path in paths
        if path.stat().st_size < _MAX_FILE_BYTES
    }
    files["Pulumi.dev.yaml"] = json.dumps({"config": settings})
    empty, usual = Contents(Snapshot(Repository(Path.cwd()), None), BlobStore()), Settings()
    old = Workspace(empty, usual, Scope(usual), Toolbox(RenderOptions()))
    declared = read_programs(old, old.on(empty.edited(files)), {"Pulumi.yaml"}).head
    return [resource for stack in declared.stacks.values() for resource in stack.resources]


def _wrong(ours: Any, theirs: Any, path: str) -> Iterator[str]:
    """Only what is claimed to be known counts. An SDK adds defaults of its own."""
    ours = ours.resolved if isinstance(ours, Built) else ours
    if isinstance(theirs, dict) and _SIGNATURE in theirs:
        theirs = theirs.get("value", _UNKNOWN)
    if ours is None or isinstance(ours, Unknown | Maybe) or theirs == _UNKNOWN:
        return
    if isinstance(ours, dict) and isinstance(theirs, dict):
        by_key = {folded(key): value for key, value in theirs.items()}
        for key, value in ours.items():
            yield from _wrong(value, theirs.get(key, by_key.get(folded(key))), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list):
        is_exact = not any(isinstance(item, Maybe) for item in ours)
        yield from [f"{path} has {len(theirs)} items"] * (is_exact and len(ours) != len(theirs))
        for index, pair in enumerate(zip(ours, theirs, strict=False)) if is_exact else ():
            yield from _wrong(*pair, f"{path}[{index}]")
    elif not (isinstance(ours, OpenMap) or _is_same(ours, theirs)):
        yield f"{path} is {str(theirs)[:60]!r}, not {str(ours)[:60]!r}"


def _is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, str) and ours.startswith(CHECKOUT):
        return str(theirs).endswith(ours.removeprefix(CHECKOUT))
    try:
        # The layout of JSON is not kept, and a provider's own inputs are sent as JSON.
        return bool(
            ours == theirs or ours == (sent := json.loads(theirs)) or json.loads(ours) == sent
        )
    except (ValueError, TypeError):
        return False
