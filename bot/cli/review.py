"""`wedgewatch review`."""

from pathlib import Path

import click

from bot.cli.environment import render_options
from bot.cli.errors import reviewing
from bot.git.repository import Repository
from bot.model.report import Conclusion, Report
from bot.review import pipeline


@click.command()
@click.option(
    "--base", metavar="REV", help="The branch to merge into.  [default: the default branch]"
)
@click.option("--head", metavar="REV", help="The change to review.  [default: the working tree]")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "markdown"]),
    default="text",
    show_default=True,
)
def review(base: str | None, head: str | None, output_format: str) -> None:
    """Review a change in this git checkout.

    It compares head with the merge base, as a pull request does. The exit code is 0 if the gate
    passes, 1 if it fails, and 2 if there could be no review.
    """
    with reviewing():
        report = _review(base, head)
    for warning in report.warnings:
        click.echo(f"Warning: {warning}", err=True)
    _print(report, output_format)
    raise SystemExit(int(report.conclusion is Conclusion.FAILURE))


def _review(base: str | None, head: str | None) -> Report:
    repository = Repository.containing(Path.cwd())
    base_tip = repository.commit(base or repository.default_branch())
    head_commit = repository.commit(head or "HEAD")
    merge_base = repository.merge_base(base_tip, head_commit)
    commits = pipeline.Commits(merge_base, head_commit if head else None, base_tip, base_tip)
    return pipeline.review(repository, commits, render_options())


def _print(report: Report, output_format: str) -> None:
    if output_format == "json":
        from bot.output.as_json import render_json

        click.echo(render_json(report))
    elif output_format == "markdown":
        from bot.output.markdown import render_markdown

        click.echo(render_markdown(report), nl=False)
    else:
        from bot.output.terminal import print_report

        print_report(report)
