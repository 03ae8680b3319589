"""How a command says that it could not do its work."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from bot.git.repository import GitError
from bot.model.secrets import redact
from bot.model.wording import printable
from bot.output.redaction import RedactingFormatter, describe_crash
from bot.review.packs import PackError


class CannotRun(click.ClickException):
    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(printable(redact(str(cause))))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {printable(redact(warning))}", err=True)


@contextmanager
def reviewing(*expected: type[Exception]) -> Iterator[None]:
    """Turns whatever stops a review into exit code 2."""
    RedactingFormatter.install(logging.WARNING)
    explained: tuple[type[Exception], ...] = (GitError, PackError, OSError, *expected)
    try:
        yield
    except explained as error:
        raise CannotRun(error) from None
    except Exception as error:
        # Left alone, Python would exit with 1, which means a verdict.
        click.echo(describe_crash(error), err=True)
        raise CannotRun("the review crashed, which is a bug in wedgewatch") from None
