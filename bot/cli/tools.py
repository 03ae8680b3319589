"""`wedgewatch tools`."""

import click

from bot.cli.errors import CannotRun
from bot.tools import programs


@click.group()
def tools() -> None:
    """Manage helm and kustomize."""


@tools.command()
def install() -> None:
    """Install pinned builds of helm and kustomize from conda-forge.

    Those on the PATH come first, so nothing is installed if both are there.
    """
    if not all(map(programs.find, programs.PINNED)):
        try:
            programs.install(programs.PINNED.values())
        except programs.InstallError as error:
            raise CannotRun(error) from None
    for name in programs.PINNED:
        click.echo(f"{name}: {programs.find(name)}")
