"""What the commands that review take from the environment."""

import os
from pathlib import Path

from bot.tools.options import HOSTS_VARIABLE, RenderOptions, default_data_folder, split_hosts


def render_options() -> RenderOptions:
    data = Path(os.environ.get("WEDGEWATCH_DATA_DIR") or default_data_folder())
    return RenderOptions(split_hosts(os.environ.get(HOSTS_VARIABLE, "")), data / "cache" / "local")
