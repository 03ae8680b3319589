"""The entry point."""

import click

from bot import __version__
from bot.cli.doctor import doctor
from bot.cli.replay import replay
from bot.cli.review import review
from bot.cli.rules import explain, rules
from bot.cli.serve import serve
from bot.cli.tools import tools


@click.group(
    commands=[review, replay, serve, doctor, rules, explain, tools],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="wedgewatch", message="%(prog)s %(version)s")
def main() -> None:
    """Review infrastructure changes for what passes CI and then wedges."""
