"""The server's settings at a time when there may be no App yet."""

from typing import Self, cast

from pydantic import SecretStr, model_validator

from bot.server.config import Config, load_config

_CREDENTIALS = {"app_id", "private_key", "private_key_file", "webhook_secret"}


class Settings(Config):
    app_id: int = 0
    webhook_secret: SecretStr = SecretStr("")

    @model_validator(mode="after")
    def _has_credentials(self) -> Self:
        """Takes the place of Config's check."""
        return self

    @classmethod
    def from_environment(cls) -> Self:
        return cast(Self, load_config(cls))

    @property
    def names_an_app(self) -> bool:
        """One credential is enough: with the others missing, it is a mistake to report."""
        return bool(self.model_fields_set & _CREDENTIALS)

    @property
    def names_a_github(self) -> bool:
        return bool(self.github_url or self.github_api_url)
