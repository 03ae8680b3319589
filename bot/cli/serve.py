"""`wedgewatch serve`."""

import click

from bot.cli.errors import CannotRun
from bot.review.packs import PackError, load_rules


@click.command()
def serve() -> None:
    """Run the GitHub App.

    \b
    It needs these environment variables:
      WEDGEWATCH_APP_ID
      WEDGEWATCH_PRIVATE_KEY or WEDGEWATCH_PRIVATE_KEY_FILE
      WEDGEWATCH_WEBHOOK_SECRET
    """
    from bot.server.config import ConfigError, load_config

    try:
        config = load_config()
        load_rules()
        from bot.server.app import run

        run(config)
    except (ConfigError, PackError, OSError) as error:
        raise CannotRun(error) from None
