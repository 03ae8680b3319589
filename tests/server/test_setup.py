"""The set-up pages, without a browser."""

import asyncio
import errno
import html
import json
import os
import re

import pytest
from aiohttp import web
from pydantic import ValidationError
from yarl import URL

from bot.server.app import create_app
from bot.server.config import load_config
from bot.server.setup.answers import Answers, complaints
from bot.server.setup.pages import Pages
from bot.server.setup.registration import Registration
from bot.server.setup.settings import Settings
from bot.server.setup.stored import load_settings
from tests.fake_github import rest
from tests.fake_github.registration import Registrar

ANSWERS = {
    "github_url": "https://github.com",
    "organisation": "acme",
    "public_url": "https://bot.example.com",
    "chart_hosts": "",
}


class Visitor:
    def __init__(self, client, registrar, token, file):
        self.client, self.registrar, self.file = client, registrar, file
        self.link = f"/setup?token={token}"

    async def answer(self, headers=None, **answers):
        form = ANSWERS | {"github_url": self.registrar.url} | answers
        return await self.client.post(self.link, data=form, headers=headers)

    async def register(self, **more):
        """Returns the address to which GitHub sends the browser back."""
        page = await (await self.answer(**more)).text()
        manifest = json.loads(html.unescape(re.search('"manifest" value="(.+?)"', page)[1]))
        state = URL(re.search('action="(.+?)"', page)[1]).query["state"]
        return URL("/setup/registered").with_query(
            code=self.registrar.register(manifest), state=state
        )


@pytest.fixture
async def visitor(hub, aiohttp_client, tmp_path, monkeypatch):
    # Loading stored credentials adds them to the environment.
    monkeypatch.setattr(os, "environ", os.environ | {"WEDGEWATCH_DATA_DIR": str(tmp_path / "data")})
    settings = Settings.from_environment()
    pages = Pages(settings, Registration(settings), on_finish=lambda: None)
    app = web.Application()
    app.add_routes(pages.routes())
    async with Registrar(hub).serving() as registrar:
        file = tmp_path / "data/credentials.env"
        yield Visitor(await aiohttp_client(app), registrar, pages.token, file)


