"""The server as an operator runs it."""

import asyncio
import subprocess

import pytest
from aiohttp import web

from bot.server.config import load_config
from tests.support.samples import BARE_MEMBER
from tests.support.server import WEDGEWATCH, clean_environment, server_process

WEDGE = {"iam/member.yaml": BARE_MEMBER}
NO_APP = {f"WEDGEWATCH_{name}": "" for name in ("APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET")}


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"WEDGEWATCH_WEBHOOK_SECRET": ""}, "WEDGEWATCH_WEBHOOK_SECRET is not set"),
        ({"WEDGEWATCH_WEBHOOK_SECRET": "  "}, "WEDGEWATCH_WEBHOOK_SECRET is blank"),
        ({"WEDGEWATCH_PRIVATE_KEY": "swordfish"}, "must hold the App's key"),
        ({"WEDGEWATCH_PRIVATE_KEY": "", "WEDGEWATCH_PRIVATE_KEY_FILE": "none"}, "cannot be read"),
        ({"WEDGEWATCH_PORT": "swordfish"}, "WEDGEWATCH_PORT: Input should be a valid integer"),
        ({"WEDGEWATCH_DATABASE_URL": "swordfish"}, "the job database cannot be opened"),
        ({"WEDGEWATCH_DATABASE_URL": "postgres://a:@@swordfish@127.0.0.1/a"}, "percent-encoded"),
        ({"SSL_CERT_FILE": "/no/such.pem"}, "/no/such.pem cannot be read"),
        (NO_APP | {"WEDGEWATCH_DATABASE_URL": "swordfish"}, "the job database cannot be opened"),
    ],
)
def test_it_refuses_to_start_with_one_line(hub, tmp_path, variables, complaint):
    variables = {"WEDGEWATCH_DATA_DIR": str(tmp_path), "WEDGEWATCH_PORT": "0"} | variables
    environment = clean_environment() | hub.app_environment() | variables
    run = subprocess.run(
        [WEDGEWATCH, "serve"], env=environment, capture_output=True, text=True, timeout=120
    )

    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)
    assert complaint in run.stderr
    assert "swordfish" not in run.stderr


@pytest.mark.parametrize(
    ("given", "web_url", "api_url"),
    [
        ({}, "https://github.com", "https://api.github.com"),
        ({"GITHUB_URL": "https://git.test/"}, "https://git.test", "https://git.test/api/v3"),
        (
            {"GITHUB_API_URL": "https://git.test/api/v3"},
            "https://git.test",
            "https://git.test/api/v3",
        ),
        ({"GITHUB_URL": "https://a.ghe.com"}, "https://a.ghe.com", "https://api.a.ghe.com"),
    ],
)
def test_one_github_address_implies_the_other(hub, monkeypatch, given, web_url, api_url):
    for name, value in hub.app_environment().items():
        if not name.endswith("_URL"):
            monkeypatch.setenv(name, value.replace("\n", "\\n"))
    for name, value in given.items():
        monkeypatch.setenv(f"WEDGEWATCH_{name}", value)

    config = load_config()
    assert (config.web_url, config.api_url) == (web_url, api_url)


async def test_a_job_survives_a_kill_in_mid_review(hub, tmp_path):
    pull = hub.new_pull(WEDGE)
    async with server_process(hub, tmp_path, WEDGEWATCH_LEASE_S="2") as first:

        async def kill():
            first.kill()

        hub.hooks["pulls/list-files"] = kill
        assert await hub.pull_event(pull, "opened", wait=False) == 202
        await asyncio.wait_for(first.wait(), 120)
    assert [run["status"] for run in hub.check_runs] == ["in_progress"]

    async with server_process(hub, tmp_path, WEDGEWATCH_LEASE_S="2"):
        assert [run["conclusion"] for run in hub.check_runs] == ["failure"]
        assert (len(pull.inline), len(pull.comments)) == (1, 1)


async def test_no_credential_reaches_the_log_or_sentry(hub, tmp_path, aiohttp_raw_server):
    envelopes = asyncio.Queue()

    async def receive(request):
        await envelopes.put(await request.text())
        return web.json_response({})

    sentry = await aiohttp_raw_server(receive)

    async def echo_the_token():
        hub.fail("checks/update", 400, message=f"Unexpected {next(iter(hub.tokens))}")

    hub.hooks["pulls/list-files"] = echo_the_token
    async with server_process(hub, tmp_path, SENTRY_DSN=f"http://key@127.0.0.1:{sentry.port}/1"):
        await hub.open(WEDGE)
        envelope = await asyncio.wait_for(envelopes.get(), 120)

    log = (tmp_path / "server.log").read_text()
    assert "BadRequest" in envelope
    assert "BadRequest" in log
    key_line = hub.app_environment()["WEDGEWATCH_PRIVATE_KEY"].splitlines()[1]
    for credential in (*(token[-20:] for token in hub.tokens), hub.secret, key_line):
        assert credential not in envelope + log + repr(hub.check_runs)
