"""What is stored for a delivery. Stored jobs outlive upgrades: only add fields, with defaults."""

import re
from typing import Any

from msgspec import Struct, structs

_SUBJECT = re.compile(r"(?:merge-group:(?P<base>\w+):?)?(?P<number>[0-9]{1,18})?")


class Command(Struct, frozen=True):
    name: str
    argument: str = ""


class CommandComment(Struct, frozen=True):
    id: int
    written_at: float
    is_by_author: bool
    commands: tuple[Command, ...]


class Job(Struct, frozen=True, kw_only=True):
    """A hint that something needs a review. The pull request itself is read afresh."""

    delivery: str
    installation: int
    repository_id: int
    repository: str
    """Its name at the time. Empty if the stored job was damaged."""
    default_branch: str
    sender: str
    number: int | None = None
    """The pull request, or the one that a merge group adds. None for whatever has `head_sha`."""
    head_sha: str | None = None
    previous_sha: str | None = None
    """The head that a push replaced."""
    merge_group_base: str | None = None
    merge_group_branch: str | None = None
    """The branch whose queue the group is in."""
    is_forced: bool = False
    """The head needs a review even if it has had one."""
    comment: CommandComment | None = None
    revisits: int = 0
    """How often the server has come back by itself to a check that a lasting fault failed."""

    @property
    def subject(self) -> str:
        """What the job is about within its repository. It is the check run's `external_id`."""
        group = f"merge-group:{self.merge_group_base}:" if self.merge_group_base else ""
        return f"{group}{self.number or ''}"

    @property
    def lane(self) -> str:
        """Jobs of one lane never run side by side."""
        if self.merge_group_base:
            return f"{self.repository_id}/merge-group/{self.head_sha}"
        return f"{self.repository_id}/{self.number or self.head_sha}"

    def follow_up(self, subject: str, head_sha: str) -> "Job":
        """A job that has another subject of the same repository reviewed again."""
        fields = subject_fields(subject)
        return self._derived(f"{head_sha}/{subject}", head_sha=head_sha, is_forced=True, **fields)

    def revisit(self) -> "Job":
        """A job that reviews the head, unless that has been done by then."""
        count = self.revisits + 1
        return self._derived(f"{self.subject}/revisit-{count}", revisits=count)

    def repeat(self) -> "Job":
        """A job that carries out the same commands."""
        count = self.revisits + 1
        return self._derived(f"repeat-{count}", revisits=count, comment=self.comment)

    def _derived(self, name: str, **fields: Any) -> "Job":
        plain = {"head_sha": None, "previous_sha": None, "is_forced": False, "comment": None}
        delivery = f"{self.delivery.partition('/')[0]}/{name}"
        return structs.replace(self, delivery=delivery, **(plain | fields))


class Removal(Struct, frozen=True):
    """The App was uninstalled, or lost some repositories."""

    delivery: str
    installation: int
    repository_ids: tuple[int, ...] | None
    """None for them all."""


def subject_fields(subject: str) -> dict[str, Any]:
    """The reverse of `Job.subject`."""
    match = _SUBJECT.fullmatch(subject)
    base, number = match.groups() if match else (None, None)
    return {"merge_group_base": base, "number": int(number) if number else None}
