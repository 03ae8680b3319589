"""Flux's `postBuild` substitution, which works on each built object's YAML text."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from bot.ecosystems.kubernetes.rendering.kustomizing import Built
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_mapping
from bot.model import code, walk
from bot.model.kubernetes.provenance import VariableFault
from bot.model.text import TextFile
from bot.model.values import dig

_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
_NAME = re.compile(r"[_A-Za-z]\w*", re.ASCII)
_OPENING = re.compile(r"\$\$|\$\{")
_BRACE = re.compile(r"\$\{|\}")
_EXPRESSION = re.compile(
    r"#(?P<measured>\w+)|(?P<name>\w+)(?:(?P<operator>:[-=?+]|=)(?P<default>.*)|(?P<case>,,?|\^\^?)"
    r"|:(?P<start>[^:]+)(?::(?P<length>.+))?|(?P<other>[#%].*|/.*/.*))?",
    re.DOTALL,
)
_CASES = {"^^": str.upper, ",,": str.lower}
_MAX_NESTING = 20


class _Malformed(Exception):
    pass


@dataclass(frozen=True)
class Variables:
    values: tuple[tuple[str, str | None], ...]
    """None for a value that is a Secret's. Its expression then stays as it is written."""
    is_complete: bool
    """False where the cluster holds more of them."""

    @cached_property
    def _values(self) -> dict[str, str | None]:
        return dict(self.values)

    def applied_to(self, built: Built) -> tuple[Any, tuple[VariableFault, ...]]:
        switches = (
            dig(built.body, ["metadata", part, _SWITCH]) for part in ("labels", "annotations")
        )
        if "disabled" in switches:
            return built.body, ()
        for name in (name for name in self._values if not _NAME.fullmatch(name)):
            raise NotRendered(f"Flux refuses the variable name {code(name)}", is_verdict=True)
        if "$" not in built.text:
            return built.body, ()
        faults = self._faults(built.body)
        try:
            text = self._expanded(built.text, [])
            return load_mapping(TextFile("", text)).data, faults
        except _Malformed:
            return built.body, faults
        except Unreadable:
            name = code(dig(built.body, ["metadata", "name"]))
            reason = f"{name} is not valid YAML once Flux has filled in its variables"
            raise NotRendered(reason, is_verdict=True, path=built.origin) from None

    def _faults(self, body: Any) -> tuple[VariableFault, ...]:
        faults = []
        for address, value in walk(body):
            if isinstance(value, str) and "${" in value:
                emptied: list[str] = []
                try:
                    self._expanded(value, emptied)
                except _Malformed as error:
                    faults.append(VariableFault(address, str(error), is_malformed=True))
                faults += [
                    VariableFault(address, expression, False)
                    for expression in dict.fromkeys(emptied)
                ]
        return tuple(faults)

    def _expanded(self, text: str, emptied: list[str], depth: int = 0) -> str:
        parts, position = [], 0
        while opening := _OPENING.search(text, position):
            parts.append(text[position : opening.start()])
            position = opening.end() if opening[0] == "$$" else _end_of(text, opening.start())
            written = text[opening.start() : position]
            parts.append("$" if written == "$$" else self._value(written, emptied, depth))
        return "".join([*parts, text[position:]])

    def _value(self, written: str, emptied: list[str], depth: int) -> str:
        parsed = _EXPRESSION.fullmatch(written[2:-1])
        if not parsed or depth > _MAX_NESTING:
            raise _Malformed(written)
        name = parsed["name"] or parsed["measured"]
        value = self._values.get(name, "" if self.is_complete else None)
        if value is None:
            return written
        if parsed["operator"]:
            return value or self._expanded(parsed["default"], emptied, depth + 1)
        if name not in self._values:
            emptied.append(written)
            return "0" if parsed["measured"] else ""
        if case := parsed["case"]:
            changed = _CASES[case[0] * 2](value)
            return changed if len(case) == 2 else changed[:1] + value[1:]
        if parsed["start"] and f"{parsed['start']}{parsed['length'] or ''}".isdecimal():
            return value[int(parsed["start"]) :][: int(parsed["length"] or len(value))]
        if parsed["start"] or "${" in (parsed["other"] or ""):
            return written
        if parsed["other"]:
            return _edited(value, parsed["other"])
        return str(len(value)) if parsed["measured"] else value


def _edited(value: str, operation: str) -> str:
    """After `/old/new` or `#prefix` and their kin. Only the patterns for trimming are globs."""
    if operation[0] != "/":
        pattern, is_longest = operation.lstrip(operation[0]), operation[1:2] == operation[0]
        sizes = range(len(value), 0, -1) if is_longest else range(1, len(value) + 1)
        for size in sizes:
            is_prefix = operation[0] == "#"
            part = value[:size] if is_prefix else value[-size:]
            if part.count("/") == pattern.count("/") and fnmatchcase(part, pattern):
                return value[size:] if is_prefix else value[:-size]
        return value
    mode = operation[1] if operation[1] in "/#%" else ""
    old, new = [
        part.replace("\\/", "/")
        for part in [*re.split(r"(?<!\\)/", operation[1 + len(mode) :], maxsplit=1), ""][:2]
    ]
    if mode == "#":
        return new + value.removeprefix(old) if value.startswith(old) else value
    if mode == "%":
        return value.removesuffix(old) + new if value.endswith(old) else value
    return value.replace(old, new, -1 if mode else 1)


def _end_of(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += -1 if brace[0] == "}" else 1
        if depth == 0:
            return brace.end()
    raise _Malformed(text[start:].split()[0])
