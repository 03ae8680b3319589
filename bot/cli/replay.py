"""`wedgewatch replay`."""

from pathlib import Path

import click

from bot.cli.environment import render_options
from bot.cli.errors import reviewing
from bot.git.repository import Repository


@click.command()
@click.option(
    "--last",
    "count",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    metavar="N",
    help="How many infrastructure changes to review.",
)
@click.option(
    "--branch", metavar="REV", help="Where they were merged.  [default: the default branch]"
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
)
def replay(count: int, branch: str | None, output_format: str) -> None:
    """Show what reviews of the last merged changes would have said.

    Run it before you make the check required. The exit code is 0 whatever it finds, and 2 if it
    could not review.
    """
    from rich.console import Console
    from rich.progress import Progress

    from bot.output.replay import print_replay, replay_json
    from bot.review.replay import replay as review_history

    console = Console(stderr=True)
    with (
        reviewing(),
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        repository = Repository.containing(Path.cwd())
        tip = repository.commit(branch or repository.default_branch())
        task = progress.add_task("Reviewing", total=count)
        result = review_history(
            repository, tip, count, render_options(), lambda: progress.advance(task)
        )
    if output_format == "json":
        click.echo(replay_json(result))
    else:
        print_replay(result)
    raise SystemExit(2 if result.failures else 0)
