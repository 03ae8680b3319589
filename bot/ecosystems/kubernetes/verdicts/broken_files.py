"""What becomes of the files that cannot be read: an error, an unchecked entry, or nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from posixpath import commonpath, splitext

from bot.files.failures import NotReviewed, OtherToolsFile, Reading, Unsupported
from bot.files.paths import ROOT, folder_of
from bot.model import Change, Chart, KubernetesObject, Resource, Unchecked, code_list
from bot.review.findings import Placed, file_finding
from bot.review.own_rules import UNREADABLE_MANIFEST


class BrokenFiles:
    def __init__(self, base: Reading, head: Reading) -> None:
        self._failed_in_base = base.failures.keys()
        self._manifests = {
            it.source.path for it in base.resources if isinstance(it, KubernetesObject | Chart)
        }
        # Deleting a template changes a chart as much as editing one does.
        unsupported = {
            path: it for path, it in base.failures.items() if isinstance(it, Unsupported)
        }
        self._failures = unsupported | {
            path: failure
            for path, failure in head.failures.items()
            if path in self._manifests or not isinstance(failure, OtherToolsFile)
        }
        self._places_in_doubt = {
            path if isinstance(failure, Unsupported) else folder_of(path)
            for path, failure in self._failures.items()
        }
        # `web.yaml` may have become `web.yaml.j2`.
        self._places_in_doubt.update(
            splitext(path)[0] for path in self._failures if path.count(".") > 1
        )

    def may_hide(self, change: Change[Resource]) -> bool:
        """Whether a Resource that seems removed may live on in a file that cannot be read."""
        path = change.resource.source.path
        places = {path, folder_of(path), change.resource.target.name}
        return change.after is None and not places.isdisjoint(self._places_in_doubt)

    def findings(self) -> Iterator[Placed]:
        for path, failure in self._failures.items():
            if failure.refused and failure.at and path in self._manifests:
                message = (
                    f"Applying this file will fail, because {failure.reason}. "
                    "It could be read before this change. Mend this line."
                )
                yield file_finding(UNREADABLE_MANIFEST, failure.at, message)

    def unchecked(self, reported: Collection[str]) -> Iterator[Unchecked]:
        """The failures in files other than those that have a finding to say so."""
        unread = defaultdict(list)
        for path, failure in self._failures.items():
            if isinstance(failure, NotReviewed):
                unread[failure.reason].append(path)
            elif path not in reported:
                is_new = path not in self._failed_in_base and not isinstance(failure, Unsupported)
                yield Unchecked(path, str(failure), is_new)
        for reason, paths in unread.items():
            yield one_entry(paths, reason)


def one_entry(paths: Iterable[str], reason: str) -> Unchecked:
    """For all the paths that one cause leaves unchecked."""
    distinct = sorted(set(paths))
    listed = f" ({code_list(distinct)})" if distinct[1:] else ""
    return Unchecked(commonpath(distinct) or ROOT, reason + listed, is_new=False)
