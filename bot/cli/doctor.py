"""`wedgewatch doctor`."""

import click

from bot.model.secrets import redact
from bot.model.wording import printable

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_STATUS_WIDTH, _SUBJECT_WIDTH = 9, 14


@click.command()
def doctor() -> None:
    """Check the server's set-up, and say how to mend it.

    It checks the credentials, permissions, installations and webhook on GitHub, a git fetch, and
    the database, tools and sandbox on this machine. Run it as the server's user, with the server's
    environment.

    It changes nothing, and exits with 1 if a check fails.
    """
    from bot.server.doctor.checkup import checkup
    from bot.server.doctor.diagnosis import Status

    statuses = set()
    for it in checkup():
        statuses.add(it.status)
        status = click.style(it.status.ljust(_STATUS_WIDTH), fg=_COLOURS[it.status], bold=True)
        click.echo(status + it.subject.ljust(_SUBJECT_WIDTH) + printable(redact(it.text)))
        if it.remedy:
            click.echo(" " * (_STATUS_WIDTH + _SUBJECT_WIDTH) + printable(it.remedy))
    if Status.FAILED in statuses:
        raise click.exceptions.Exit(1)
