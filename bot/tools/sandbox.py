"""Runs a tool on a copy of its input files, with no environment and under limits."""

import math
import mmap
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import dirname
from threading import Thread
from typing import NamedTuple

from bot.tools import launcher
from bot.tools.options import UNCONFINED_VARIABLE, RenderOptions

MAX_OUTPUT_BYTES = 64 * 2**20

_WATCH_INTERVAL_S = 0.02
_LEAST_FREE_BYTES = 2**20
# Go's collector ends in SIGSEGV when it is refused memory. A fault in the tool itself is a panic.
_OUT_OF_MEMORY = (
    "out of memory",
    "cannot allocate memory",
    "stack overflow",
    "pthread_create",
    "SIGSEGV: ",
)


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
    with tempfile.TemporaryDirectory(prefix="wedgewatch-") as scratch:
        folder = Path(scratch).resolve() / "in"
        try:
            _write(folder, files)
            status, output, errors = _run(program, arguments, folder, options, is_confined)
        except PermissionError:
            raise _crashed(program) from None
        except (OSError, ValueError):
            raise CannotRun("a file name or an argument cannot be handed to the tool") from None
        # A tool that cannot write all of its output may still exit with 0.
        if shutil.disk_usage(scratch).free < _LEAST_FREE_BYTES:
            raise CannotRun("the disk of the temporary folder is full")
    if len(output) >= MAX_OUTPUT_BYTES:
        raise CannotRun(f"its output is past the limit of {MAX_OUTPUT_BYTES // 2**20} MiB")
    if status == 0:
        return Answer(True, output.decode(errors="replace"))
    complaint = errors.decode(errors="replace").replace(f"{folder}/", "")
    if status == 1 and "Error:" in complaint:
        return Answer(False, complaint[complaint.index("Error:") :])
    if any(sign in complaint for sign in _OUT_OF_MEMORY):
        raise _out_of_memory(options)
    raise _crashed(program)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    if any(name.startswith("/") or ".." in name.split("/") for name in files):
        raise ValueError("a name leaves the folder")
    for inner in sorted({"", *map(dirname, files)}):
        (folder / inner).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _run(
    program: Path, arguments: Sequence[str], folder: Path, options: RenderOptions, is_confined: bool
) -> tuple[int, bytes, bytes]:
    # A render is mostly start-up, which more threads and early garbage collection only slow.
    environment = {"GOMAXPROCS": "1", "GOGC": "400", "GOMEMLIMIT": f"{options.memory_mb // 2}MiB"}
    # Files, unlike pipes, come under the limit on size.
    out, err = folder.with_name("out"), folder.with_name("err")
    with Path(os.devnull).open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:

        def start() -> launcher.Process:
            command = [str(program), *arguments]
            return subprocess.Popen(
                command, cwd=folder, env=environment, stdin=stdin, stdout=stdout, stderr=stderr
            )

        with launcher.confined(start, program, folder) if is_confined else start() as process:
            try:
                seconds = math.ceil(options.timeout_s * 2)
                launcher.limit(process, seconds, options.memory_mb, MAX_OUTPUT_BYTES)
                status = _watched(process, options)
            finally:
                process.kill()
    with out.open("rb") as output, err.open("rb") as errors:
        return status, output.read(MAX_OUTPUT_BYTES), errors.read(MAX_OUTPUT_BYTES)


def _watched(process: launcher.Process, options: RenderOptions) -> int:
    """The kernel's limit on memory lets Go's first allocation past it through, however large."""
    deadline = time.monotonic() + options.timeout_s
    waiter = Thread(target=process.wait, daemon=True)
    waiter.start()
    while True:
        waiter.join(_WATCH_INTERVAL_S)
        if process.returncode is not None:
            return process.returncode
        if time.monotonic() > deadline:
            raise CannotRun(f"it takes longer than the limit of {options.timeout_s:g} s")
        with suppress(OSError):
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            if pages * mmap.PAGESIZE > options.memory_mb * 2**20:
                raise _out_of_memory(options)


def _crashed(program: Path) -> CannotRun:
    return CannotRun(f"{program.name} crashed, or is a wrapper script that cannot run confined")


def _out_of_memory(options: RenderOptions) -> CannotRun:
    return CannotRun(f"it needs more memory than the limit of {options.memory_mb} MB")
