import hmac
import json

import aiohttp
import pytest
from aiohttp.test_utils import unused_port

from bot.server.store.queue import JobQueue
from tests.fake_github.operations import pull_json


def opened(github, **fields):
    pull = pull_json(github.new_pull({"README.md": "Hello\n"})) | fields
    return json.dumps(github.payload("pull_request", "opened", pull_request=pull)).encode()


async def test_only_a_good_sha256_signature_is_accepted(github):
    body = opened(github)
    sha1 = "sha1=" + hmac.new(github.secret.encode(), body, "sha1").hexdigest()
    for signature in (None, "", "sha256=" + "0" * 64, "sha256=\u00e9", sha1):
        status = await github.post(
            "pull_request", body, x_hub_signature_256=signature, x_hub_signature=sha1
        )
        assert status == 401
    await github.settled()
    assert github.writes() == []


async def test_malformed_and_irrelevant_deliveries_are_told_apart(github):
    assert await github.post("pull_request", b"{not json") == 400
    assert await github.post("pull_request", b"[]") == 400
    assert await github.post("pull_request", b'{"action": "opened"}') == 400
    assert await github.post(None, opened(github)) == 400
    assert await github.post("ping", b'{"zen": "Keep it simple."}') == 200
    assert await github.post("pull_request", b'{"action": "labeled"}') == 200
    assert await github.post("check_suite", b'{"action": "requested"}') == 200


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_a_large_delivery_that_comes_twice_is_reviewed_once(github):
    body = opened(github, body="x" * 2_000_000)
    for _ in range(2):
        assert await github.post("pull_request", body, x_github_delivery="same") == 202
        await github.settled()

    assert len(github.check_runs) == 1


async def test_a_job_that_cannot_be_stored_is_not_acknowledged(github, monkeypatch):
    async def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(JobQueue, "add", full_disk)
    assert await github.post("pull_request", opened(github)) == 503


async def test_health_and_metrics_are_on_separate_ports(hub, start_app):
    port = unused_port()
    await start_app(metrics_port=port)
    await hub.open({"README.md": "Hello\n"})

    async with aiohttp.ClientSession() as session:
        statuses = [(await session.get(hub.app_url + it)).status for it in ("/healthz", "/metrics")]
        metrics = await (await session.get(f"http://127.0.0.1:{port}/metrics")).text()
    assert statuses == [200, 404]
    assert 'wedgewatch_deliveries_total{outcome="stored"}' in metrics
