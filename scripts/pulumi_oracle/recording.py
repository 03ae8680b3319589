"""Runs a project's program with no network, and supplies the settings that it asks for."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

_MISSING = re.compile(r"Missing required configuration variable '([^']+)'")
_MAX_SETTINGS = 12
_PLACES = {"aws:region": "us-west-2", "gcp:project": "example", "gcp:region": "us-central1"}


@dataclass(frozen=True)
class Runtimes:
    python: Path
    node_modules: Path


def record(project: Path, runtimes: Runtimes) -> dict[str, Any] | None:
    """The settings that it ran with, and its resources or its failure. None for other languages."""
    described = yaml.safe_load((project / "Pulumi.yaml").read_bytes())
    runtime = described["runtime"]
    language = runtime["name"] if isinstance(runtime, dict) else runtime
    if language not in ("python", "nodejs"):
        return None
    name, settings = described["name"], _PLACES | _defaults(described)
    with tempfile.TemporaryDirectory() as scratch:
        copy, output = Path(scratch, "project"), Path(scratch, "made.json")
        shutil.copytree(project, copy, ignore_dangling_symlinks=True)
        Path(scratch, "node_modules").symlink_to(runtimes.node_modules)
        main = copy / described.get("main", ".")
        command = _command(language, main, runtimes)
        for _ in range(_MAX_SETTINGS):
            failure = _failure([*command, name, str(output)], copy, settings)
            if not failure:
                return {"settings": settings, "resources": json.loads(output.read_bytes())}
            if not (missing := _MISSING.search(failure)) or missing[1] in settings:
                break
            settings[missing[1]] = "example"
    return {"settings": settings, "failure": failure.strip().splitlines()[-1][:200]}


def _defaults(described: Any) -> dict[str, str]:
    declared = ((described.get("template") or {}).get("config") or {}) | described.get("config", {})
    values = {
        key: given.get("default", given.get("value")) if isinstance(given, dict) else given
        for key, given in declared.items()
    }
    return {
        key if ":" in key else f"{described['name']}:{key}": (
            value if isinstance(value, str) else json.dumps(value)
        )
        for key, value in values.items()
        if value is not None
    }


def _command(language: str, main: Path, runtimes: Runtimes) -> list[str]:
    here = Path(__file__).parent
    if language == "python":
        entry = main / "__main__.py" if main.is_dir() else main
        return [str(runtimes.python), str(here / "run_python.py"), str(entry)]
    return [shutil.which("node") or "node", str(here / "run_node.js"), str(main)]


def _failure(command: list[str], folder: Path, settings: dict[str, str]) -> str:
    environment = {"HOME": str(folder.parent), "PULUMI_CONFIG": json.dumps(settings)}
    # The network namespace has no interface that is up.
    confined = [shutil.which("unshare") or "unshare", "--map-root-user", "--net", *command]
    with suppress(subprocess.TimeoutExpired):
        run = subprocess.run(
            confined, cwd=folder, env=environment, capture_output=True, text=True, timeout=30
        )
        return (run.stderr.strip() or "it fails in silence") if run.returncode else ""
    return "it does not end"
