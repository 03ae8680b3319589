"""The server's settings, from environment variables."""

from pathlib import Path
from typing import Annotated, Literal, Self

import jwt
from gidgethub.apps import get_jwt
from pydantic import (
    Field,
    FilePath,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.tools.options import default_data_folder, split_mirrors

PREFIX = "WEDGEWATCH_"

_Port = Annotated[int, Field(ge=0, le=65535)]
_ENTERPRISE_API_PATH = "/api/v3"


class ConfigError(Exception):
    """One line that names the variable, and never its value."""


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    app_id: int
    webhook_secret: SecretStr
    private_key: SecretStr | None = None
    private_key_file: Path | None = None
    github_api_url: HttpUrl | None = None
    github_url: HttpUrl | None = None
    database_url: SecretStr | None = None
    data_dir: Path = Field(default_factory=default_data_folder)
    host: str = "127.0.0.1"
    port: _Port = 8080
    metrics_port: _Port | None = None
    review_timeout_s: Annotated[float, Field(gt=0, le=900)] = 300
    review_memory_mb: PositiveInt = 2048
    fetch_limit_mb: PositiveInt = 512
    disk_budget_mb: PositiveInt = 4096
    workers: Annotated[int, Field(ge=1, le=64)] = 4
    lease_s: Annotated[float, Field(ge=1)] = 30
    drain_s: Annotated[float, Field(ge=0)] = 45
    catch_up_interval_s: PositiveFloat = 120
    allowed_accounts: Annotated[str, Field(pattern=r"^[\w\s,*-]*$")] = ""
    log_format: Literal["json", "text"] = "json"
    chart_hosts: str = ""
    mirrors: str = ""
    logins_file: FilePath | None = None
    offline: bool = False
    allow_unconfined_renders: bool = False

    @model_validator(mode="after")
    def _has_credentials(self) -> Self:
        if not self.webhook_secret.get_secret_value().strip():
            raise ValueError(f"{PREFIX}WEBHOOK_SECRET is blank")
        try:
            get_jwt(app_id=str(self.app_id), private_key=self.pem)
        except OSError as error:
            raise ValueError(f"{PREFIX}PRIVATE_KEY_FILE cannot be read: {error.strerror}") from None
        except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
            raise ValueError(
                f"{PREFIX}PRIVATE_KEY or {PREFIX}PRIVATE_KEY_FILE must hold the App's key, as PEM"
            ) from None
        return self

    @model_validator(mode="after")
    def _has_readable_mirrors(self) -> Self:
        split_mirrors(self.mirrors)
        return self

    def allows(self, account: str) -> bool | None:
        """None where no list is set, so that only the App's owner is served."""
        listed = self.allowed_accounts.lower().replace(",", " ").split()
        return "*" in listed or account.lower() in listed if listed else None

    @property
    def pem(self) -> str:
        if self.private_key:
            # Many secret stores keep a value on one line.
            return self.private_key.get_secret_value().replace("\\n", "\n")
        return self.private_key_file.read_text() if self.private_key_file else ""

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir.resolve() / 'jobs.sqlite'}"

    # Each address follows from the other, so that setting one never sends a token to github.com.

    @property
    def web_url(self) -> str:
        if self.github_url:
            return str(self.github_url).rstrip("/")
        return self.api_url.removesuffix(_ENTERPRISE_API_PATH).replace("://api.", "://")

    @property
    def api_url(self) -> str:
        if self.github_api_url:
            return str(self.github_api_url).rstrip("/")
        host = self.github_url.host or "" if self.github_url else "github.com"
        is_hosted = host == "github.com" or host.endswith(".ghe.com")
        return f"https://api.{host}" if is_hosted else self.web_url + _ENTERPRISE_API_PATH


def load_config(sort: type[Config] = Config) -> Config:
    try:
        return sort()  # type: ignore[call-arg]
    except ValidationError as error:
        problems = [
            f"{PREFIX}{str(it['loc'][0]).upper()}"
            + (" is not set" if it["type"] == "missing" else f": {it['msg']}")
            if it["loc"]
            else it["msg"].removeprefix("Value error, ")
            for it in error.errors()
        ]
        raise ConfigError("; ".join(problems)) from None
