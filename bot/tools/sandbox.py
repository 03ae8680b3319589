"""Runs a tool on a copy of its input files, with no environment and under limits."""

import math
import mmap
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot.tools import launcher
from bot.tools.options import UNCONFINED_VARIABLE, RenderOptions

MAX_OUTPUT_BYTES = 64 * 2**20

_WATCH_INTERVAL_S = 0.005
_OUT_OF_MEMORY = ("out of memory", "cannot allocate memory", "stack overflow", "pthread_create")


class CannotRun(Exception):
    """The tool gave no verdict on its input. Says why, as a clause."""


class Answer(NamedTuple):
    succeeded: bool
    text: str
    """The output, or else the tool's complaint."""


def run(
    program: Path, arguments: Sequence[str], files: Mapping[str, bytes], options: RenderOptions
) -> Answer:
    is_confined = launcher.can_confine()
    if not (is_confined or options.may_run_unconfined):
        raise CannotRun(
            f"this kernel has no Landlock to confine {program.name}. The server's operator can "
            f"accept that with `{UNCONFINED_VARIABLE}=true`"
        )
    limits = math.ceil(options.timeout_s * 2), options.memory_mb, MAX_OUTPUT_BYTES
    mode = "confined" if is_confined else "unconfined"
    command = [sys.executable, "-I", "-S", launcher.__file__, *map(str, limits), mode, str(program)]
    with tempfile.TemporaryDirectory(prefix="wedgewatch-") as scratch:
        folder = Path(scratch).resolve() / "in"
        try:
            _write(folder, files)
            status, output, errors = _run([*command, *arguments], folder, options)
        except (OSError, ValueError):
            raise CannotRun("a file name or an argument cannot be handed to the tool") from None
    if len(output) >= MAX_OUTPUT_BYTES:
        raise CannotRun(f"its output is past the limit of {MAX_OUTPUT_BYTES // 2**20} MiB")
    if status == 0:
        return Answer(True, output.decode(errors="replace"))
    complaint = errors.decode(errors="replace").replace(f"{folder}/", "")
    if status == 1 and "Error:" in complaint and not complaint.startswith("Traceback"):
        return Answer(False, complaint[complaint.index("Error:") :])
    if any(sign in complaint for sign in _OUT_OF_MEMORY):
        raise _out_of_memory(options)
    raise CannotRun(f"{program.name} crashed, or is a wrapper script that cannot run confined")


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, data in files.items():
        if name.startswith("/") or ".." in name.split("/"):
            raise ValueError("the name leaves the folder")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _run(command: list[str], folder: Path, options: RenderOptions) -> tuple[int, bytes, bytes]:
    # Files, unlike pipes, come under the launcher's limit on size.
    out, err = folder.with_name("out"), folder.with_name("err")
    with (
        out.open("wb") as stdout,
        err.open("wb") as stderr,
        subprocess.Popen(
            command, cwd=folder, env={}, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        ) as process,
    ):
        try:
            status = _watch(process, options)
        finally:
            process.kill()
    return status, out.read_bytes(), err.read_bytes()


def _watch(process: subprocess.Popen[bytes], options: RenderOptions) -> int:
    """The kernel's limit on memory lets Go's first allocation past it through, however large."""
    deadline = time.monotonic() + options.timeout_s
    while (status := process.poll()) is None:
        if time.monotonic() > deadline:
            raise CannotRun(f"it takes longer than the limit of {options.timeout_s:g} s")
        with suppress(OSError):
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            if pages * mmap.PAGESIZE > options.memory_mb * 2**20:
                raise _out_of_memory(options)
        time.sleep(_WATCH_INTERVAL_S)
    return status


def _out_of_memory(options: RenderOptions) -> CannotRun:
    return CannotRun(f"it needs more memory than the limit of {options.memory_mb} MB")
