"""What the pages' templates share."""

from functools import cache

import jinja2
from markupsafe import Markup

from bot import __version__
from bot.model import Severity
from bot.model.text import BOM, Edit
from bot.model.wording import CODE_SPAN, printable, split_lines
from bot.output import phrases
from bot.output.plan_phrases import plan_headline


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {"prose": _prose, "counted": phrases.counted, "patch": _patch}
    environment.globals |= {
        "phrases": phrases,
        "severities": list(Severity),
        "plan_headline": plan_headline,
        "zip": zip,
        "version": __version__,
    }
    return environment


def _patch(edit: Edit) -> list[tuple[str, str]]:
    """Each line with its sign."""
    old, new = (split_lines(text.removeprefix(BOM)) for text in (edit.old_text, edit.text))
    return [(it[0], it[1:]) for it in phrases.changed_lines(old, new)]


def _visible(value: object) -> object:
    """A character that reorders or hides text is spelled out, wherever it comes from."""
    return printable(value.expandtabs(4)) if type(value) is str else value


def _prose(text: str) -> Markup:
    """Code spans are the only markup."""
    parts = CODE_SPAN.split(printable(" ".join(text.splitlines())))
    spans = (Markup("<code>{}</code>").format(it.strip()) for it in parts[2::3])
    return Markup().join(it for pair in zip(parts[::3], [*spans, ""], strict=True) for it in pair)
