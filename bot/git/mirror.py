"""The server's cached copy of a remote repository: recent commits and trees, blobs on demand."""

import base64
import fcntl
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import tenacity

from bot.git.network import git_environment
from bot.git.repository import HISTORY_COMMITS, MAX_FILE_BYTES, Blob, GitError, Repository

_BLOBS_PER_FETCH = 2000
_ULIMIT_BLOCK_BYTES = 512
_WHOLE_HISTORY = 2**31 - 1


class FetchError(GitError):
    """The remote did not deliver. Trying again later may work."""


class FetchTooLarge(GitError):
    pass


class UnrelatedHistories(GitError):
    pass


class Mirror(Repository):
    def __init__(self, folder: Path, url: str, token: str, fetch_limit_mb: int) -> None:
        """The limit is on all that is fetched through this object."""
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        super().__init__(folder, git_environment(url, f"Basic {login}"))
        self._fetch_limit_mb = fetch_limit_mb
        self._bytes_left = fetch_limit_mb * 2**20
        self._fetched_commits: list[str] = []
        self._missing_blobs: set[str] | None = None

    def fetch(self, sources: Mapping[str, str], depth: int = HISTORY_COMMITS + 1) -> list[str]:
        """Fetch each commit or ref under a local name, and return the commits in that order.

        The names stay as refs, so that the next fetch brings only what is new.
        """
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        refs = {f"refs/wedgewatch/{name}": source for name, source in sources.items()}
        with self._lock():
            if not (self.folder / "HEAD").exists():
                self.run("init", "--quiet", "--bare", "--template=")
            refspecs = [f"+{source}:{ref}" for ref, source in refs.items()]
            self._fetch([f"--depth={depth}"], refspecs)
            commits = [self.commit(ref) for ref in refs]
        self._fetched_commits += commits
        self._missing_blobs = None
        return commits

    def deep_merge_base(self, base: str, head: str) -> str:
        """For two fetched commits. It fetches as much more of their history as that takes."""
        with self._lock():
            for depth in (HISTORY_COMMITS * 10, _WHOLE_HISTORY):
                if self._is_cut_between(base, head):
                    self._fetch([f"--depth={depth}"], [base, head])
            try:
                return self.merge_base(base, head)
            except GitError:
                raise UnrelatedHistories("base and head have no commit in common") from None

    def _is_cut_between(self, base: str, head: str) -> bool:
        """Where either side's own commits end at a cut, git finds no merge base, or a wrong one."""
        file = self.folder / "shallow"
        cuts = set(file.read_bytes().split()) if file.exists() else set()
        return not cuts.isdisjoint(self.run("rev-list", f"{base}...{head}").split())

    def _listed_tags(self) -> str:
        return self.run("ls-remote", "--tags", "origin").decode(errors="replace")

    def expect(self, blob_ids: Iterable[str]) -> None:
        # Asking for a blob that is already here costs nothing.
        self._missing().update(blob_ids)

    def blobs(self, ids: Collection[str]) -> Iterator[tuple[str, Blob]]:
        # Left to itself, git would fetch each missing blob in a request of its own.
        missing = self._missing()
        wanted = sorted(missing.intersection(ids))
        for start in range(0, len(wanted), _BLOBS_PER_FETCH):
            with self._lock():
                batch = wanted[start : start + _BLOBS_PER_FETCH]
                self._fetch([], batch, config=["-c", "fetch.negotiationAlgorithm=noop"])
        missing.difference_update(wanted)
        for blob_id, blob in super().blobs(ids):
            # Git announces a blob's size before it finds that its pack is damaged.
            if len(blob.data) < min(blob.size, MAX_FILE_BYTES):
                raise GitError(f"git: the mirror's copy of {blob_id} is damaged")
            yield blob_id, blob

    def _missing(self) -> set[str]:
        if self._missing_blobs is None:
            trees = [f"{commit}^{{tree}}" for commit in self._fetched_commits]
            listing = self.run("rev-list", "--objects", "--quiet", "--missing=print", *trees)
            self._missing_blobs = {line[1:] for line in listing.decode().split()}
        return self._missing_blobs

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(FetchError),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_exponential(0.2),
        reraise=True,
    )
    def _fetch(self, options: list[str], wanted: list[str], config: Collection[str] = ()) -> None:
        fixed = ["--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin"]
        stdin = "".join(f"{it}\n" for it in wanted).encode()
        # Git cannot cap a fetch. It writes what arrives to one file, whose size the kernel can cap.
        blocks = self._bytes_left // _ULIMIT_BLOCK_BYTES + 1
        capped = ["-c", f"alias.capped-fetch=!ulimit -f {blocks} && exec git fetch", "capped-fetch"]
        before = self._pack_bytes()
        try:
            self.run(*config, *capped, *fixed, *options, "origin", stdin=stdin)
        except GitError as error:
            raise FetchError(str(error)) from None
        finally:
            self._bytes_left -= self._pack_bytes() - before
            if self._bytes_left <= 0:
                raise FetchTooLarge(
                    f"it had to fetch more than the limit of {self._fetch_limit_mb} MB"
                )

    def _pack_bytes(self) -> int:
        """A pack that broke off counts too."""
        return sum(it.stat().st_size for it in (self.folder / "objects/pack").glob("*"))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with (self.folder / "wedgewatch.flock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # A killed fetch leaves this behind, and no other can be running.
            (self.folder / "shallow.lock").unlink(missing_ok=True)
            yield
