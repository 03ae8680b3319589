import asyncio
import subprocess

import pytest
import pytest_asyncio

from bot.tools import programs
from scripts.conformance.cluster import RELEASE, running


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def cluster(tmp_path_factory):
    async with running(RELEASE, tmp_path_factory.mktemp("cluster")) as it:
        yield it


class Namespace:
    """helm and kubectl, pointed at one namespace. Each returns its complaint, if it has one."""

    def __init__(self, cluster, name, home):
        self.name, self._kubectl, self._home = name, cluster.kubectl, home

    async def helm(self, *arguments):
        return await self._complaint(programs.find("helm"), self._kubectl[1], *arguments)

    async def kubectl(self, *arguments):
        return await self._complaint(*self._kubectl, *arguments)

    async def _complaint(self, *command):
        run = await asyncio.to_thread(
            subprocess.run,
            [*command, f"--namespace={self.name}"],
            env={"HOME": str(self._home)},
            capture_output=True,
            text=True,
        )
        return run.stderr if run.returncode else ""


@pytest.fixture
def namespace(cluster, tmp_path):
    return lambda name: Namespace(cluster, name, tmp_path)
