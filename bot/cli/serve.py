"""`wedgewatch serve`."""

import click

from bot.cli.errors import CannotRun
from bot.review.packs import PackError, load_rules


@click.command()
def serve() -> None:
    """Run the GitHub App.

    The first time, it prints a link to a page that registers the App and stores its credentials.

    \b
    For an App that exists already, set these environment variables:
      WEDGEWATCH_APP_ID
      WEDGEWATCH_PRIVATE_KEY or WEDGEWATCH_PRIVATE_KEY_FILE
      WEDGEWATCH_WEBHOOK_SECRET
    """
    # Before set-up, so that the port is closed for only a moment after it.
    from bot.server.app import run
    from bot.server.config import ConfigError, load_config
    from bot.server.setup.stored import load_settings

    try:
        settings = load_settings()
        load_rules()
        if not settings.names_an_app:
            from bot.server.setup.server import run_setup

            if not run_setup(settings, say=click.echo):
                return
            load_settings()
        config = load_config()
        run(config)
    except (ConfigError, PackError, OSError) as error:
        raise CannotRun(error) from None
