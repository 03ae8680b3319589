"""From no credentials to a reviewed pull request, with the real server and a real browser."""

import asyncio
import json
import stat

import pytest
from aiohttp.test_utils import unused_port

from tests.fake_github import state
from tests.fake_github.registration import PERSON, Registrar
from tests.support.browser import browser_page
from tests.support.samples import BARE_MEMBER
from tests.support.setup import unregistered_server


@pytest.fixture
async def registrar(hub):
    async with Registrar(hub).serving() as it:
        yield it


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name).click()


async def test_an_organisation_on_enterprise_server(hub, registrar, tmp_path):
    data, port = tmp_path / "data", unused_port()
    hub.app_url = f"http://127.0.0.1:{port}"
    # The form asks for the hosts only where the variable is empty.
    unregistered = unregistered_server(data, port, WEDGEWATCH_CHART_HOSTS="")
    async with browser_page() as page, unregistered as (server, link):
        await page.goto(link)
        await page.get_by_label("GitHub", exact=True).fill(registrar.url)
        await page.get_by_label("Organisation").fill(state.OWNER)
        await page.get_by_label("public address").fill(hub.app_url)
        await page.get_by_label("hosts to fetch from").fill("https://charts.test/stable")
        await press(page, "Continue")
        assert "is not a host" in await page.get_by_role("alert").inner_text()
        await page.get_by_label("hosts to fetch from").fill("charts.test")
        await press(page, "Continue")
        await press(page, "Register on GitHub")
        await press(page, "Create GitHub App")

        assert await page.locator("h1").inner_text() == "wedgewatch-acme is registered"
        assert hub.app_owner == {"login": state.OWNER, "type": "Organization"}
        assert registrar.manifest["hook_attributes"]["url"] == f"{hub.app_url}/webhook"
        assert stat.S_IMODE((data / "credentials.env").stat().st_mode) == 0o600

        async with page.expect_popup() as opened:
            await page.get_by_role("link", name="Install on GitHub").click()
        assert await (await opened.value).locator("h1").inner_text() == "Install wedgewatch-acme"
        async with page.expect_download() as started:
            await page.get_by_role("link", name="Download the ruleset").click()
        (rule,) = json.loads((await (await started.value).path()).read_text())["rules"]

        # Printed once the set-up pages have given up the port.
        await server.stdout.readuntil(b"Install the App")
        await hub.settled()
        pull = await hub.open({"iam/member.yaml": BARE_MEMBER})
        check = hub.check(pull.head_sha)
        assert check["conclusion"] == "failure"
        assert rule["parameters"]["required_status_checks"] == [
            {"context": check["name"], "integration_id": state.APP_ID}
        ]
        await page.reload()
        assert await page.locator("h1").inner_text() == "wedgewatch-acme is registered"
        assert (await page.request.get(link)).status == 404
    assert hub.secret not in (tmp_path / "server.log").read_text()


async def test_a_person_whose_server_restarts_on_the_way(hub, registrar, tmp_path):
    data, port = tmp_path / "data", unused_port()
    given = {"WEDGEWATCH_GITHUB_URL": registrar.url, "WEDGEWATCH_CHART_HOSTS": "charts.test"}
    async with browser_page() as page:
        async with unregistered_server(data, port, **given) as (first, link):
            await page.goto(link)
            assert not await page.get_by_label("GitHub", exact=True).is_editable()
            await page.get_by_label("public address").fill("wedgewatch.test")
            await press(page, "Continue")
            await press(page, "Register on GitHub")
        assert first.returncode == 0

        async with unregistered_server(data, port, **given) as (second, new_link):
            hub.fail("apps/create-from-manifest", 502)
            await press(page, "Create GitHub App")
            assert await page.get_by_role("alert").inner_text() == "GitHub answered 502."

            async def stop_while_the_key_is_on_its_way():
                second.terminate()

            hub.hooks["apps/create-from-manifest"] = stop_while_the_key_is_on_its_way
            async with page.expect_navigation():
                await page.get_by_role("link", name="Try again").click()
            assert "is registered" in await page.locator("h1").inner_text()
            assert await asyncio.wait_for(second.wait(), 120) == 0

    assert new_link != link
    assert hub.app_owner == {"login": PERSON, "type": "User"}
    stored = (data / "credentials.env").read_text()
    assert (hub.secret in stored, "charts.test" in stored) == (True, False)
