"""The App's identity, and its access to one repository at a time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp

from bot.github.client import Client
from bot.github.repository import RepositoryApi

# A token must outlast the review that it is handed to.
_LEAST_TOKEN_LIFE = timedelta(minutes=20)


@dataclass(frozen=True)
class _Token:
    value: str
    expires_at: datetime

    @property
    def is_fresh(self) -> bool:
        return self.expires_at - datetime.now(UTC) > _LEAST_TOKEN_LIFE


class GitHubApp:
    def __init__(
        self, session: aiohttp.ClientSession, api_url: str, app_id: int, private_key: str
    ) -> None:
        self._session = session
        self._id = app_id
        self._client = Client(
            session, base_url=api_url, app_id=str(app_id), private_key=private_key
        )
        self._tokens: dict[tuple[int, int], _Token] = {}
        self._login: str | None = None

    async def repository(self, installation: int, repository_id: int, name: str) -> RepositoryApi:
        key = installation, repository_id
        self._tokens = {it: token for it, token in self._tokens.items() if token.is_fresh}
        token = self._tokens.get(key) or await self._new_token(installation, repository_id)
        self._tokens[key] = token
        if self._login is None:
            self._login = f"{(await self._client.getitem('/app'))['slug']}[bot]"
        client = Client(
            self._session,
            on_refused_token=lambda: self._tokens.pop(key, None),
            base_url=self._client.base_url,
            oauth_token=token.value,
        )
        return RepositoryApi(client, name, self._id, self._login)

    async def _new_token(self, installation: int, repository_id: int) -> _Token:
        granted = await self._client.post(
            f"/app/installations/{installation}/access_tokens",
            data={"repository_ids": [repository_id]},
        )
        return _Token(granted["token"], datetime.fromisoformat(granted["expires_at"]))
