"""The charts that this repository publishes, as its history had them at each version."""

import re
from contextlib import suppress
from functools import cache, cached_property
from threading import Lock

from bot.ecosystems.kubernetes.sources.charts import CHART_FILE, packaging_chart
from bot.ecosystems.kubernetes.sources.local_charts import Dependency, LocalCharts
from bot.ecosystems.kubernetes.sources.own_repository import OwnRepository
from bot.files.contents import BlobStore, Contents
from bot.files.paths import join
from bot.git.repository import GitError
from bot.git.snapshot import Snapshot
from bot.model.kubernetes.versions import newest_within
from bot.tools.fetching.addresses import canonical

_VERSION = re.compile(rb"""(?m)^version:\s*["']?([^\s"'#]+)""")
_ACCOUNT = re.compile(r"([\w-]+)\.git(?:hub|lab)\.io/|(?:ghcr\.io|git(?:hub|lab)\.com)/([\w-]+)/")


class OwnReleases:
    def __init__(self, base: Contents, own: OwnRepository) -> None:
        """Both sides take them from base's history, since head's versions are not published yet."""
        self._base, self._own, self._charts = base, own, LocalCharts(base)
        self._repository, self._lock = base.snapshot.repository, Lock()
        self._commits, self._at = cache(self._first_commits), cache(self._contents_at)

    def folder_of(self, dependency: Dependency) -> str | None:
        """That of the chart here which is published at the dependency's address."""
        address = canonical(dependency.repository)
        namesakes = self._by_name.get(dependency.name, ()) if address else ()
        return next((folder for folder in namesakes if self._goes_to(folder, address)), None)

    def find(self, dependency: Dependency, versions: str) -> tuple[Contents, str] | None:
        """The files that hold the newest of a range of versions, and its folder there."""
        if not (folder := self.folder_of(dependency)):
            return None
        with self._lock, suppress(GitError):
            commits = self._commits(folder)
            if version := newest_within(commits, versions or "*"):
                tagged = self._tagged(f"{dependency.name}-{version}")
                contents = self._at(tagged or commits[version])
                return (contents, folder) if contents.has(join(folder, CHART_FILE)) else None
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder in self._charts.folders:
            if packaging_chart(folder, self._base.blob_ids) == folder:
                found.setdefault(str(self._charts.description(folder).get("name")), []).append(
                    folder
                )
        return found

    def _goes_to(self, folder: str, address: str) -> bool:
        """By the account that hosts both, or by how the chart's README says to install it."""
        if _account(address) and _account(address) == _account(canonical(self._own.url)):
            return True
        command = rf"(?i)helm (repo add \S+|install .*|upgrade .*) +\w+://{re.escape(address)}\b"
        readmes = self._base.texts([join(folder, "README.md"), "README.md"]).values()
        return self._charts.is_published and any(re.search(command, one.text) for one in readmes)

    def _first_commits(self, folder: str) -> dict[str, str]:
        """By version. A chart is published when its version first reaches the branch."""
        tip = self._base.snapshot.commit or "HEAD"
        revisions = self._repository.revisions_of(tip, join(folder, CHART_FILE))
        blobs = dict(self._repository.blobs({blob_id for _, blob_id in revisions}))
        versions = ((_VERSION.search(blobs[blob_id].data), commit) for commit, blob_id in revisions)
        return {found[1].decode(errors="replace"): commit for found, commit in versions if found}

    def _tagged(self, name: str) -> str | None:
        with suppress(GitError):
            return self._repository.commit(f"refs/tags/{name}")
        return None

    def _contents_at(self, commit: str) -> Contents:
        snapshot = Snapshot.of_commit(self._repository, commit)
        self._repository.expect(snapshot.blob_ids.values())
        return Contents(snapshot, BlobStore(), commit)


def _account(address: str) -> str:
    found = _ACCOUNT.match(f"{address}/")
    return found[1] or found[2] if found else ""
