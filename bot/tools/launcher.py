"""Starts a tool confined and under limits.

Landlock leaves the working folder and the system's libraries readable, and nothing writable. A
seccomp filter refuses every socket, since Landlock would still let UDP out. Both bind only the
thread that asks for them and what that thread starts, so each tool gets a thread that then ends.
"""

import ctypes
import os
import resource
import struct
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

Process = subprocess.Popen[bytes]

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _READ_FILE, _READ_FOLDER = 1, 4, 8
_EVERY_RIGHT = (1 << 13) - 1
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store")

_SET_SECCOMP, _FILTER_MODE, _NO_NEW_PRIVILEGES = 22, 2, 38
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | 13
# Each architecture's audit id, and its number for socket().
_SOCKET_CALLS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}


def can_confine() -> bool:
    if sys.platform != "linux" or os.uname().machine not in _SOCKET_CALLS:
        return False
    return bool(_library().syscall(_CREATE_RULESET, None, 0, _ASK_VERSION) >= 1)


def confined(start: Callable[[], Process], program: Path, folder: Path) -> Process:
    """`start` must open no file itself."""

    def confine_and_start() -> Process:
        _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        _refuse_sockets()
        _confine_files(program, folder)
        return start()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(confine_and_start).result()


def limit(process: Process, seconds: int, memory_mb: int, output_bytes: int) -> None:
    if sys.platform != "linux":
        return
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_FSIZE: output_bytes,
        # Go reserves far more address space than it uses, so RLIMIT_AS would stop it at once.
        resource.RLIMIT_DATA: memory_mb * 2**20,
    }
    for sort, wanted in limits.items():
        _, ceiling = resource.getrlimit(sort)
        amount = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        with suppress(ProcessLookupError):
            resource.prlimit(process.pid, sort, (amount, amount))


@cache
def _library() -> ctypes.PyDLL:
    """It keeps the interpreter's lock, which would take longer to win back than the calls do."""
    return ctypes.PyDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes) -> int:
    words = (it if isinstance(it, bytes) else ctypes.c_long(it) for it in arguments)
    result: int = getattr(_library(), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), "cannot confine the tool")
    return result


@cache
def _libraries() -> list[int]:
    return [os.open(it, os.O_PATH) for it in _LIBRARIES if os.access(it, os.F_OK)]


def _confine_files(program: Path, folder: Path) -> None:
    own = [os.open(it, os.O_PATH) for it in (program, folder)]
    try:
        own.append(
            ruleset := _call("syscall", _CREATE_RULESET, struct.pack("=Q", _EVERY_RIGHT), 8, 0)
        )
        rights = dict.fromkeys((own[0], *_libraries()), _EXECUTE | _READ_FILE)
        for opened, allowed in (rights | {own[1]: _READ_FILE | _READ_FOLDER}).items():
            _call(
                "syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, opened), 0
            )
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        for opened in own:
            os.close(opened)


def _refuse_sockets() -> None:
    architecture, socket = _SOCKET_CALLS[os.uname().machine]
    steps = [
        (_LOAD, 0, 0, 4),
        (_JUMP_IF_EQUAL, 0, 2, architecture),
        (_LOAD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 1, socket),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    _call("prctl", _SET_SECCOMP, _FILTER_MODE, program, 0, 0)
