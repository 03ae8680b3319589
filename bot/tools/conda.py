"""`python -m bot.tools.conda PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own, because rattler's threads can crash an interpreter that shuts down.
"""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def _install(prefix: str, *specs: str) -> None:
    packages = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(*sys.argv[1:]))
    os._exit(0)
