"""The real `wedgewatch serve`, as a process of its own."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp.test_utils import unused_port

PATIENCE_S = 120
WEDGEWATCH = str(Path(sys.executable).with_name("wedgewatch"))
CONFINED = {
    "WEDGEWATCH_CHART_HOSTS": "127.0.0.1",
    "HELM_CONFIG_HOME": "/nonexistent",
    "DOCKER_CONFIG": "/nonexistent",
}


def clean_environment():
    """Without whatever could point the product at a real GitHub, Sentry or chart host."""
    ours = ("WEDGEWATCH_", "SENTRY_", "DBOS_", "GIT_", "HELM_", "DOCKER_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | CONFINED


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():  # noqa: ASYNC110 - it may be another process
            await asyncio.sleep(0.02)


@asynccontextmanager
async def server_process(github, folder, command=(WEDGEWATCH, "serve"), **variables):
    """Its data and its log, server.log, are kept in `folder`."""
    port = unused_port()
    github.app_url = f"http://127.0.0.1:{port}"
    variables |= {"WEDGEWATCH_PORT": str(port), "WEDGEWATCH_DATA_DIR": str(folder / "data")}
    environment = clean_environment() | github.app_environment() | variables
    with (folder / "server.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=log, stderr=log
        )
    try:
        await github.settled()
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
