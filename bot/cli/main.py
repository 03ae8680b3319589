"""The entry point."""

import atexit
import gc
from importlib import import_module

import click

from bot import __version__

_MODULES = {
    "review": "review",
    "plan": "plan",
    "fix": "fix",
    "replay": "replay",
    "targets": "targets",
    "rules": "rules",
    "explain": "rules",
    "tools": "tools",
    "serve": "serve",
    "doctor": "doctor",
}
"""Each command's module in this package, in the order of the help."""


class _LazyGroup(click.Group):
    """Start-up is most of a small review, so no command pays for another's imports."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        # Imports and parsing make many objects and little garbage, and the end needs no sweep.
        gc.set_threshold(50_000, 10, 100)
        atexit.register(gc.freeze)
        module = import_module(f"{__package__}.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(
    cls=_LazyGroup,
    # Click takes the names from these, to suggest one for a mistyped command.
    commands=[click.Command(name) for name in _MODULES],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="wedgewatch", message="%(prog)s %(version)s")
def main() -> None:
    """Review infrastructure changes for what passes CI and then wedges."""
