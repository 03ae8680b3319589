"""Evaluates Jsonnet in a process of its own, which can import only the files that it is given."""

import math
import resource
from collections.abc import Mapping, Sequence
from contextlib import closing
from multiprocessing.connection import Connection
from posixpath import join, normpath
from typing import NamedTuple

from bot.tools.options import RenderOptions
from bot.tools.sandbox import MAX_OUTPUT_BYTES, Answer, CannotRun
from bot.tools.worker_process import WorkerDied, WorkerProcess, limit_memory, requests


class Program(NamedTuple):
    path: str
    files: Mapping[str, bytes]
    libraries: Sequence[str]
    variables: Mapping[str, Mapping[str, str]]
    """By the name of their sort: `ext_vars`, `ext_codes`, `tla_vars` or `tla_codes`."""


def evaluate(program: Program, options: RenderOptions) -> Answer:
    with closing(WorkerProcess(serve, is_quiet=True)) as worker:
        try:
            answer: Answer | None = worker.ask((program, options.timeout_s, options.memory_mb))
        except WorkerDied:
            limits = f"{options.timeout_s:g} s or {options.memory_mb} MB"
            raise CannotRun(f"its Jsonnet needs more than the limit of {limits}") from None
    if not answer:
        raise CannotRun(f"its output is past the limit of {MAX_OUTPUT_BYTES // 2**20} MiB")
    return answer


def serve(connection: Connection) -> None:
    for program, seconds, memory_mb in requests(connection):
        limit_memory(memory_mb)
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds),) * 2)
        answer = _evaluated(program)
        connection.send(answer if len(answer.text) < MAX_OUTPUT_BYTES else None)


def _evaluated(program: Program) -> Answer:
    import _jsonnet

    def imported(folder: str, name: str) -> tuple[str, bytes]:
        for start in (folder, *reversed(program.libraries)):
            if (path := normpath(join(start, name))) in program.files:
                return path, program.files[path]
        raise RuntimeError("the repository has no such file")

    text = program.files[program.path].decode("utf-8-sig", errors="replace")
    try:
        output = _jsonnet.evaluate_snippet(
            program.path, text, import_callback=imported, **program.variables
        )
    except (RuntimeError, ValueError) as error:
        return Answer(False, str(error))
    return Answer(True, output)
