"""`wedgewatch review`."""

import logging
from pathlib import Path

import click

from bot.cli.errors import CannotRun
from bot.git.repository import GitError, Repository
from bot.model.report import Conclusion, Report
from bot.output.redaction import RedactingFormatter, describe_crash
from bot.review import pipeline
from bot.review.packs import PackError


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
    RedactingFormatter.install(logging.WARNING)
    try:
        report = _review(base, head)
    except (GitError, PackError, OSError) as error:
        raise CannotRun(error) from None
    except Exception as error:
        # Left alone, Python would exit with 1, which means a verdict.
        click.echo(describe_crash(error), err=True)
        raise CannotRun("the review crashed, which is a bug in wedgewatch") from None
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
    return pipeline.review(repository, commits)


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
