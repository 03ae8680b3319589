"""`wedgewatch rules` and `wedgewatch explain`."""

from difflib import get_close_matches
from pathlib import Path

import click

from bot.cli.errors import CannotRun
from bot.git.repository import GitError, Repository
from bot.git.snapshot import Snapshot
from bot.model import Rule
from bot.review.configuration import read_settings
from bot.review.packs import PackError, load_rules
from bot.team_rules import team_rules


@click.command()
def rules() -> None:
    """List the rules."""
    installed = _installed()
    width = max(map(len, installed))
    for rule in installed.values():
        name = click.style(rule.id.ljust(width), bold=True)
        click.echo(f"{name}  {rule.severity:<7}  {rule.manual.summary}")


@click.command()
@click.argument("rule")
def explain(rule: str) -> None:
    """Show a rule's manual page."""
    from rich.console import Console
    from rich.markdown import Markdown

    installed = _installed()
    if rule not in installed:
        nearest = get_close_matches(rule, installed, n=1, cutoff=0)[0]
        raise CannotRun(f"there is no rule {rule!r}. The nearest is {nearest!r}.")
    manual, console = installed[rule].manual, Console()
    page = f"**{manual.rule}**: {manual.summary}\n\n{manual.text}"
    if console.is_terminal:
        console.print(Markdown(page, hyperlinks=False), width=100)
    else:
        click.echo(page)


def _installed() -> dict[str, Rule]:
    """With the team's own, in a checkout whose settings have some."""
    try:
        packs = load_rules()
        working_tree = Snapshot.of_working_tree(Repository.containing(Path.cwd()))
    except PackError as error:
        raise CannotRun(error) from None
    except GitError:
        return packs
    with team_rules(read_settings(working_tree, packs)[0]) as own:
        return packs | own
