"""What is stored for a delivery. Stored jobs outlive upgrades: only add fields, with defaults."""

from msgspec import Struct

MERGE_GROUP_PREFIX = "merge-group:"


class Recheck(Struct, frozen=True):
    comment_id: int
    user: str
    is_author: bool


class Job(Struct, frozen=True, kw_only=True):
    """A hint that something needs a review. The pull request itself is read afresh."""

    delivery: str
    installation: int
    repository_id: int
    repository: str
    default_branch: str
    number: int | None = None
    """None to review whichever open pull requests have `head_sha`, or a merge group."""
    head_sha: str | None = None
    previous_sha: str | None = None
    """The head that a push replaced."""
    merge_group_base: str | None = None
    recheck: Recheck | None = None

    @property
    def subject(self) -> str:
        """What the job is about within its repository. It is the check run's `external_id`."""
        if self.merge_group_base:
            return MERGE_GROUP_PREFIX + self.merge_group_base
        return str(self.number or "")

    @property
    def lane(self) -> str:
        """Jobs of one lane never run together."""
        return f"{self.repository_id}/{self.number or self.head_sha}"
