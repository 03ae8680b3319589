"""The fake as a test drives it: what people do on GitHub, and the webhooks that follow."""

import asyncio
import hmac
import itertools
import json
import secrets
import uuid
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from functools import cache

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.fake_github import git_http, rest, state
from tests.fake_github.operations import Refusal, pull_json, timestamp, user
from tests.fake_github.spec import SPEC, conforming
from tests.fake_github.state import Pull, Repository
from tests.support.server import PATIENCE_S

_TIMEOUT = aiohttp.ClientTimeout(total=10)


@cache
def _app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class FakeGitHub:
    def __init__(self, folder):
        self.repository = Repository(folder)
        self.key = _app_key()
        self.secret = secrets.token_hex()
        self.url = self.app_url = ""
        self.ids = itertools.count(1000)
        self.repository_id = state.REPOSITORY_ID
        self.full_name, self.default_branch = state.FULL_NAME, "main"
        self.former_names = set()
        """Those that redirect. One that another repository has taken does not."""
        self.app_owner = {"login": state.OWNER}
        self.deliveries = []
        """The log of webhooks, with how each was answered."""
        self.pulls = {}
        self.check_runs = []
        self.reactions = set()
        self.permissions = {}
        self.tokens = {}
        self.siblings = {}
        """The installation's other repositories, by name. They can only be fetched."""
        self.largest_page = 100
        self.faults = defaultdict(list)
        self.hooks = {}
        """Something to await once, just before an operation (or "git") is served."""
        self.calls = []
        self.git_requests = 0
        self.invalid_requests = []

    @asynccontextmanager
    async def serving(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes([*rest.routes(self), *git_http.routes(self)])
        async with TestServer(app, host="127.0.0.1") as server, aiohttp.ClientSession() as session:
            self.url, self._session = str(server.make_url("")), session
            yield self

    def app_environment(self):
        """The settings for a server that is installed on this GitHub."""
        pem = self.key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        return {
            "WEDGEWATCH_APP_ID": str(state.APP_ID),
            "WEDGEWATCH_PRIVATE_KEY": pem.decode(),
            "WEDGEWATCH_WEBHOOK_SECRET": self.secret,
            "WEDGEWATCH_GITHUB_URL": self.url,
            "WEDGEWATCH_GITHUB_API_URL": self.url + rest.API_PATH,
        }

    def fail(self, operation, status, *, times=1, headers=None, message="", after_storing=False):
        refusal = Refusal(status, message or "A fault", headers=headers)
        self.faults[operation] += [rest.Fault(refusal, after_storing)] * times

    def intercept(self, operation, status, *, times=1, headers=None, page="<html>Sign in</html>"):
        """Have a proxy answer in GitHub's place."""
        self.fail(operation, status, times=times, headers=headers)
        self.faults[operation][-1].refusal.body = page

    def rename(self, full_name):
        self.former_names.add(self.full_name)
        self.full_name = full_name

    def next_fault(self, operation):
        return self.faults[operation].pop(0) if self.faults[operation] else None

    def new_pull(self, files, *, base="main", parent=None, draft=False):
        """With `files` of None, its head is `parent` itself. Nothing is delivered."""
        pull = Pull(len(self.pulls) + 1, base, self.repository.sha(base), draft=draft)
        if files is None:
            pull.head_sha = parent
        else:
            pull.head_sha = self.repository.commit(pull.ref, files, parent=parent or base)
        self.pulls[pull.number] = pull
        return pull

    async def open(self, files, **details):
        pull = self.new_pull(files, **details)
        await self.pull_event(pull, "opened")
        return pull

    def move_head(self, pull, files):
        """Returns the fields of its event, which is not delivered."""
        before = pull.head_sha
        pull.head_sha = self.repository.commit(pull.ref, files, parent=before)
        self.repository.follow_push(pull, before)
        return {"pull_request": pull_json(pull), "before": before, "after": pull.head_sha}

    async def push(self, pull, files, wait=True):
        await self.pull_event(pull, "synchronize", wait, **self.move_head(pull, files))

    async def commit_suggestions(self, pull):
        await self.push(pull, self.repository.with_suggestions(pull))

    def store_comment(self, pull, body, login):
        comment = {"id": next(self.ids), "body": body, "user": user(login)}
        pull.comments.append(comment | {"created_at": timestamp()})
        return pull.comments[-1]

    def write_comment(self, pull, body, login=state.AUTHOR):
        """Returns the fields of its event, which is not delivered."""
        issue = {"number": pull.number, "user": user(state.AUTHOR), "pull_request": {"url": "x"}}
        comment = self.store_comment(pull, body, login)
        return {"issue": issue, "comment": comment, "sender": user(login)}

    async def comment(self, pull, body, login=state.AUTHOR):
        fields = self.write_comment(pull, body, login)
        await self.deliver("issue_comment", "created", **fields)
        return fields["comment"]

    async def enqueue(self, pull, files, behind=None):
        """Put the pull request in the merge queue, where it changes `files`. Returns the head."""
        base = behind or self.repository.sha("main")
        ref = f"refs/heads/gh-readonly-queue/main/pr-{pull.number}-{base}"
        head = self.repository.commit(ref, files, parent=base)
        group = {"base_sha": base, "head_sha": head, "head_ref": ref, "base_ref": "refs/heads/main"}
        await self.deliver("merge_group", "checks_requested", merge_group=group)
        return head

    async def pull_event(self, pull, action, wait=True, **fields):
        details = {"number": pull.number, "pull_request": pull_json(pull), **fields}
        return await self.deliver("pull_request", action, wait, **details)

    def payload(self, event, action, **fields):
        is_sent = event in rest.MANIFEST["default_events"] or event.startswith("installation")
        assert is_sent, "the App does not subscribe to this"
        repository = {"id": self.repository_id, "full_name": self.full_name}
        values = {
            "action": action,
            "installation": {"id": state.INSTALLATION_ID},
            "repository": repository | {"default_branch": self.default_branch},
            "sender": user(state.AUTHOR),
        }
        if event.startswith("installation"):
            values["installation"]["account"] = {"login": state.OWNER, "name": state.OWNER}
        return conforming(SPEC["webhooks"][f"{event}-{action}".replace("_", "-")], values | fields)

    async def deliver(self, event, action, wait=True, **fields):
        """Send a webhook, and wait until the App has done its work. Returns the answer's status."""
        status = await self.post(event, json.dumps(self.payload(event, action, **fields)).encode())
        if wait:
            await self.settled()
        return status

    async def post(self, event, body, **headers):
        signature = hmac.new(self.secret.encode(), body, "sha256").hexdigest()
        headers = {
            "content-type": "application/json",
            "x-github-event": event,
            "x-github-delivery": str(uuid.uuid4()),
            "x-hub-signature-256": f"sha256={signature}",
        } | {name.replace("_", "-"): value for name, value in headers.items()}
        sent = {name: value for name, value in headers.items() if value is not None}
        status = 0
        with suppress(aiohttp.ClientError, TimeoutError):
            address = f"{self.app_url}/webhook"
            async with self._session.post(address, data=body, headers=sent, timeout=_TIMEOUT) as it:
                status = it.status
        if headers["x-hub-signature-256"] == f"sha256={signature}":
            self._log_delivery(headers["x-github-delivery"], event, body, status)
        return status

    def _log_delivery(self, guid, event, body, status):
        # Tests also send what GitHub never would.
        with suppress(ValueError, AttributeError):
            payload = json.loads(body)
            self.deliveries.append(
                {
                    "id": next(self.ids),
                    "guid": guid,
                    "delivered_at": timestamp(),
                    "status_code": status,
                    "event": event or "",
                    "action": payload.get("action"),
                    "request": {"headers": None, "payload": payload},
                }
            )

    async def settled(self):
        """Wait until the App is up and has no unfinished job."""
        async with asyncio.timeout(PATIENCE_S):
            while await self.unfinished_jobs() != 0:  # noqa: ASYNC110 - it is another process
                await asyncio.sleep(0.05)

    async def unfinished_jobs(self):
        """None while the App is not ready."""
        try:
            async with self._session.get(f"{self.app_url}/readyz") as answer:
                return (await answer.json())["unfinished_jobs"]
        except aiohttp.ClientError:
            return None

    def check(self, sha):
        """The run that decides the merge: the commit's newest."""
        return [run for run in self.check_runs if run["head_sha"] == sha][-1]

    def writes(self):
        return [
            it.operation for it in self.calls if it.method != "GET" and "apps/" not in it.operation
        ]
