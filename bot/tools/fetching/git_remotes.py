"""Fetches one commit of another repository, as a pack. Git dials only what the guard has passed."""

import re
import subprocess
import time
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from bot.git.network import git_environment, proxy_for
from bot.model.kubernetes.versions import newest_within
from bot.tools.fetching.downloads import MAX_DOWNLOAD_BYTES, Downloader
from bot.tools.fetching.errors import NoSuchVersion, Refused, Unavailable
from bot.tools.fetching.guard import addresses_of
from bot.tools.fetching.logins import Login

TIMEOUT_S = 60.0
COMMIT_ID = re.compile(r"[0-9a-f]{40}")

_SERVICE = "/info/refs?service=git-upload-pack"
_ABBREVIATED = re.compile(r"[0-9a-f]{7,39}")
_REF_NAME = re.compile(r"refs/[\w./+@-]+")
_PINS_ADDRESSES = 2, 37


class GitRemote:
    def __init__(self, url: str, downloader: Downloader, login: Login | None) -> None:
        """The first request is our own, since git would follow a redirect to anywhere."""
        self._downloader = downloader
        answer = downloader.get(url + _SERVICE, login, {"git-protocol": "version=2"})
        answer.whole("its repository")
        if "git-upload-pack" not in answer.headers.get("content-type", ""):
            raise Refused("its address is no git repository's")
        self._serves_any_commit = b"version 2" in answer.body[:64]
        self._route = route = answer.route
        config = {
            "protocol.allow": "never",
            f"protocol.{urlsplit(route.url).scheme}.allow": "always",
        }
        if not (route.is_listed or proxy_for(route.url)):
            config["http.curloptResolve"] = self._pinned()
        authorization = login.authorization if login and login.goes_to(route.url) else ""
        self._environment = git_environment(route.url.removesuffix(_SERVICE), authorization, config)

    def resolve(self, revision: str) -> tuple[str, str]:
        """The commit, and the name by which to ask for it."""
        if COMMIT_ID.fullmatch(revision):
            return revision, revision
        refs = self._refs
        if _REF_NAME.fullmatch(revision) and revision not in refs:
            refs = self._listed("origin", revision)
        names = (f"{start}{revision}" for start in ("", "refs/", "refs/tags/", "refs/heads/"))
        if name := next(filter(refs.__contains__, names), None):
            return refs[name], name
        if _ABBREVIATED.fullmatch(revision):
            raise Unavailable("a commit can be fetched only by its whole id")
        tags = [name.removeprefix("refs/tags/") for name in refs if name.startswith("refs/tags/")]
        if newest := newest_within(tags, revision):
            return refs[f"refs/tags/{newest}"], f"refs/tags/{newest}"
        raise NoSuchVersion("its repository has no such revision")

    def pack(self, name: str) -> bytes:
        """All objects of that one commit."""
        options = "--quiet", "--no-tags", "--depth=1", "--no-recurse-submodules", "--end-of-options"
        with TemporaryDirectory(prefix="wedgewatch-") as folder:
            self._git(folder, "init", "--quiet", "--bare", "--template=")
            self._git(folder, "fetch", *options, "origin", name)
            return next(Path(folder).glob("objects/pack/*.pack")).read_bytes()

    @cached_property
    def _refs(self) -> dict[str, str]:
        # Asked for everything, GitHub lists each pull request too.
        return self._listed("--heads", "--tags", "origin") | self._listed("origin", "HEAD")

    def _listed(self, *arguments: str) -> dict[str, str]:
        with TemporaryDirectory(prefix="wedgewatch-") as folder:
            listing = self._git(folder, "ls-remote", *arguments)
        # A tag's commit follows the tag, under the same name.
        return {name: commit for commit, name in re.findall(r"(\w+)\t([^\n^]+)", listing)}

    def _git(self, folder: str, *arguments: str) -> str:
        host, started, output = self._route.host, time.monotonic(), Path(folder, "output")
        # Git cannot cap a fetch. It writes what arrives to one file, whose size the kernel can cap.
        capped = f'ulimit -f {MAX_DOWNLOAD_BYTES // 512} && exec git "$@"'
        try:
            with output.open("wb") as file:
                run = subprocess.run(
                    ["sh", "-c", capped, "git", *arguments],
                    cwd=folder,
                    env=self._environment,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    timeout=TIMEOUT_S,
                )
        except subprocess.TimeoutExpired:
            reason = f"`{host}` takes longer than the limit of {TIMEOUT_S:g} s"
            raise self._downloader.give_up_on(host, reason, started) from None
        if not run.returncode:
            return output.read_text(errors="replace")
        if b"not our ref" in run.stderr and self._serves_any_commit:
            raise NoSuchVersion("its repository has no such revision")
        if any(file.stat().st_size >= MAX_DOWNLOAD_BYTES for file in Path(folder).rglob("*")):
            limit = MAX_DOWNLOAD_BYTES // 2**20
            raise Unavailable(f"its download is past the limit of {limit} MiB")
        raise Refused(f"git cannot fetch it from `{host}`")

    def _pinned(self) -> str:
        if _git_version() < _PINS_ADDRESSES:
            raise Unavailable("fetching from a host that is not listed needs git 2.37 or later")
        try:
            found = addresses_of(self._route)
        except OSError:
            raise Unavailable(f"`{self._route.host}` does not answer") from None
        parts = urlsplit(self._route.url)
        spelled = ",".join(f"[{address}]" if ":" in address else address for address in found)
        return f"{parts.hostname}:{parts.port or 443}:{spelled}"


@cache
def _git_version() -> tuple[int, ...]:
    said = subprocess.run(["git", "version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", said)[:2]))
