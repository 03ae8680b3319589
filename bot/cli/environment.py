"""What the commands that review take from the environment."""

import os
import sys
from pathlib import Path

from bot.cli.errors import CannotRun
from bot.tools.options import (
    HOSTS_VARIABLE,
    MIRRORS_VARIABLE,
    Logins,
    RenderOptions,
    allowed_hosts,
    default_data_folder,
    split_mirrors,
)


def render_options(is_offline: bool) -> RenderOptions:
    try:
        mirrors = split_mirrors(os.environ.get(MIRRORS_VARIABLE, ""))
    except ValueError as error:
        raise CannotRun(error) from None
    return RenderOptions(
        allowed_hosts(os.environ.get(HOSTS_VARIABLE, "")),
        _path("WEDGEWATCH_DATA_DIR", default_data_folder()) / "cache" / "local",
        is_offline=is_offline,
        mirrors=mirrors,
        logins=_logins(),
    )


def _logins() -> Logins:
    """Where helm and docker keep theirs."""
    configs = Path.home() / ("Library/Preferences" if sys.platform == "darwin" else ".config")
    helm = _path("HELM_CONFIG_HOME", _path("XDG_CONFIG_HOME", configs) / "helm")
    registries = (
        _path("HELM_REGISTRY_CONFIG", helm / "registry/config.json"),
        _path("DOCKER_CONFIG", Path.home() / ".docker") / "config.json",
    )
    repositories = _path("HELM_REPOSITORY_CONFIG", helm / "repositories.yaml")
    return Logins(registries, repositories, asks_helpers=True)


def _path(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)
