"""The calls that wedgewatch makes on a repository."""

import base64
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from gidgethub import BadRequest

from bot.github.client import Client, TryLater, Unanswered

Json = dict[str, Any]

_ROLES = ("read", "triage", "write", "maintain", "admin")


class NotFoundYet(TryLater):
    """A new pull request can answer 404 for half a minute after its event."""

    patience = 6


class NoDiff(TryLater):
    """GitHub also answers 500 for a diff that takes too long, and will do so again."""

    patience = 2


class Superseded(TryLater):
    """The pull request changed under its review."""

    patience = math.inf


@dataclass(frozen=True)
class PullRequest:
    number: int
    is_open: bool
    is_draft: bool
    head_sha: str
    base_branch: str

    @classmethod
    def from_json(cls, pull: Json) -> "PullRequest":
        is_open, is_draft = pull["state"] == "open", bool(pull.get("draft"))
        return cls(pull["number"], is_open, is_draft, pull["head"]["sha"], pull["base"]["ref"])


@dataclass(frozen=True)
class Comment:
    id: int
    body: str
    path: str | None = None
    line: int | None = None
    """Where an inline comment is now. None once its lines have changed."""
    commit: str | None = None
    """The head for which an inline comment was written."""


class RepositoryApi:
    def __init__(self, client: Client, name: str, app_id: int, login: str) -> None:
        self.name = name
        self.default_branch: str | None = None
        """Known after `locate`."""
        self._client = client
        self._app_id = app_id
        self._login = login

    @property
    def token(self) -> str:
        return self._client.oauth_token or ""

    @property
    def _url(self) -> str:
        return f"/repos/{self.name}"

    async def locate(self, repository_id: int) -> None:
        """Learn its present names, from the address to which GitHub redirects an old one."""
        with suppress(BadRequest):
            found = await self._client.getitem(f"/repositories/{repository_id}")
            self.name, self.default_branch = found["full_name"], found["default_branch"]

    async def pull_request(self, number: int) -> PullRequest:
        with _not_found_yet():
            return PullRequest.from_json(await self._client.getitem(f"{self._url}/pulls/{number}"))

    async def confirm_unchanged(self, pull: PullRequest) -> None:
        if await self.pull_request(pull.number) != pull:
            raise Superseded("the pull request changed during its review")

    async def open_pull_requests(self) -> list[PullRequest]:
        return [PullRequest.from_json(it) for it in await self._list("pulls?state=open&")]

    async def merge_base(self, branch: str, commit: str) -> str | None:
        """None if GitHub cannot tell, as when the diff takes too long. git can.

        A pull request's own `base.sha` is neither this nor the base branch's tip.
        """
        url = f"{self._url}/compare/{quote(branch)}...{commit}?per_page=1"
        with suppress(Unanswered), _unless_too_large(), _not_found_yet():
            return str((await self._client.getitem(url))["merge_base_commit"]["sha"])
        return None

    async def patches(self, number: int) -> dict[str, str]:
        """Each file's diff, by path. Large and binary files have none."""
        files = []
        try:
            with _unless_too_large(), _not_found_yet():
                files = await self._list(f"pulls/{number}/files?")
        except Unanswered as fault:
            raise NoDiff(str(fault)) from None
        return {file["filename"]: file.get("patch", "") for file in files}

    async def has_role(self, user: str, least: str) -> bool:
        """A custom role counts as the one that it is built on."""
        access = await self._get_if_any(f"collaborators/{quote(user)}/permission")
        names = {access.get("role_name"), access["permission"]} if access else set()
        return not names.isdisjoint(_ROLES[_ROLES.index(least) :])

    async def default_branch_file(self, path: str) -> bytes | None:
        file = await self._get_if_any(f"contents/{quote(path)}")
        return base64.b64decode(file["content"]) if file and "content" in file else None

    async def react(self, comment_id: int, reaction: str) -> None:
        await self._post(f"issues/comments/{comment_id}/reactions", {"content": reaction})

    async def own_comments(self, number: int) -> list[Comment]:
        return self._own(await self._list(f"issues/{number}/comments?"))

    async def own_inline_comments(self, number: int) -> list[Comment]:
        return self._own(await self._list(f"pulls/{number}/comments?"))

    async def add_comment(self, number: int, body: str) -> None:
        await self._post(f"issues/{number}/comments", {"body": body})

    async def edit_comment(self, comment: Comment, body: str) -> None:
        sort = "pulls" if comment.path else "issues"
        await self._client.patch(f"{self._url}/{sort}/comments/{comment.id}", data={"body": body})

    async def add_review(self, pull: PullRequest, body: str, comments: list[Json]) -> None:
        # Without an event the review would stay pending, and block every later one.
        review = {
            "commit_id": pull.head_sha,
            "event": "COMMENT",
            "body": body,
            "comments": comments,
        }
        await self._post(f"pulls/{pull.number}/reviews", review)

    async def own_check_runs(self, sha: str, name: str) -> list[Json]:
        query = f"check_name={name}&app_id={self._app_id}&filter=all&"
        return await self._list(f"commits/{sha}/check-runs?{query}", "check_runs")

    async def add_check_run(self, run: Json) -> Json:
        return await self._post("check-runs", run)

    async def edit_check_run(self, run_id: int, changes: Json) -> None:
        await self._client.patch(f"{self._url}/check-runs/{run_id}", data=changes)

    def _own(self, comments: list[Json]) -> list[Comment]:
        """Anyone can paste a marker, so the author counts too."""
        return [
            Comment(
                comment["id"],
                comment["body"],
                comment.get("path"),
                comment.get("line"),
                comment.get("original_commit_id"),
            )
            for comment in comments
            if (comment["user"] or {}).get("login") == self._login
        ]

    async def _get_if_any(self, path: str) -> Json | None:
        try:
            found: Json = await self._client.getitem(f"{self._url}/{path}")
        except BadRequest as error:
            if error.status_code == HTTPStatus.NOT_FOUND:
                return None
            raise
        return found

    async def _list(self, path_and_query: str, key: str | None = None) -> list[Json]:
        pages = self._client.getiter(f"{self._url}/{path_and_query}per_page=100", iterable_key=key)
        return [item async for item in pages]

    async def _post(self, path: str, data: Json) -> Json:
        created: Json = await self._client.post(f"{self._url}/{path}", data=data)
        return created


@contextmanager
def _not_found_yet() -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        if error.status_code == HTTPStatus.NOT_FOUND:
            raise NotFoundYet("GitHub did not find the pull request's commits") from None
        raise


@contextmanager
def _unless_too_large() -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        if error.status_code != HTTPStatus.UNPROCESSABLE_ENTITY:
            raise
