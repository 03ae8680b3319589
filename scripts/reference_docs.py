"""Writes the pages that come from the code: the rule reference and the settings' JSON Schema."""

import json
from pathlib import Path

from bot.review.configuration import settings_schema
from bot.review.packs import load_rules

DOCS = Path(__file__).parents[1] / "docs"


def generated_files() -> dict[Path, str]:
    return {
        DOCS / "rules.md": _rule_reference(),
        DOCS / "settings.schema.json": json.dumps(settings_schema(), indent=2) + "\n",
    }


def _rule_reference() -> str:
    rules = load_rules().values()
    rows = (
        f"| [{it.id}](#{it.id}) | {it.severity} | {it.effect} | {it.manual.summary} |\n"
        for it in rules
    )
    pages = (f"\n## {it.id}\n\n{it.manual.summary}\n\n{it.manual.text}\n" for it in rules)
    return (
        "# Rules\n\n<!-- Written by `make docs` from the rules' modules. -->\n\n"
        "The severity is a rule's usual one. `wedgewatch explain RULE` shows the same pages.\n\n"
        "| Rule | Severity | Effect | What it finds |\n| --- | --- | --- | --- |\n"
        f"{''.join(rows)}{''.join(pages)}"
    )


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
