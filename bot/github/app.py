"""The App's identity, its log of deliveries, and its access to one repository at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp
import msgspec

from bot.github.budget import Budget
from bot.github.client import Client
from bot.github.repository import Json, RepositoryApi

# A token must outlast the review that it is handed to.
_LEAST_TOKEN_LIFE = timedelta(minutes=20)


@dataclass(frozen=True)
class _Identity:
    login: str
    owner: str | None
    """None for an enterprise's App, which only that enterprise's accounts can install."""


class DeliveryAttempt(msgspec.Struct, frozen=True):
    id: int
    guid: str
    delivered_at: datetime
    status_code: int
    event: str
    action: str | None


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
        self._tokens: dict[tuple[int, int | None], _Token] = {}
        self._budgets: dict[int, Budget] = {}
        self._identity: _Identity | None = None

    async def is_owned_by(self, account: str) -> bool:
        """Before saying no it asks again, since the owner may have been renamed."""
        if self._identity and self._identity.owner not in (account, None):
            self._identity = None
        return (await self._identify()).owner in (account, None)

    async def account_of(self, installation: int) -> str:
        account = (await self._client.getitem(f"/app/installations/{installation}"))["account"]
        return str(account.get("login") or account["slug"])

    async def delivery_attempts(self) -> AsyncIterator[DeliveryAttempt]:
        """Newest first."""
        async for attempt in self._client.getiter("/app/hook/deliveries?per_page=100"):
            yield msgspec.convert(attempt, DeliveryAttempt)

    async def payload(self, attempt: DeliveryAttempt) -> Json | None:
        delivery = await self._client.getitem(f"/app/hook/deliveries/{attempt.id}")
        payload: Json | None = delivery["request"]["payload"]
        return payload

    async def repository(
        self,
        installation: int,
        repository_id: int,
        name: str,
        before_write: Callable[[], Awaitable[None]] | None = None,
    ) -> RepositoryApi:
        key = installation, repository_id
        self._tokens = {held: token for held, token in self._tokens.items() if token.is_fresh}
        token = self._tokens.get(key) or await self._new_token(
            installation, {"repository_ids": [repository_id]}
        )
        self._tokens[key] = token
        client = Client(
            self._session,
            on_refused_token=lambda: self._tokens.pop(key, None),
            before_write=before_write,
            budget=self._budgets.setdefault(installation, Budget(str(installation))),
            base_url=self._client.base_url,
            oauth_token=token.value,
        )
        return RepositoryApi(client, name, self._id, (await self._identify()).login)

    async def reading_token(self, installation: int) -> str:
        """It reads the files of all the installation's repositories, and can do nothing else."""
        token = self._tokens.get((installation, None))
        if not (token and token.is_fresh):
            token = await self._new_token(installation, {"permissions": {"contents": "read"}})
            self._tokens[installation, None] = token
        return token.value

    async def _identify(self) -> _Identity:
        if self._identity is None:
            app = await self._client.getitem("/app")
            self._identity = _Identity(f"{app['slug']}[bot]", app["owner"].get("login"))
        return self._identity

    async def _new_token(self, installation: int, scope: Json) -> _Token:
        granted = await self._client.post(
            f"/app/installations/{installation}/access_tokens",
            data=scope,
        )
        return _Token(granted["token"], datetime.fromisoformat(granted["expires_at"]))
