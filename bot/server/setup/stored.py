"""What set-up keeps in the data folder.

The credentials are unquoted NAME=VALUE lines, as `kubectl create secret --from-env-file` and
`docker run --env-file` read them.
"""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from bot.server.config import PREFIX, Config, ConfigError
from bot.server.setup.settings import Settings

_FORMAT_KEY, _FORMAT = "credentials_format", "1"
# Two ways to say one thing. Either of them in the environment hides both in the file.
_ALTERNATIVES = ({"private_key", "private_key_file"}, {"github_url", "github_api_url"})


def credentials_file(settings: Config) -> Path:
    return settings.data_dir / "credentials.env"


def credentials_text(values: Mapping[str, object]) -> str:
    return "".join(
        f"{_variable(key)}={value}".replace("\n", "\\n") + "\n"
        for key, value in {_FORMAT_KEY: _FORMAT, **values}.items()
    )


def load_settings() -> Settings:
    """Completes the environment from the stored credentials, where `load_config` finds them too."""
    given = Settings.from_environment()
    stored = _read(credentials_file(given))
    if given.app_id and str(given.app_id) != stored.get("app_id"):
        return given
    hidden = given.model_fields_set.union(
        *(it for it in _ALTERNATIVES if it & given.model_fields_set)
    )
    os.environ.update({_variable(key): it for key, it in stored.items() if key not in hidden})
    return Settings.from_environment()


def write_privately(file: Path, text: str) -> None:
    """With mode 0600, whole or not at all, and never over another file."""
    if file.exists():
        raise FileExistsError(0, "The file exists already")
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        try:
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).rename(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _variable(key: str) -> str:
    return PREFIX + key.upper()


def _read(file: Path) -> dict[str, str]:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}") from None
    values = {}
    for number, line in enumerate(map(str.strip, lines), start=1):
        name, equals, value = line.partition("=")
        if equals and name.startswith(PREFIX) and name.isidentifier() and value.isprintable():
            values[name.removeprefix(PREFIX).lower()] = value
        elif line and not line.startswith("#"):
            raise ConfigError(f"line {number} of {file} is not of the form {PREFIX}NAME=VALUE")
    if values.pop(_FORMAT_KEY, None) != _FORMAT:
        raise ConfigError(
            f"{file} lacks the line {_variable(_FORMAT_KEY)}={_FORMAT}: "
            "it is damaged, or a newer wedgewatch wrote it"
        )
    if not values.get("app_id"):
        raise ConfigError(f"{file} lacks {_variable('app_id')}")
    return values
