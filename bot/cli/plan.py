"""`wedgewatch plan`."""

from pathlib import Path

import click

from bot.cli.environment import render_options
from bot.cli.errors import reviewing, warn
from bot.cli.options import base_option, format_option, head_option, offline_option, page_option
from bot.cli.revisions import commits_of
from bot.git.repository import Repository
from bot.output.markdown import plan_document
from bot.output.plan_terminal import print_plan
from bot.review.pipeline import Diffs, review


@click.command()
@base_option
@head_option
@format_option("markdown")
@page_option("wedgewatch-plan.html")
@offline_option
def plan(
    base: str | None, head: str | None, output_format: str, page: Path | None, is_offline: bool
) -> None:
    """Show what a change creates, updates, replaces and deletes.

    The exit code is 0 whatever it shows, and 2 if there could be no review.
    """
    options = render_options(is_offline)
    # Markdown gets posted.
    audience = Diffs.READERS if output_format == "markdown" else Diffs.USER
    with reviewing():
        repository = Repository.containing(Path.cwd())
        report = review(repository, commits_of(repository, base, head), options, audience)
    warn(report.warnings)
    if output_format == "markdown":
        click.echo(plan_document(report), nl=False)
    else:
        print_plan(report)
    if page:
        from bot.output.pages.plan import plan_page

        with reviewing():
            page.write_text(plan_page(report, repository.folder.resolve().name), encoding="utf-8")
        click.echo(f"Wrote {page}", err=True)
