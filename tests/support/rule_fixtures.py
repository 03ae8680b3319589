"""The example pull requests in fixtures/rules. docs/writing-a-rule.md describes the format."""

from dataclasses import dataclass
from pathlib import Path

import yaml

FOLDER = Path(__file__).parents[2] / "fixtures" / "rules"


@dataclass(frozen=True)
class Case:
    rule: str
    name: str
    base: dict
    head: dict
    history: list
    expect: list
    unchecked: list
    notices_after_fix: list


def load_cases():
    for path in sorted(FOLDER.glob("*.yaml")):
        fixture = yaml.safe_load(path.read_text())
        for case in fixture["cases"]:
            base = _edited(case.get("base", {}), case.get("edit-base", {}))
            base = fixture.get("in-every-base", {}) | base
            edits = case.get("edit", {})
            head = _edited(
                {it: base[it] for it in edits if it in base} | case.get("head", {}), edits
            )
            history, unchecked = case.get("history", []), case.get("unchecked", [])
            expect, notices = case["expect"], case.get("notices-after-fix", [])
            yield Case(path.stem, case["name"], base, head, history, expect, unchecked, notices)


def _edited(files, edits):
    files = dict(files)
    for path, replacements in edits.items():
        for old, new in replacements.items():
            assert old in files[path], f"{path} does not hold {old!r}"
            files[path] = files[path].replace(old, new)
    return files
