"""The fields that Argo CD or Flux is told to leave as they are."""

import re
from collections.abc import Iterator

from bot.model import Field
from bot.model.target import IgnoredField

_SELECTORS = ("group", "kind", "namespace", "name")
_JQ_STEP = re.compile(r'\.?\[(?:"(?P<quoted>[^"]*)"|(?P<index>\d*))\]\??|\."?(?P<key>[\w/-]+)"?\??')


def ignored_by_flux(rules: Field) -> Iterator[IgnoredField]:
    for rule in rules.children():
        selector = [rule["target"][key].text or ".*" for key in _SELECTORS]
        yield from (IgnoredField(_steps(pointer), *selector) for pointer in rule["paths"].texts)


def ignored_by_argo_cd(differences: Field) -> Iterator[IgnoredField]:
    for entry in differences.children():
        # It is matched against every group where it names none, so as never to block wrongly.
        globs = (entry[key].text or "*" for key in _SELECTORS)
        selector = [".*".join(map(re.escape, glob.split("*"))) for glob in globs]
        paths = [
            *map(_steps, entry["jsonPointers"].texts),
            *filter(None, map(_jq_steps, entry["jqPathExpressions"].texts)),
            # The one field of a manifest that another manager commonly takes over.
            *([("spec", "replicas")] if entry["managedFieldsManagers"].texts else []),
        ]
        yield from (IgnoredField(path, *selector) for path in paths)


def unread_expressions(differences: Field) -> list[str]:
    """The jq expressions that are more than a path."""
    written = (
        text for entry in differences.children() for text in entry["jqPathExpressions"].texts
    )
    return [text for text in written if not _jq_steps(text)]


def _steps(pointer: str) -> tuple[str, ...]:
    steps = pointer.split("/")[1:] or [pointer]
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)


def _jq_steps(expression: str) -> tuple[str, ...] | None:
    if _JQ_STEP.sub("", expression).strip():
        return None
    steps = _JQ_STEP.finditer(expression)
    return tuple(step["key"] or step["quoted"] or step["index"] or "*" for step in steps)
