"""The everyday mistakes in a manifest, one at a time."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from bot.model import walk
from bot.model.values import dig
from scripts.conformance.discovery import Json
from scripts.conformance.mutations import REMOVED, Mutant, Path, described, with_value

_Slip = Callable[[Json, Path, random.Random], Json | None]

# Without these there is no object to send, or no place to send it to.
_LEFT_ALONE = [
    ("metadata",),
    ("metadata", "namespace"),
    ("metadata", "name"),
    ("apiVersion",),
    ("kind",),
]
_MAX_TRIES = 40


def _misspelt(word: str, chance: random.Random) -> str:
    at = chance.randrange(len(word))
    spellings = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
        word.removesuffix("s") if word.endswith("s") else f"{word}s",
        word.lower(),
    ]
    return chance.choice([spelling for spelling in spellings if spelling not in (word, "")])


def _misspell(obj: Json, path: Path, chance: random.Random) -> Json | None:
    if not (isinstance(key := path[-1], str) and key):
        return None
    holder = dig(obj, path[:-1])
    renamed = {_misspelt(key, chance) if name == key else name: holder[name] for name in holder}
    slipped: Json = with_value(obj, path[:-1], renamed) if path[:-1] else renamed
    return slipped


def _outdent(obj: Json, path: Path, _: random.Random) -> Json | None:
    outer = path[:-3] if isinstance(dig(obj, path[:-2]), list) else path[:-2]
    if len(path) < 2 or not isinstance(path[-1], str) or not isinstance(dig(obj, outer), dict):
        return None
    if path[-1] in dig(obj, outer):
        return None
    slipped: Json = with_value(with_value(obj, path, REMOVED), (*outer, path[-1]), dig(obj, path))
    return slipped


def _replacing(others: Callable[[Any], list[Any]]) -> _Slip:
    def slip(obj: Json, path: Path, chance: random.Random) -> Json | None:
        values = others(dig(obj, path))
        return with_value(obj, path, chance.choice(values)) if values else None

    return slip


def _retyped(value: Any) -> list[Any]:
    if isinstance(value, list | dict):
        return value[:1] if isinstance(value, list) else [[value]]
    if isinstance(value, str):
        return [int(value)] if value.isdecimal() else [[value], True, 1]
    return [str(value).lower(), *([value + 0.5] if type(value) is int else [])]


def _changed(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [0, -1, value + 1, value * 1000 + 70_000]
    if not isinstance(value, str):
        return []
    cases = [value.upper(), value.lower(), value.capitalize(), value.replace("-", "_")]
    return [*cases, "", f"{value}B", f"{value} ", f"{value}-", value[1:], value * 8, f"9{value}"]


_SLIPS: dict[str, _Slip] = {
    "misspell": _misspell,
    "outdent": _outdent,
    "drop": _replacing(lambda _: [REMOVED]),
    "retype": _replacing(_retyped),
    "change": _replacing(_changed),
    "repeat": _replacing(
        lambda value: [[*value, value[-1]]] if isinstance(value, list) and value else []
    ),
}


def slips(obj: Json, chance: random.Random) -> Iterator[Mutant]:
    """One of each sort, where the object has a place for it."""
    paths = [
        path
        for path, value in walk(obj)
        if path and value is not None and path not in _LEFT_ALONE and path[0] != "status"
    ]
    # Every chart writes the same labels, and they would be most of the places.
    weights = [0.1 if {"labels", "annotations"} & set(path[-2:]) else 1.0 for path in paths]
    for name, slip in _SLIPS.items() if paths else ():
        for path in chance.choices(paths, weights, k=_MAX_TRIES):
            if (slipped := slip(obj, path, chance)) and slipped != obj:
                yield Mutant(f"{name} {described(path, dig(slipped, path))}", slipped)
                break
