"""`wedgewatch review`."""

from dataclasses import replace
from pathlib import Path

import click

from bot.cli.environment import render_options
from bot.cli.errors import reviewing, warn
from bot.cli.options import base_option, format_option, head_option, offline_option
from bot.cli.revisions import commits_of, staged_commits
from bot.git.repository import Repository
from bot.model.report import Conclusion, Report
from bot.review import pipeline
from bot.review.pipeline import Diffs


@click.command()
@base_option
@head_option
@click.option("--staged", is_flag=True, help="Review what the next commit would hold.")
@format_option("json", "markdown", "sarif", "github")
@offline_option
def review(
    base: str | None, head: str | None, staged: bool, output_format: str, is_offline: bool
) -> None:
    """Review a change in this git checkout.

    It compares head with the merge base, as a pull request does. The exit code is 0 if the gate
    passes, 1 if it fails, and 2 if there could be no review.
    """
    if staged and head:
        raise click.UsageError("--staged and --head each say what to review. Give one of them.")
    options = render_options(is_offline)
    diffs = Diffs.READERS if output_format in ("markdown", "github") else Diffs.NOBODY
    with reviewing():
        repository = Repository.containing(Path.cwd())
        commits = staged_commits(repository, base) if staged else commits_of(repository, base, head)
        report = pipeline.review(repository, commits, options, diffs)
    if staged:
        # Its id is a tree's, where a program would expect a commit's.
        report = replace(report, head=None)
    if output_format == "github":
        with reviewing():
            _print_for_actions(report)
    else:
        _print(report, output_format)
    raise SystemExit(int(report.conclusion is Conclusion.FAILURE))


def _print(report: Report, output_format: str) -> None:
    warn(report.warnings)
    if output_format == "json":
        from bot.output.as_json import render_json

        click.echo(render_json(report))
    elif output_format == "markdown":
        from bot.output.markdown import render_markdown

        click.echo(render_markdown(report), nl=False)
    elif output_format == "sarif":
        from bot.output.sarif import render_sarif

        click.echo(render_sarif(report))
    else:
        from bot.output.terminal import print_report

        print_report(report)


def _print_for_actions(report: Report) -> None:
    from bot.output.actions import append_job_summary, render_annotations

    click.echo(render_annotations(report))
    append_job_summary(report)
