"""`wedgewatch targets`."""

from pathlib import Path

import click
from rich.console import Console

from bot.cli.environment import render_options
from bot.cli.errors import reviewing, warn
from bot.cli.options import format_option, offline_option
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.output.inventory import inventory_json, print_inventory
from bot.review.inventory import take_inventory


@click.command()
@click.option("--head", metavar="REV", help="The commit to look at.  [default: the working tree]")
@click.option("--all", "lists_all", is_flag=True, help="List each Target and every reason.")
@format_option("json")
@offline_option
def targets(head: str | None, lists_all: bool, output_format: str, is_offline: bool) -> None:
    """List what is deployed, how, and what cannot be checked.

    It renders every Target in the repository. The exit code is 0 whatever it finds, and 2 if it
    could not look.
    """
    options = render_options(is_offline)
    with reviewing(), Console(stderr=True).status("Rendering every Target"):
        repository = Repository.containing(Path.cwd())
        snapshot = (
            Snapshot.of_commit(repository, repository.commit(head))
            if head
            else Snapshot.of_working_tree(repository)
        )
        inventory = take_inventory(snapshot, options)
    warn(inventory.warnings)
    if output_format == "json":
        click.echo(inventory_json(inventory))
    else:
        print_inventory(inventory, lists_all)
