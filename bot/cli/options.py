"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

base_option = click.option(
    "--base", metavar="REV", help="The branch to merge into.  [default: the default branch]"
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
