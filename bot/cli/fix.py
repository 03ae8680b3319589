"""`wedgewatch fix`."""

import sys
from pathlib import Path

import click

from bot.cli.environment import render_options
from bot.cli.errors import reviewing, warn
from bot.cli.options import base_option, offline_option
from bot.cli.revisions import commits_of
from bot.git.repository import Repository
from bot.model.fixing import Fixes
from bot.model.report import Conclusion
from bot.model.wording import printable
from bot.output.fixes import diff_lines, print_fixes, refusals
from bot.review.fixing.files import CannotFix, write_files
from bot.review.fixing.rounds import work_out_fixes

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@base_option
@click.option("--diff", "is_preview", is_flag=True, help="Print a patch, and write nothing.")
@offline_option
def fix(base: str | None, is_preview: bool, is_offline: bool) -> None:
    """Apply the fixes and chart bumps to the working tree.

    It then shows what is left, and exits as `review` would. With --diff the exit code is 1 if there
    is anything to apply, and otherwise 0.
    """
    options = render_options(is_offline)
    with reviewing(CannotFix):
        repository = Repository.containing(Path.cwd())
        commits = commits_of(repository, base)
        fixes = work_out_fixes(repository, commits, options, is_shown=is_preview)
        if not is_preview:
            write_files(repository.folder, fixes.files)
    warn(fixes.report.warnings)
    if is_preview:
        _preview(fixes)
        is_more = any(finding.secret_fix for finding in fixes.report.findings)
        raise SystemExit(int(bool(fixes.files) or is_more))
    print_fixes(fixes)
    raise SystemExit(int(fixes.report.conclusion is Conclusion.FAILURE))


def _preview(fixes: Fixes) -> None:
    warn(refusals(fixes))
    lines = [line for file in fixes.files for line in diff_lines(file, fixes.report.secrets)]
    if sys.stdout.isatty():
        for line in "".join(lines).replace("\r\n", "\n").split("\n")[:-1]:
            click.secho(printable(line.expandtabs(4)), fg=_COLOURS.get(line[:1]))
    else:
        click.echo("".join(lines).encode(), nl=False)
