"""The sources that a repository already uses, and so the only ones for which a login is spent.

Otherwise a pull request could name any private source, and read it in the report.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from bot.git.repository import GitError
from bot.git.snapshot import Snapshot
from bot.tools.fetching.addresses import canonical

_FILES = re.compile(r"(\.(ya?ml|json|gotmpl)|(^|/)(Kustomization|\.gitmodules))$")
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_DOCUMENT_START = re.compile(r"(?m)^---")
_VALUE = r"""["']?\s*[:=]\s*["']?([^\s"',{}\[\]]+)"""
_LIST_ITEM = re.compile(r"""[-\[,]\s+["']?([^\s"',\]]+/[^\s"',\]]+)""")
_KUSTOMIZATION = r"(?i)(^|/)kustomization(\.ya?ml)?$"
_CHART = r"(^|/)(Chart|requirements)\.yaml$"
# A server may read such an address as another than we do.
_AMBIGUOUS = re.compile(r"[?#%;\\]|\.\.")


class _Use(NamedTuple):
    path: str
    document: str
    keys: str


# A link in an annotation or a ConfigMap is no use of a source.
_ADDRESSES = (
    _Use("", "", "repoURL"),
    _Use("", r"kind\W+((Git|Helm|OCI)Repository|FluxInstance)\b", "url"),
    _Use(_CHART, "", "repository"),
    _Use(_KUSTOMIZATION, "", "repo"),
    _Use("helmfile", "", "url|chart"),
    _Use(r"\.gitmodules$", "", "url"),
)
_CHART_NAMES = (_Use("", "", "chart"), _Use(_CHART, "", "name"), _Use(_KUSTOMIZATION, "", "name"))


class KnownSources:
    def __init__(self, snapshot: Snapshot | None) -> None:
        """`snapshot` is one that the change does not control."""
        self._snapshot = snapshot

    def includes(self, url: str, chart: str = "", is_git: bool = False) -> bool:
        address = canonical(url)
        if not address or _AMBIGUOUS.search(url + chart):
            return False
        if chart:
            is_in_repository = address in self._addresses and chart in self._chart_names
            return is_in_repository or f"{address}/{chart}".lower() in self._addresses
        # A remote base names a folder in its repository.
        return address in self._addresses or any(
            base == address or (is_git and base.startswith(f"{address}/")) for base in self._bases
        )

    @cached_property
    def _documents(self) -> list[tuple[str, str]]:
        if not self._snapshot:
            return []
        return [
            (path, document)
            for path, blob in self._snapshot.read(filter(_FILES.search, self._snapshot.blob_ids))
            for document in _DOCUMENT_START.split(
                _COMMENT.sub("", blob.data.decode(errors="replace"))
            )
        ]

    def _values(self, uses: tuple[_Use, ...]) -> Iterator[str]:
        for use in uses:
            for path, text in self._documents:
                if re.search(use.path, path) and re.search(use.document, text):
                    yield from re.findall(rf"(?<![\w./-])(?:{use.keys}){_VALUE}", text)

    @cached_property
    def _addresses(self) -> set[str]:
        return {
            canonical(f"{self._own_address}/{url}" if url.startswith("../") else url)
            for url in self._values(_ADDRESSES)
        }

    @cached_property
    def _chart_names(self) -> set[str]:
        return {name.rpartition("/")[2] for name in self._values(_CHART_NAMES)}

    @cached_property
    def _bases(self) -> set[str]:
        lists = (text for path, text in self._documents if re.search(_KUSTOMIZATION, path))
        return {canonical(entry) for text in lists for entry in _LIST_ITEM.findall(text)}

    @cached_property
    def _own_address(self) -> str:
        """A submodule's address may be relative to it."""
        with suppress(GitError):
            if self._snapshot:
                url = self._snapshot.repository.run("config", "remote.origin.url")
                return canonical(url.decode(errors="replace"))
        return ""
