"""`wedgewatch replay`."""

from pathlib import Path

import click
from rich.console import Console

from bot.cli.environment import render_options
from bot.cli.errors import reviewing
from bot.cli.options import format_option, offline_option, page_option
from bot.git.repository import Repository
from bot.model.replay import PastChange, Replay
from bot.output.replay import print_change, print_totals, replay_json
from bot.output.terminal import open_console
from bot.review.replay import replay as review_history

_INTERRUPTED = 130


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
@format_option("json")
@page_option("wedgewatch-replay.html")
@offline_option
def replay(
    count: int, branch: str | None, output_format: str, page: Path | None, is_offline: bool
) -> None:
    """Show what reviews of the last merged changes would have said.

    Run it before you make the check required. The exit code is 0 whatever it finds, and 2 if it
    could not review.
    """
    options, console = render_options(is_offline), open_console()
    # Standard output holds the JSON alone.
    progress = Console(stderr=True) if output_format == "json" else console

    def tell(change: PastChange) -> None:
        if progress is console or progress.is_terminal:
            print_change(progress, change)

    with reviewing():
        repository = Repository.containing(Path.cwd())
        branch = branch or repository.default_branch()
        result = review_history(repository, branch, count, options, tell)
    if output_format == "json":
        click.echo(replay_json(result))
    else:
        print_totals(console, result)
    if page:
        with reviewing():
            _write_page(page, repository, result)
        click.echo(f"Wrote {page}", err=True)
    if result.is_interrupted:
        click.echo("Interrupted, so older changes are missing.", err=True)
        raise SystemExit(_INTERRUPTED)
    raise SystemExit(2 if result.failures else 0)


def _write_page(page: Path, repository: Repository, result: Replay) -> None:
    from bot.output.pages.replay import replay_page
    from bot.review.excerpts import excerpts_of

    excerpts = {past.commit: excerpts_of(repository, past.report) for past in result.changes}
    title = repository.folder.resolve().name
    page.write_text(replay_page(result, title, excerpts), encoding="utf-8")
