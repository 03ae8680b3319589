"""What an expression stands for, in terms of the chart's values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

ValuePath = tuple[str, ...]

EACH = "*"
"""A step to any item of a list or entry of a map."""
CLUSTER = "$cluster"
"""The first step of what is no value, and that a flag of helm sets: an API, or `upgrade`."""

_BUILT_IN = {"Release", "Chart", "Files", "Capabilities", "Template", "Subcharts"}
_COPIES = {"deepCopy", "mustDeepCopy", "required", "uniq", "mustUniq", "sortAlpha", "compact"}
_MERGES = {"merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite", "coalesce"}
_DECODERS = {"fromYaml", "fromYamlArray", "fromJson", "fromJsonArray"}
_PASS_TEXT_ON = {"include", "indent", "nindent", "trim", "toYaml", "toJson"}


class Term:
    pass


@dataclass(frozen=True)
class Value(Term):
    path: ValuePath


@dataclass(frozen=True, eq=False)
class Constant(Term):
    value: Any


@dataclass(frozen=True)
class Top(Term):
    """What a template file gets as its dot. A subchart's values lie under `above`."""

    above: ValuePath = ()
    added: dict[str, Term] = field(default_factory=dict, compare=False)
    """What templates have put there with `set`."""


@dataclass(frozen=True, eq=False)
class Entries(Term):
    """A `dict`."""

    entries: dict[str, Term]


@dataclass(frozen=True, eq=False)
class Applied(Term):
    function: str
    arguments: tuple[Term, ...] = ()


OPAQUE = Applied("opaque")
NOTHING = Constant(None)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    return Applied("ternary", (then, otherwise, condition))


def member(term: Term, name: str) -> Term:
    match term:
        case Top(above, added):
            built_in = Applied(f".{name}") if name in _BUILT_IN else added.get(name, NOTHING)
            return Value(above) if name == "Values" else built_in
        case Value(path):
            return Value((*path, name))
        case Entries(entries):
            return (
                next(iter(entries.values()), OPAQUE) if name == EACH else entries.get(name, NOTHING)
            )
        case Applied(".Release") if name in ("IsUpgrade", "IsInstall"):
            upgrade = Value((CLUSTER, "upgrade"))
            return upgrade if name == "IsUpgrade" else Applied("not", (upgrade,))
        case Applied("ternary", (then, otherwise, condition)):
            return choice(condition, member(then, name), member(otherwise, name))
        case Applied("omit" | "pick" | "without", (whole, *_)):
            return member(whole, name)
        case Applied("append" | "prepend" | "list", (*_, last)) if name == EACH:
            return last
        case Applied(function, parts) if function in _MERGES or function in ("default", "concat"):
            ordered = parts[::-1] if function == "default" or "Overwrite" in function else parts
            found = [member(part, name) for part in ordered]
            return _first_of(
                [part for part in found if not isinstance(part, Constant) or part.value]
            )
        case Applied(function) if function.startswith("."):
            return Applied(f"{function}.{name}")
    return NOTHING if isinstance(term, Constant) else Applied("field", (term,))


def _first_of(terms: list[Term]) -> Term:
    known = [term for term in terms if term is not OPAQUE]
    return Applied("coalesce", tuple(known)) if known[1:] else [*known, NOTHING][0]


def applied(function: str, arguments: list[Term]) -> Term:
    """It sees through the functions that only look something up or copy it."""
    match function, arguments:
        case _, [*_, whole] if function in _COPIES:
            return whole
        case "default", [fallback, Constant(None)]:
            return fallback
        case "index" | "get", [whole, *keys]:
            return _members(whole, keys)
        case "dig", [*keys, fallback, whole]:
            return Applied("default", (fallback, _members(whole, keys)))
        case "hasKey", [whole, key]:
            return Applied("present", (_members(whole, [key]),))
        case "first" | "last", [whole]:
            return _members(whole, [Constant(0 if function == "first" else -1)])
        case "dict", _:
            pairs = zip(arguments[::2], arguments[1::2], strict=False)
            return Entries({_step(key): value for key, value in pairs})
        case "set", [Entries(entries) as whole, key, value]:
            entries[_step(key)] = value
            return whole
        case ".Has", [Applied(".Capabilities.APIVersions"), Constant(str(api))]:
            return Value((CLUSTER, api))
        case _, [*parts] if function in _MERGES and any(isinstance(one, Top) for one in parts):
            return _widened_top(parts)
        case _, [encoded] if function in _DECODERS:
            return _decoded(encoded) or Applied(function, (encoded,))
    return Applied(function, tuple(arguments))


def _widened_top(parts: list[Term]) -> Entries:
    """As in `merge (dict "name" "web") $`."""
    top = next(one for one in parts if isinstance(one, Top))
    own = (pair for one in parts if isinstance(one, Entries) for pair in one.entries.items())
    return Entries({name: member(top, name) for name in ("Values", *_BUILT_IN)} | dict(own))


def _decoded(text: Term) -> Term | None:
    """A named template can return a map only as text."""
    if not (isinstance(text, Applied) and text.function in _PASS_TEXT_ON and text.arguments):
        return None
    return text.arguments[-1] if text.function.startswith("to") else _decoded(text.arguments[-1])


def _members(whole: Term, keys: list[Term]) -> Term:
    for key in keys:
        match whole, key:
            case Applied("list", items), Constant(int(index)) if -len(items) <= index < len(items):
                whole = items[index]
            case _:
                whole = member(whole, _step(key))
    return whole


def _step(key: Term) -> str:
    return key.value if isinstance(key, Constant) and isinstance(key.value, str) else EACH


def leaves(term: Term, deep: bool = False) -> Iterator[tuple[Term, tuple[str, ...]]]:
    """Its values and constants, each with the functions that it goes through, innermost first.

    Only with `deep` does it look into the named templates that it includes.
    """
    stack, seen = [(term, tuple[str, ...]())], set()
    while stack:
        term, functions = stack.pop()
        if isinstance(term, Value | Constant):
            yield term, functions
        elif id(term) in seen:
            continue
        elif isinstance(term, Entries):
            stack += ((entry, ("dict", *functions)) for entry in term.entries.values())
        elif isinstance(term, Applied) and (deep or term.function != "include"):
            names = [term.function] * len(term.arguments)
            names[2:] = ["test"] * len(names[2:]) if term.function == "ternary" else names[2:]
            parts = zip(term.arguments[::-1], names[::-1], strict=True)
            stack += ((part, (name, *functions)) for part, name in parts)
        seen.add(id(term))


def overlap(one: ValuePath, other: ValuePath) -> bool:
    """Whether one value holds the other."""
    return all(EACH in steps or steps[0] == steps[1] for steps in zip(one, other, strict=False))
