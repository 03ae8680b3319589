"""`wedgewatch replay`."""

import os
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from bot.cli.environment import render_options
from bot.cli.errors import CannotRun, reviewing
from bot.cli.options import format_option, offline_option
from bot.git.repository import Repository
from bot.model.replay import Replay
from bot.output.replay import print_replay, replay_json
from bot.review.replay import replay as review_history

_PAGE = "wedgewatch-replay.html"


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
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    is_flag=False,
    flag_value=_PAGE,
    metavar="[FILE]",
    help=f"Also write a report for a browser.  [default: {_PAGE}]",
)
@offline_option
def replay(
    count: int, branch: str | None, output_format: str, page: Path | None, is_offline: bool
) -> None:
    """Show what reviews of the last merged changes would have said.

    Run it before you make the check required. The exit code is 0 whatever it finds, and 2 if it
    could not review.
    """
    if page and not (page.parent.is_dir() and os.access(page.parent, os.W_OK)):
        raise CannotRun(f"cannot write {page}: its folder is missing or read-only")
    if page == Path(_PAGE) and page.is_symlink():
        raise CannotRun(f"{page} is a symbolic link: name another file")
    options = render_options(is_offline)
    console = Console(stderr=True)
    with (
        reviewing(),
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        repository = Repository.containing(Path.cwd())
        tip = repository.commit(branch or repository.default_branch())
        task = progress.add_task("Reviewing", total=count)
        result = review_history(repository, tip, count, options, lambda: progress.advance(task))
    if output_format == "json":
        click.echo(replay_json(result))
    else:
        print_replay(result)
    if page:
        with reviewing():
            _write_page(page, repository, result)
        click.echo(f"Wrote {page}", err=True)
    raise SystemExit(2 if result.failures else 0)


def _write_page(page: Path, repository: Repository, result: Replay) -> None:
    from bot.output.replay_page import render_page
    from bot.review.excerpts import excerpts_of

    excerpts = {past.commit: excerpts_of(repository, past.report) for past in result.changes}
    title = repository.folder.resolve().name
    page.write_text(render_page(result, title, excerpts), encoding="utf-8")
