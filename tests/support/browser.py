"""Headless Chromium that can reach loopback and nothing else."""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_PATIENCE_MS = 120_000


@asynccontextmanager
async def browser_page():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on the PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program, args=[_LOOPBACK_ONLY, "--no-proxy-server", "--disable-quic"]
        )
        try:
            context = await browser.new_context()
            context.set_default_timeout(_PATIENCE_MS)
            yield await context.new_page()
        finally:
            await browser.close()
