"""The change under review, as files."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import filterfalse

from bot.files.contents import BlobStore, Contents
from bot.files.hunks import Hunk, hunks_between
from bot.files.scope import Scope
from bot.files.sorts import is_prose
from bot.files.workspace import Workspace
from bot.git.repository import Blob, Revision
from bot.git.snapshot import Snapshot
from bot.model import Settings
from bot.review.claims import all_claims
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox


class Proposal:
    def __init__(
        self,
        base: Snapshot,
        head: Snapshot,
        settings: Settings,
        options: RenderOptions,
        base_tip: str | None = None,
        governing: Snapshot | None = None,
    ) -> None:
        """`governing` is the side that the settings come from."""
        self._store, self._base_tip = BlobStore(), base_tip
        self.settings = settings
        self.claims = list(all_claims())
        packages = dict(entry for claims in self.claims for entry in claims.packages.items())
        scope = Scope(settings, base.blob_ids, head.blob_ids, packages)
        tools = Toolbox(options, governing)
        self.base = Workspace(Contents(base, self._store), settings, scope, tools)
        self.head = self.base.on(Contents(head, self._store))
        differing = self.head.contents.changed_since(self.base.contents)
        self.changed = frozenset(filterfalse(scope.is_skipped, differing))
        self.skipped = tuple(sorted(filterfalse(is_prose, differing - self.changed)))
        self.hunks = cache(self._hunks)
        self.history = cache(self._history)

    @cached_property
    def base_tip(self) -> Workspace:
        """The base branch as it is now."""
        base = self.base.contents.snapshot
        if self._base_tip in (None, base.commit):
            return self.base
        snapshot = Snapshot.of_commit(base.repository, self._base_tip or "")
        return self.base.on(Contents(snapshot, self._store))

    def earlier_versions(self, path: str, limit: int) -> list[Blob]:
        """What a file held before base, the newest first."""
        base = self.base.contents.snapshot
        blob_ids = [base.blob_ids.get(path, "")]
        for revision in (commit[path] for commit in self.history() if path in commit):
            if revision.new == blob_ids[-1] and revision.old:
                blob_ids.append(revision.old)
        wanted = blob_ids[1 : limit + 1]
        return [blob for _, blob in base.repository.blobs(wanted)] if wanted else []

    def _hunks(self, path: str) -> list[Hunk]:
        if path not in self.changed:
            return []
        return list(hunks_between(self.base.contents.text(path), self.head.contents.text(path)))

    def _history(self) -> Sequence[Mapping[str, Revision]]:
        repository = self.base.contents.snapshot.repository
        return repository.history(self._base_tip) if self._base_tip else ()