def fill_the_disk(monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize(
    ("name", "typed", "kept"),
    [
        ("github_url", " GIT.example.com/ ", "https://git.example.com"),
        ("github_url", "https://git.example.com:8443/api/v3", "https://git.example.com:8443"),
        ("github_url", "www.github.com", "https://github.com"),
        ("organisation", "@Acme-Corp", "Acme-Corp"),
        ("public_url", "bot.example.com/webhook/", "https://bot.example.com"),
        ("public_url", "https://example.com/bots/wedge", "https://example.com/bots/wedge"),
        ("chart_hosts", "A.test, *.b.test:8443\na.test", "a.test,*.b.test:8443"),
    ],
)
def test_answers_are_taken_as_people_type_them(name, typed, kept):
    assert getattr(Answers(**ANSWERS | {name: typed}), name) == kept


@pytest.mark.parametrize(
    ("name", "typed", "complaint"),
    [
        ("github_url", "https://github.com/acme", "without a path"),
        ("github_url", "javascript://alert", "starts with https://"),
        ("github_url", "https://me:pw@git.example.com", "without a login"),
        ("organisation", "acme/platform", "such as acme"),
        ("public_url", "", "starts with https://"),
        ("public_url", "http://localhost:8080", "github.com cannot reach localhost"),
        ("public_url", "http://[::1]", "github.com cannot reach ::1"),
        *(
            (name, slip, "slip")
            for name in ("public_url", "github_url")
            for slip in (
                "https:/ww.example.com",
                "https//bot.example.com",
                "https:///bot.example.com",
                "https://https://bot.example.com",
                "htps:/bot.example.com",
                "https://bot.example,com",
                "https://bot..example.com",
                "https://*.example.com",
                "https://bot.example.com:0",
                "https://bot.example.com/a b",
            )
        ),
        ("chart_hosts", "oci://charts.test", "is not a host"),
        ("chart_hosts", "a" * 4001, "at most 4000 characters"),
    ],
)
def test_a_bad_answer_gets_a_complaint_of_its_own(name, typed, complaint):
    with pytest.raises(ValidationError) as raised:
        Answers(**ANSWERS | {name: typed})
    assert complaints(raised.value).keys() == {name}
    assert complaint in complaints(raised.value)[name]


@pytest.mark.parametrize(
    ("github", "organisation", "page", "api"),
    [
        ("github.com", "", "https://github.com", "https://api.github.com"),
        ("github.com", "a", "https://github.com/organizations/a", "https://api.github.com"),
        ("b.ghe.com", "a", "https://b.ghe.com/organizations/a", "https://api.b.ghe.com"),
        ("git.test", "", "https://git.test", "https://git.test/api/v3"),
    ],
)
def test_each_sort_of_github_has_its_addresses(github, organisation, page, api):
    answers = Answers(**ANSWERS | {"github_url": github, "organisation": organisation})
    assert answers.registration_url == f"{page}/settings/apps/new"
    assert answers.applied_to(Settings()).api_url == api


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9%FF"])
async def test_without_the_link_there_is_no_form(visitor, query):
    for answer in (
        await visitor.client.get(f"/setup{query}"),
        await visitor.client.post(f"/setup{query}", data=ANSWERS),
    ):
        assert answer.status == 403
        assert "<form" not in await answer.text()


@pytest.fixture
def no_hosts(monkeypatch):
    """The form asks for them only then. These tests review nothing."""
    monkeypatch.delenv("WEDGEWATCH_CHART_HOSTS")


async def test_a_code_counts_only_with_a_state_from_here(visitor):
    back = await visitor.register()
    for state in ("", "wrong", "../credentials.env"):
        assert (await visitor.client.get(back.update_query(state=state))).status == 403
    assert not visitor.file.exists()
    assert (await visitor.client.get(back)).status == 200


async def test_a_state_expires(visitor):
    back = await visitor.register()
    (begun,) = visitor.file.with_name("setup").iterdir()
    os.utime(begun, (0, 0))
    assert (await visitor.client.get(back)).status == 403


async def test_what_is_typed_stays_text(no_hosts, visitor):
    answer = await visitor.answer(chart_hosts='"><script>')
    assert answer.status == 422
    assert "<script>" not in await answer.text()


async def test_the_manifest_is_app_yaml_with_this_servers_addresses(visitor):
    referer = {"referer": "https://proxy.test/bot/setup?token=secret"}
    await visitor.register(headers=referer, organisation="a" * 39)

    assert visitor.registrar.manifest == rest.MANIFEST | {
        "name": "wedgewatch-" + "a" * 23,
        "url": "https://bot.example.com",
        "hook_attributes": {"url": "https://bot.example.com/webhook", "active": True},
        "redirect_url": "https://proxy.test/bot/setup/registered",
    }


async def test_the_server_starts_from_what_was_stored(no_hosts, hub, visitor):
    back = await visitor.register(chart_hosts="a.test b.test")
    await visitor.register(chart_hosts="from-another-tab.test")
    answers = await asyncio.gather(visitor.client.get(back), visitor.client.get(back))
    assert [answer.status for answer in answers] == [200, 200]
    assert hub.secret not in "".join([await it.text() for it in answers])
    (left,) = visitor.file.with_name("setup").iterdir()
    assert hub.secret not in left.read_text()

    load_settings()
    config = load_config()
    assert config.pem == hub.app_environment()["WEDGEWATCH_PRIVATE_KEY"]
    assert config.webhook_secret.get_secret_value() == hub.secret
    assert (config.web_url, config.chart_hosts) == (visitor.registrar.url, "a.test,b.test")


@pytest.mark.parametrize("github_takes_it", [True, False])
async def test_without_a_webhook_secret_it_makes_one(hub, visitor, github_takes_it):
    visitor.registrar.gives_secret = False
    hub.fail("apps/update-webhook-config-for-app", 404, times=not github_takes_it)
    page = await (await visitor.client.get(await visitor.register())).text()

    load_settings()
    secret = load_config().webhook_secret.get_secret_value()
    assert (len(secret), secret in page) == (64, False)
    assert (hub.secret == secret) == github_takes_it
    assert ("Give GitHub the webhook secret" in page) != github_takes_it


async def test_the_running_server_shows_the_last_page_to_that_browser_for_a_day(
    visitor, aiohttp_client
):
    back = await visitor.register()
    page = await (await visitor.client.get(back)).text()
    load_settings()
    running = await aiohttp_client(create_app(load_config()))

    assert await (await running.get(back)).text() == page
    assert (await running.get(back.update_query(state="wrong"))).status == 404
    (finished,) = visitor.file.with_name("setup").iterdir()
    os.utime(finished, (0, 0))
    assert (await running.get(back)).status == 404


async def test_a_full_disk_shows_before_there_is_a_key(visitor, monkeypatch):
    fill_the_disk(monkeypatch)
    page = await (await visitor.answer()).text()
    assert "No space left" in page
    assert "<form" not in page


async def test_a_key_that_cannot_be_stored_is_shown_and_held(hub, visitor, monkeypatch):
    back = await visitor.register()
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        page = await (await visitor.client.get(back)).text()
    assert "No space left" in page
    assert [it.name for it in visitor.file.parent.iterdir()] == ["setup"]

    assert (await visitor.client.get(back)).status == 200
    assert html.unescape(re.search("<pre>(.+)</pre>", page, re.S)[1]) == visitor.file.read_text()


async def test_another_apps_key_is_never_overwritten(visitor):
    back = await visitor.register()
    visitor.file.write_text("theirs")
    assert "exists already" in await (await visitor.client.get(back)).text()
    assert visitor.file.read_text() == "theirs"


@pytest.mark.parametrize(
    ("status", "advice"), [(404, "Start again"), (403, "Try again"), (429, "Try again")]
)
async def test_a_refused_code_says_what_to_do(hub, visitor, status, advice):
    back = await visitor.register()
    hub.fail("apps/create-from-manifest", status)
    assert advice in await (await visitor.client.get(back)).text()
    assert not visitor.file.exists()
