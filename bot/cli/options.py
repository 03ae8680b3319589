"""The options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from bot.cli.errors import CannotRun

F = TypeVar("F", bound=Callable[..., Any])

base_option = click.option(
    "--base", metavar="REV", help="The branch to merge into.  [default: the default branch]"
)
head_option = click.option(
    "--head", metavar="REV", help="The change to review.  [default: the working tree]"
)
offline_option = click.option(
    "--offline",
    "is_offline",
    is_flag=True,
    envvar="WEDGEWATCH_OFFLINE",
    help="Open no connection. Sources that are not in the cache are unchecked.",
)


def format_option(*others: str) -> Callable[[F], F]:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", *others]),
        default="text",
        show_default=True,
    )


def page_option(default: str) -> Callable[[F], F]:
    def check(_context: object, _option: object, page: Path | None) -> Path | None:
        """Before the review, which may take long."""
        if page and not (page.parent.is_dir() and os.access(page.parent, os.W_OK)):
            raise CannotRun(f"cannot write {page}: its folder is missing or read-only")
        if page == Path(default) and Path(default).is_symlink():
            raise CannotRun(f"{page} is a symbolic link: name another file")
        return page

    return click.option(
        "--html",
        "page",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        is_flag=False,
        flag_value=default,
        callback=check,
        metavar="[FILE]",
        help=f"Also write a page for a browser.  [default: {default}]",
    )
