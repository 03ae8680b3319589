"""What an operator sets and sees."""

import asyncio
import json

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import unused_port
from prometheus_client.parser import text_string_to_metric_families

from tests.fake_github.rest import HOURLY_LIMIT
from tests.support.samples import BARE_MEMBER, SECRET, SECRET_VALUE
from tests.support.server import eventually, server_process

WEDGE = {"iam/member.yaml": BARE_MEMBER}
CRASHING_PACK = """
from bot.model import Effect, KubernetesObject, Rule, Severity

RULE = Rule("crashing", "Crashes.", Severity.ERROR, Effect.BREAKS)

@RULE.on_change(KubernetesObject, "*")
def check(change, review):
    raise ValueError(change.resource.source.path + repr(change.resource.body))
"""


@pytest.mark.parametrize(
    ("owner", "accounts", "is_served"),
    [
        ({"login": "other"}, "", False),
        ({"login": "other"}, "more, ACME", True),
        ({"login": "other"}, "*", True),
        ({"login": "acme"}, "acme-labs", False),
    ],
)
async def test_only_allowed_accounts_are_served(hub, start_app, owner, accounts, is_served):
    hub.app_owner = owner
    await start_app(allowed_accounts=accounts)
    await hub.comment(pull := hub.new_pull(WEDGE), "/wedgewatch help")

    assert (bool(pull.replies), bool(hub.tokens)) == (is_served, is_served)


async def test_a_renamed_owner_is_served_without_a_restart(github):
    pull = github.new_pull(WEDGE)
    for owner in ("old-name", "acme"):
        github.app_owner = {"login": owner}
        await github.comment(pull, "/wedgewatch help")

    assert len(pull.replies) == 1


async def scrape(port):
    async with aiohttp.ClientSession() as session:
        text = await (await session.get(f"http://127.0.0.1:{port}/metrics")).text()
    samples = (it for family in text_string_to_metric_families(text) for it in family.samples)
    return {(it.name.removeprefix("wedgewatch_"), *it.labels.values()): it.value for it in samples}


async def test_logs_metrics_and_crash_reports_follow_a_delivery(hub, tmp_path, aiohttp_raw_server):
    envelopes, port, during = [], unused_port(), {}

    async def receive(request):
        envelopes.append(await request.text())
        return web.json_response({})

    async def look():
        during.update(await scrape(port))

    (tmp_path / "crashing.py").write_text(CRASHING_PACK)
    (info := tmp_path / "crashing-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: crashing\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[wedgewatch.rules]\ncrashing = crashing\n")
    variables = {
        "PYTHONPATH": str(tmp_path),
        "SENTRY_DSN": f"http://key@127.0.0.1:{(await aiohttp_raw_server(receive)).port}/1",
        "WEDGEWATCH_METRICS_PORT": str(port),
    }
    hub.hooks["git"] = look
    async with server_process(hub, tmp_path, **variables):
        await hub.open(WEDGE | {"db.yaml": SECRET})
        after = await scrape(port)
        await eventually(lambda: any("crashed" in it for it in envelopes))

    assert (during["queue_depth", "running"], after["queue_depth", "running"]) == (1, 0)
    assert during["queue_age_seconds",] > after["queue_age_seconds",] == 0
    assert after["review_seconds_count",] == 1
    assert after["findings_total", "kcc-iam-ref-api-version", "error"] == 1
    assert HOURLY_LIMIT - 20 < after["api_calls_remaining", "23"] < HOURLY_LIMIT
    assert after["disk_bytes",] > 0

    log, guid = (
        await asyncio.to_thread((tmp_path / "server.log").read_text),
        hub.deliveries[0]["guid"],
    )
    lines = [it for it in map(json.loads, log.splitlines()) if it.get("delivery") == guid]
    assert [it["event"].partition("\n")[0] for it in lines] == [
        "stored",
        "the rule crashing crashed",
        "reviewed",
    ]
    (crash,) = (it for it in envelopes if "crashed" in it)
    assert guid in crash
    assert "ValueError" in crash
    assert SECRET_VALUE not in log + "".join(envelopes)
