"""Finds helm and kustomize, and installs pinned builds from conda-forge."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

PINNED = {"helm": "kubernetes-helm=4.2.0", "kustomize": "kustomize=5.8.1"}

# Beside the package, so that they go when it does and need no home folder.
PREFIX = Path(sys.prefix) / "wedgewatch-tools"


class InstallError(Exception):
    """One line for the user."""


def find(name: str) -> Path | None:
    """On the PATH, or else where `install` put it."""
    # A relative entry would run a program that the pull request brought.
    folders = [it for it in os.get_exec_path() if Path(it).is_absolute()]
    found = shutil.which(name, path=os.pathsep.join([*folders, str(PREFIX / "bin")]))
    return Path(found).resolve() if found else None


def install(specs: Iterable[str], prefix: Path = PREFIX) -> None:
    command = [sys.executable, "-P", "-m", "bot.tools.conda", str(prefix), *specs]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        cause = (run.stderr.strip().splitlines() or ["no reason given"])[-1]
        raise InstallError(f"cannot install from conda-forge into {prefix}: {cause}")
