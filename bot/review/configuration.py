"""Reads a repository's settings, and says what is wrong with them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import msgspec
import msgspec.inspect as types

from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import path_matcher
from bot.git.repository import Blob
from bot.git.snapshot import Snapshot
from bot.languages.yaml.documents import load_mapping
from bot.languages.yaml.scalars import as_text, as_yaml_1_2
from bot.languages.yaml.source import YamlSource
from bot.model import Settings, code, code_list
from bot.model.paths import Address, format_path
from bot.model.settings import SETTINGS_PATH
from bot.model.text import Span, TextFile
from bot.model.values import dig
from bot.team_rules import team_mistakes

_Mistakes = Iterator[tuple[Address, str]]

_FORMS = {
    "id": "lower-case words joined by `-`",
    "rename": "the name of an input",
    **dict.fromkeys(("kind", "kinds"), "a kind such as `Deployment` or `Topic.kafka.example.com`"),
    **dict.fromkeys(("fieldPath", "paths"), "a path such as `spec.nodes[*].zone`"),
}


@dataclass(frozen=True)
class Mistake:
    message: str
    at: Span

    @property
    def warning(self) -> str:
        """For a file that was broken before the change."""
        line = self.at.line
        return f"{SETTINGS_PATH} is broken on line {line}, so the defaults apply. {self.message}"


def read_settings(
    snapshot: Snapshot, rule_ids: Collection[str] | None
) -> tuple[Settings, list[Mistake]]:
    """The settings, which are the defaults where the file is missing or has any mistake.

    Without `rule_ids`, any id will do.
    """
    if SETTINGS_PATH not in snapshot.blob_ids:
        return Settings(), []
    ((_, blob),) = snapshot.read([SETTINGS_PATH])
    return parse_settings(blob, rule_ids)


def parse_settings(blob: Blob, rule_ids: Collection[str] | None) -> tuple[Settings, list[Mistake]]:
    try:
        document = load_mapping(decode(SETTINGS_PATH, blob), as_text)
    except Unreadable as error:
        at = error.at or TextFile(SETTINGS_PATH, "").at(0)
        return Settings(), [Mistake(f"The file cannot be read: {error.reason}.", at)]
    data = {key: value for key, value in document.data.items() if value is not None}
    if "perpetual-diffs" in data:
        # Its tests are the only place where `3` is a number.
        typed = load_mapping(document.span.file, as_yaml_1_2)
        data["perpetual-diffs"] = typed.data["perpetual-diffs"]
    named = data["rules"] if isinstance(data.get("rules"), dict) else ()
    known_ids = [*(named if rule_ids is None else rule_ids), *_team_rule_ids(data)]
    mistakes = list(_unknown_names(data, types.type_info(Settings), (), known_ids))
    if not mistakes:
        try:
            settings = msgspec.convert(data, Settings)
        except msgspec.ValidationError as error:
            mistakes = [_wrong_value(error)]
        else:
            mistakes = [*_bad_patterns(settings), *team_mistakes(settings, rule_ids or ())]
            if not mistakes:
                return settings, []
    source = YamlSource(document)
    return Settings(), [Mistake(text, source.locate(address)) for address, text in mistakes]


def settings_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Settings),
    }


def _team_rule_ids(data: dict[str, Any]) -> list[str]:
    listed = data.get("team-rules")
    ids = (dig(entry, ["id"]) for entry in (listed if isinstance(listed, list) else ()))
    return [rule_id for rule_id in ids if isinstance(rule_id, str)]


def _unknown_names(
    value: Any, type_: types.Type, address: Address, rule_ids: Collection[str]
) -> _Mistakes:
    """msgspec would stop at the first of these, and would not name the nearest known one."""
    type_ = _meant_type(type_, value)
    if isinstance(type_, types.VarTupleType) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_names(item, type_.item_type, (*address, index), rule_ids)
    elif isinstance(type_, types.StructType | types.DictType) and isinstance(value, dict):
        if isinstance(type_, types.StructType):
            noun, known = "key", {field.encode_name: field.type for field in type_.fields}
        else:
            keys = rule_ids if address == ("rules",) else value
            noun, known = "rule", dict.fromkeys(keys, type_.value_type)
        for key, item in value.items():
            if key in known:
                yield from _unknown_names(item, known[key], (*address, key), rule_ids)
            else:
                nearest = code(get_close_matches(key[:100], known, n=1, cutoff=0)[0])
                yield (*address, key), f"Unknown {noun} {code(key)}. The nearest is {nearest}."
    elif isinstance(type_, types.LiteralType | types.EnumType) and value is not None:
        choices = list(type_.values if isinstance(type_, types.LiteralType) else type_.cls)
        if value not in choices:
            name = code(format_path(address))
            yield address, f"{name} is {code(value)}. Its values are {code_list(choices)}."


def _meant_type(type_: types.Type, value: Any) -> types.Type:
    """Of a union, the section for a map, and else the first member."""
    if isinstance(type_, types.Metadata):
        return _meant_type(type_.type, value)
    if not isinstance(type_, types.UnionType):
        return type_
    members = [_meant_type(member, value) for member in type_.types]
    sections = (member for member in members if isinstance(member, types.StructType))
    return next(sections, members[0]) if isinstance(value, dict) else members[0]


def _wrong_value(error: msgspec.ValidationError) -> tuple[Address, str]:
    problem, _, path = str(error).partition(" - at `$")
    steps = re.findall(r"\.([\w-]+)|\[(\d+)\]", path)
    address = tuple(key or int(index) for key, index in steps)
    if "matching regex" in problem:
        key = [step for step in address if isinstance(step, str)][-1]
        problem = f"Expected {_FORMS.get(key, 'a version such as `1.34` or `1.34.2`')}"
    return address, f"{code(format_path(address))} has a wrong value. {problem}."


def _bad_patterns(settings: Settings) -> _Mistakes:
    lists: dict[Address, tuple[str, ...]] = {("skip",): settings.skip}
    for index, step in enumerate(settings.rollout_steps):
        lists["rollout-steps", index, "paths"] = step.paths
    for index, accepted in enumerate(settings.accept_unchecked):
        lists["accept-unchecked", index, "paths"] = accepted.paths
    for address, patterns in lists.items():
        for index, pattern in enumerate(patterns):
            try:
                path_matcher([pattern])
            except (ValueError, re.error):
                yield (*address, index), f"{code(pattern)} is not a gitignore pattern."
