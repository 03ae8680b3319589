"""What becomes of the files that cannot be read: an error, an unchecked entry, or nothing."""

from collections.abc import Collection, Iterator

from bot.model import Change, Chart, KubernetesObject, Resource, Unchecked
from bot.readers.reading import OtherToolsFile, Reading, Unsupported
from bot.readers.scope import folder_of
from bot.review.configuration import Mistake
from bot.review.findings import Placed, file_finding
from bot.review.own_rules import INVALID_SETTINGS, UNREADABLE_MANIFEST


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
        for path, failure in self._failures.items():
            if path not in reported:
                is_new = path not in self._failed_in_base and not isinstance(failure, Unsupported)
                yield Unchecked(path, str(failure), is_new)


def settings_findings(before: list[Mistake], after: list[Mistake]) -> Iterator[Placed]:
    known = {mistake.message for mistake in before}
    for message, mistake in {it.message: it for it in after if it.message not in known}.items():
        consequence = "After the merge, every review would use the default settings."
        yield file_finding(INVALID_SETTINGS, mistake.at, f"{message} {consequence}")
