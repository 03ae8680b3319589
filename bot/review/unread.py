"""What becomes of the files that cannot be read. They are unchecked, and never look deleted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from posixpath import commonpath, splitext

from bot.files.failures import NotReviewed, OtherToolsFile, Reading, Unreadable, Unsupported
from bot.files.paths import ROOT, folder_of
from bot.model import Change, Resource, Unchecked, code_list


class UnreadFiles:
    def __init__(self, base: Reading, head: Reading, unclaimed: Collection[str] = ()) -> None:
        """`unclaimed` are files that no reader took."""
        self._failed_in_base = base.failures.keys()
        self._read_in_base = {resource.source.path for resource in base.resources}
        # Deleting a file that is never read changes as much as editing one does.
        self.failures = {
            path: failure
            for path, failure in base.failures.items()
            if isinstance(failure, Unsupported)
        } | {
            path: failure
            for path, failure in head.failures.items()
            if path in self._read_in_base or not isinstance(failure, OtherToolsFile)
            if path not in unclaimed
        }
        self._places_in_doubt = {
            path if isinstance(failure, Unsupported) else folder_of(path)
            for path, failure in self.failures.items()
        }.union(unclaimed)
        # `web.yaml` may have become `web.yaml.j2`.
        self._places_in_doubt.update(
            splitext(path)[0] for path in (*self.failures, *unclaimed) if path.count(".") > 1
        )

    def may_hide(self, change: Change[Resource]) -> bool:
        """Whether a Resource that seems removed may live on in a file that cannot be read."""
        path = change.resource.source.path
        places = {path, folder_of(path), change.resource.target.name}
        return change.after is None and not places.isdisjoint(self._places_in_doubt)

    @property
    def broken(self) -> dict[str, Unreadable]:
        """Those that could be read in base, and that the real tool now refuses too."""
        return {
            path: failure
            for path, failure in self.failures.items()
            if failure.refused and failure.at and path in self._read_in_base
        }

    def unchecked(self, reported: Collection[str] = ()) -> Iterator[Unchecked]:
        """`reported` files have a finding that says so."""
        reasons = {}
        for path, failure in self.failures.items():
            if isinstance(failure, NotReviewed):
                reasons[path] = failure.reason
            elif path not in reported:
                is_new = path not in self._failed_in_base and not isinstance(failure, Unsupported)
                yield Unchecked(path, str(failure), is_new)
        yield from by_reason(reasons)


def by_reason(reasons: Mapping[str, str]) -> Iterator[Unchecked]:
    groups = defaultdict(list)
    for path, reason in sorted(reasons.items()):
        groups[reason].append(path)
    return (one_entry(paths, reason) for reason, paths in groups.items())


def one_entry(paths: Iterable[str], reason: str) -> Unchecked:
    """For all the paths that one cause leaves unchecked."""
    distinct = sorted(set(paths))
    listed = f" ({code_list(distinct)})" if distinct[1:] else ""
    return Unchecked(commonpath(distinct) or ROOT, reason + listed, is_new=False)
