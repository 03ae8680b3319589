"""Checks what a review runs: git, helm, kustomize, their sandbox, and the rule packs."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from bot.review.packs import PackError, load_rules
from bot.server.config import Config
from bot.server.doctor.diagnosis import Diagnosis, failed, ok, warning
from bot.tools import launcher, programs, sandbox
from bot.tools.options import UNCONFINED_VARIABLE, RenderOptions

# The first to take its settings from GIT_CONFIG_COUNT, which is how the token reaches it.
_OLDEST_GIT = (2, 31)
_OLDEST_RENDERER = {"helm": (3, 0), "kustomize": (4, 0)}
_VERSION = re.compile(r"(\d+)\.(\d+)\.\d+")


def check_git() -> Diagnosis:
    remedy = "Install git {}.{} or later.".format(*_OLDEST_GIT)
    if not (git := shutil.which("git")):
        return failed("git", "It is not on the PATH.", remedy)
    output = subprocess.run([git, "--version"], capture_output=True, text=True).stdout
    return _check_version("git", git, output, _OLDEST_GIT, remedy)


def check_renderers() -> Iterator[Diagnosis]:
    yield from map(_check_renderer, programs.PINNED)


def _check_renderer(name: str) -> Diagnosis:
    install = "`wedgewatch tools install`"
    if not (program := programs.find(name)):
        return failed(name, "It is not installed.", f"Run {install}.")
    remedy = f"Put a current {name} first on the PATH, or take this one off it and run {install}."
    try:
        # In the sandbox, as in a review: a version manager's shim works only outside it.
        answer = sandbox.run(program, ["version"], {}, RenderOptions())
    except sandbox.CannotRun as error:
        return failed(name, f"{program} does not run: {error}.", remedy)
    except OSError:
        remedy = "Mount a writable /tmp, or set TMPDIR."
        return failed(name, "It has no temporary folder to run in.", remedy)
    return _check_version(name, str(program), answer.text, _OLDEST_RENDERER[name], remedy)


def _check_version(
    name: str, path: str, output: str, oldest: tuple[int, int], remedy: str
) -> Diagnosis:
    # A build from source may not know its version.
    if not (version := _VERSION.search(output)):
        return warning(name, f"{path} does not say which version it is.", remedy)
    if (int(version[1]), int(version[2])) < oldest:
        return failed(name, f"{version[0]}, at {path}, is too old.", remedy)
    return ok(name, f"{version[0]}, at {path}.")


def check_sandbox(config: Config) -> Diagnosis:
    if launcher.can_confine():
        return ok("sandbox", "Landlock and seccomp confine helm and kustomize.")
    remedy = (
        "Use Linux 5.13 or later with `landlock` in /sys/kernel/security/lsm, on x86-64 or Arm64. "
        "A container's seccomp profile must allow its system calls."
    )
    if config.allow_unconfined_renders:
        text = "There is no Landlock, so helm and kustomize run unconfined."
        return warning("sandbox", text, remedy)
    text = "There is no Landlock, so charts and kustomizations go unchecked."
    accept = f"If you trust every author of a pull request, set {UNCONFINED_VARIABLE}=true."
    return failed("sandbox", text, f"{remedy} {accept}")


def check_rules() -> Diagnosis:
    try:
        return ok("rules", f"{len(load_rules())} are installed.")
    except PackError as error:
        return failed("rules", f"{error}.", "Mend that pack, or uninstall it.")
