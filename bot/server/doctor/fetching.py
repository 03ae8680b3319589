"""Fetches a commit as a review does. git has its own way to GitHub, which can fail alone."""

import asyncio
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bot.git.mirror import FetchTooLarge, Mirror
from bot.git.repository import GitError
from bot.github.client import Client
from bot.server.config import PREFIX, Config
from bot.server.doctor.diagnosis import Diagnosis, failed, ok, warning


async def check_fetch(client: Client, config: Config, installations: Iterable[int]) -> Diagnosis:
    for installation in installations:
        granted = await client.post(
            f"/app/installations/{installation}/access_tokens",
            data={"permissions": {"contents": "read"}},
        )
        token = granted["token"]
        listed = await client.getitem("/installation/repositories?per_page=100", oauth_token=token)
        # The smallest that has a commit. GitHub's size lags, so 0 may have one too.
        by_size = sorted(listed["repositories"], key=lambda found: found["size"] or float("inf"))
        for repository in by_size[:1]:
            name, branch = repository["full_name"], repository["default_branch"]
            return await asyncio.to_thread(_fetch, config, name, branch, token)
    return warning("fetch", "There is no repository to try.", "Give the App a repository.")


def _fetch(config: Config, name: str, branch: str, token: str) -> Diagnosis:
    url = f"{config.web_url}/{name}.git"
    try:
        with tempfile.TemporaryDirectory(prefix="wedgewatch-") as folder:
            mirror = Mirror(Path(folder), url, token, config.fetch_limit_mb)
            mirror.fetch({"doctor": f"refs/heads/{branch}"}, depth=1)
    except FetchTooLarge as error:
        return failed("fetch", f"For {name}, {error}.", f"Raise {PREFIX}FETCH_LIMIT_MB.")
    except GitError as error:
        if "couldn't find remote ref" in str(error):
            return ok("fetch", f"git reaches {name}, which is empty.")
        remedy = (
            f"Check {PREFIX}GITHUB_URL. Name a proxy in HTTPS_PROXY, and a private certificate "
            "authority in SSL_CERT_FILE."
        )
        return failed("fetch", f"{name} cannot be fetched: {error}.", remedy)
    except OSError:
        remedy = "Mount a writable /tmp, or set TMPDIR."
        return warning("fetch", "There is no temporary folder to try it in.", remedy)
    return ok("fetch", f"git fetched {name} from {config.web_url}.")
