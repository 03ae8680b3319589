"""Set-up, doctor, the API client and git all go through the proxy, and trust the same authority."""

import asyncio
import copy
import os

import pytest
from aiohttp.test_utils import unused_port
from yarl import URL

from bot.git.network import proxy_for
from bot.server.config import load_config
from bot.server.doctor.diagnosis import Status
from bot.server.doctor.github import check_github
from bot.server.setup.answers import Answers
from bot.server.setup.registration import Registration
from bot.server.setup.settings import Settings
from tests.fake_github import rest
from tests.fake_github.registration import Registrar
from tests.support.network import private_tls, proxy_to
from tests.support.samples import BARE_MEMBER


@pytest.fixture(autouse=True)
def _plain_network(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("proxy_variable", "authority_variable"),
    [("HTTPS_PROXY", "SSL_CERT_FILE"), ("all_proxy", "GIT_SSL_CAINFO")],
)
async def test_a_github_behind_a_proxy_with_a_private_authority(
    hub, start_app, tmp_path, monkeypatch, proxy_variable, authority_variable
):
    tls, authority = private_tls(tmp_path, "github.localhost")
    # Nothing listens there, so only the proxy leads to it.
    address = f"https://github.localhost:{unused_port()}"
    (tmp_path / "netrc").write_text("default login someone password else\n")
    async with Registrar(hub).serving(tls) as github, proxy_to(URL(github.url).port) as proxy:
        monkeypatch.setenv(proxy_variable, f"http://user:pass%40word@{proxy}")
        monkeypatch.setenv(authority_variable, str(authority))
        monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))

        code = github.register(copy.deepcopy(rest.MANIFEST), "acme")
        answers = Answers(github_url=address, organisation="", public_url=address, chart_hosts="")
        await Registration(Settings(data_dir=tmp_path / "setup")).finish("state", answers, code)
        github.install()

        server = await start_app(github_url=address, github_api_url="")
        found = await check_github(load_config(), has_git=True)
        assert (found[-1].subject, found[-1].status) == ("fetch", Status.OK)

        pull = await hub.open({"iam/member.yaml": BARE_MEMBER})
        assert hub.check(pull.head_sha)["output"]["title"] == "1 error"
        await server.close()

        monkeypatch.delenv(authority_variable)
        (refused,) = await asyncio.wait_for(check_github(load_config(), has_git=True), 60)
        assert "Certificate" in refused.text


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"https_proxy": "proxy.test:3128"}, "http://proxy.test:3128"),
        ({"HTTP_PROXY": "http://proxy.test"}, None),
        ({"HTTPS_PROXY": "http://proxy.test", "NO_PROXY": "other, .corp.test"}, None),
        ({"HTTPS_PROXY": "http://proxy.test", "NO_PROXY": "other"}, "http://proxy.test"),
        ({"ALL_PROXY": "socks5://proxy.test"}, None),
    ],
)
def test_which_proxy_is_chosen(monkeypatch, variables, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for("https://git.corp.test:8443/acme/platform.git") == proxy
    assert proxy_for("https://127.0.0.1:8443/acme/platform.git") is None
