"""The repositories that one review reads: this one, its other revisions, and those elsewhere."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from threading import Lock

from bot.ecosystems.kubernetes.sources.origins import Origin, Standing
from bot.ecosystems.kubernetes.sources.own_releases import OwnReleases
from bot.ecosystems.kubernetes.sources.own_repository import OwnRepository, is_in
from bot.ecosystems.kubernetes.sources.plain_files import PlainFiles
from bot.files.contents import BlobStore, Contents
from bot.git.repository import GitError, Repository
from bot.git.snapshot import Snapshot
from bot.tools.fetching.errors import Unavailable
from bot.tools.toolbox import Toolbox


class Repositories:
    def __init__(
        self,
        sides: Sequence[Contents],
        changed: Collection[str],
        tools: Toolbox,
        written: Callable[[], Iterable[PlainFiles]],
        origins_of: Callable[[str], Sequence[Sequence[Origin]]],
    ) -> None:
        """`origins_of` gives a Target's, for each side that has it."""
        # A listing of all Targets compares with no files at all.
        self.sides = [side for side in sides if side.blob_ids] or sides
        self.changed = changed
        self.own = OwnRepository(self.sides, written)
        self.releases = OwnReleases(self.sides[0], self.own)
        self.urls: dict[str, str] = {}
        """Of those that were read, by their label."""
        self._tools, self._origins_of = tools, origins_of
        self._contents: dict[tuple[int, str], Contents] = {}
        self._stored = cache(stored_snapshot)
        self._lock = Lock()

    def contents(self, origin: Origin, stores: Iterable[Repository] = ()) -> Contents:
        """`stores` are local repositories that may have it. Raises Unavailable."""
        if not origin.is_artifact and (origin.is_here or origin.address in self.own.addresses):
            stores = [self.sides[0].snapshot.repository]
        with self._lock:
            found = (self._stored(store, origin.revision) for store in stores)
            snapshot = next(filter(None, found), None)
        snapshot = snapshot or self._fetched(origin)
        if (key := (id(snapshot), origin.address)) not in self._contents:
            self.urls[origin.address] = origin.url
            self._contents.setdefault(key, Contents(snapshot, BlobStore(), origin.address))
        return self._contents[key]

    def has(self, path: str) -> bool:
        """Whether either side of this repository has the file."""
        return any(side.has(path) for side in self.sides)

    def revisions_taken(self, target: str, origins: Sequence[Origin]) -> list[Origin]:
        """The revisions of this repository from which a Target is rendered, in place of the commit.

        While a revision stays, the commit stands for it, so that an edit is reviewed when it is
        made. Where one cannot be had, both sides do without, or they would differ for that alone.
        """
        sides = self._origins_of(target) or [origins]
        phrases = [{origin.phrase for origin in side} for side in sides]
        is_moved = phrases[0] - phrases[-1] and phrases[-1] - phrases[0]
        moved = phrases[0] ^ phrases[-1] if is_moved else set()
        wanted = [
            origin
            for side in sides
            for origin in side
            if origin.is_here and not origin.follows_the_tip
            if origin.phrase in moved or not self._has_paths(origin)
        ]
        with suppress(Unavailable):
            return [origin for origin in wanted if self.contents(origin)]
        return []

    def shown_by_commit(self, target: str, origins: Sequence[Origin]) -> set[str]:
        """The phrases of the origins which are certain to be the commit under review."""
        both = (origin for side in self._origins_of(target) for origin in side)
        branches = {origin.revision for origin in both if _is_the_commit(origin)} - {"HEAD"}
        # Only one of `main` and `master` can be the branch that the change goes to.
        return {origin.phrase for origin in origins if _is_the_commit(origin) and len(branches) < 2}

    def _has_paths(self, origin: Origin) -> bool:
        """A pin outlives its path's removal. A branch may be the one that the change goes to."""
        sides = (all(is_in(side, path) for path in origin.paths) for side in self.sides)
        return all(sides) if origin.is_pinned else any(sides)

    def _fetched(self, origin: Origin) -> Snapshot:
        if not origin.url:
            raise Unavailable("the repository does not show where to get it")
        if not origin.is_artifact:
            return self._tools.fetcher.snapshot(origin.url, origin.revision)
        reference, versions = ("", origin.revision) if origin.is_range else (origin.revision, "")
        return self._tools.fetcher.artifact(origin.url, reference, versions)


def _is_the_commit(origin: Origin) -> bool:
    return origin.standing is Standing.KNOWN and origin.follows_the_tip and bool(origin.url)


def stored_snapshot(repository: Repository, revision: str) -> Snapshot | None:
    """None unless the local object store has the revision with all its files."""
    branch = revision.removeprefix("refs/heads/")
    # These would be git's own notation, such as `HEAD~2`.
    if any(sign in revision for sign in "~^:@ *<>=\0"):
        return None
    for name in (f"refs/remotes/origin/{branch}", revision):
        with suppress(GitError):
            commit = repository.commit(name)
            listing = "rev-list", "--objects", "--quiet", "--missing=print", f"{commit}^{{tree}}"
            return None if repository.run(*listing) else Snapshot.of_commit(repository, commit)
    return None
