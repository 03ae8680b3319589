import pytest

from bot.github import client
from bot.server import runner
from bot.server.app import create_app
from bot.server.config import load_config
from tests.fake_github import FakeGitHub
from tests.support.postgresql import running_postgresql
from tests.support.samples import MEMBER, POOL


@pytest.fixture
async def hub(tmp_path):
    """A GitHub on which no App is running yet."""
    async with FakeGitHub(tmp_path / "github").serving() as github:
        github.repository.commit("main", {"iam/member.yaml": MEMBER, "gke/pool.yaml": POOL})
        yield github
    assert not github.invalid_requests


@pytest.fixture
def start_app(hub, aiohttp_server, tmp_path, monkeypatch):
    async def start(**settings):
        variables = {f"WEDGEWATCH_{name.upper()}": str(it) for name, it in settings.items()}
        variables["WEDGEWATCH_DATA_DIR"] = str(tmp_path / "data")
        for name, value in (hub.app_environment() | variables).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(runner, "FIRST_RETRY_S", 0.005)
        monkeypatch.setattr(client, "FIRST_REPEAT_S", 0.001)
        server = await aiohttp_server(create_app(load_config()))
        hub.app_url = str(server.make_url(""))
        return server

    return start


@pytest.fixture
async def github(hub, start_app):
    """A GitHub with the App installed and running."""
    await start_app()
    return hub


@pytest.fixture(scope="session")
def postgresql():
    """Mark its users with `xdist_group("postgresql")`, so that only one is started."""
    with running_postgresql() as server:
        yield server
