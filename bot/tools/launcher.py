"""Confines this process, and then becomes the tool. It runs as a script, without the package.

    launcher.py CPU_SECONDS MEMORY_MB OUTPUT_BYTES confined|unconfined PROGRAM ARGUMENT...

Landlock leaves the working folder and the system's libraries readable, and nothing writable. A
seccomp filter refuses every socket, since Landlock would still let UDP out.
"""

import ctypes
import os
import resource
import struct
import sys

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
    return bool(ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, _ASK_VERSION) >= 1)


def _call(function: str, *arguments: int | bytes) -> int:
    words = (it if isinstance(it, bytes) else ctypes.c_long(it) for it in arguments)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), "cannot confine the tool")
    return result


def _confine_files(program: str) -> None:
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("=Q", _EVERY_RIGHT), 8, 0)
    rights = dict.fromkeys((program, *_LIBRARIES), _EXECUTE | _READ_FILE)
    for path, allowed in (rights | {".": _READ_FILE | _READ_FOLDER}).items():
        if os.access(path, os.F_OK):
            rule = struct.pack("=Qi", allowed, os.open(path, os.O_PATH))
            _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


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


def _limit(sort: int, amount: int) -> None:
    _, ceiling = resource.getrlimit(sort)
    amount = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
    resource.setrlimit(sort, (amount, amount))


def main(seconds: str, memory_mb: str, output_bytes: str, mode: str, *command: str) -> None:
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_CPU, int(seconds))
    _limit(resource.RLIMIT_FSIZE, int(output_bytes))
    if sys.platform == "linux":
        # Go reserves far more address space than it uses, so RLIMIT_AS would stop it at once.
        _limit(resource.RLIMIT_DATA, int(memory_mb) * 2**20)
    if mode == "confined":
        _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        _refuse_sockets()
        _confine_files(command[0])
    os.execve(command[0], command, {"GOMAXPROCS": "2"})


if __name__ == "__main__":
    main(*sys.argv[1:])
