"""How a command says that it could not do its work."""

import click

from bot.model.wording import printable


class CannotRun(click.ClickException):
    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(printable(str(cause)))
