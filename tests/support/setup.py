"""A `wedgewatch serve` that has no credentials yet."""

import asyncio
import re
from contextlib import asynccontextmanager

from tests.support.server import WEDGEWATCH, clean_environment

_PATIENCE_S = 120


@asynccontextmanager
async def unregistered_server(data, port, **variables):
    """Yields the process and the link that it prints. Its log is beside `data`."""
    variables |= {"WEDGEWATCH_DATA_DIR": str(data), "WEDGEWATCH_PORT": str(port)}
    with data.with_name("server.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            WEDGEWATCH,
            "serve",
            env=clean_environment() | variables,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
        )
    try:
        async with asyncio.timeout(_PATIENCE_S):
            await process.stdout.readuntil(b"\n\n")
            link = re.search(r"http://\S+", (await process.stdout.readline()).decode())[0]
        yield process, link
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
