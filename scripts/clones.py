"""What the scripts that measure on public repositories share."""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=clone, capture_output=True, check=True).stdout


@contextmanager
def checked_out(clone: Path, commit: str, *paths: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", commit, *paths))) as archive:
            archive.extractall(folder, filter="data")
        yield Path(folder)


def reviewed(clone: Path, commit: str) -> Any:
    """The JSON report on a commit against its first parent, with nothing fetched."""
    program = Path(sys.executable).with_name("wedgewatch")
    command = [str(program), "review", f"--base={commit}^", f"--head={commit}", "--format=json"]
    run = subprocess.run([*command, "--offline"], cwd=clone, stdout=subprocess.PIPE)
    return json.loads(run.stdout)


def account_of(report: Any, under: str = "") -> Iterator[str]:
    """A line for each finding in a folder, and for all that is unchecked."""
    for one in (one for one in report["findings"] if one["path"].startswith(under)):
        yield f"{one['severity']} {one['rule']} {one['path']}:{one['line']} {one['message']}"
    for one in report["unchecked"]:
        yield f"unchecked {one['path']}:{one['line'] or ''} {one['reason']}"
