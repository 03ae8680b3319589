"""How a command says that it could not do its work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

from bot.git.repository import GitError
from bot.model.wording import printable
from bot.output.redaction import RedactingFormatter, describe_crash
from bot.review.packs import PackError


class CannotRun(click.ClickException):
    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(printable(str(cause)))


@contextmanager
def reviewing() -> Iterator[None]:
    """Turns whatever stops a review into exit code 2."""
    RedactingFormatter.install(logging.WARNING)
    try:
        yield
    except (GitError, PackError, OSError) as error:
        raise CannotRun(error) from None
    except Exception as error:
        # Left alone, Python would exit with 1, which means a verdict.
        click.echo(describe_crash(error), err=True)
        raise CannotRun("the review crashed, which is a bug in wedgewatch") from None
