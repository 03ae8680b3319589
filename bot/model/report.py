"""The result of a review."""

from dataclasses import dataclass
from dataclasses import field as attribute
from enum import StrEnum

from bot.model.causes import Cause, cause_of
from bot.model.secrets import KnownSecrets
from bot.model.text import Edit, Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTICE = "notice"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Effect(StrEnum):
    """What happens after the merge."""

    REJECTED = "rejected"
    IGNORED = "ignored"
    LOOPS = "loops"
    DESTROYS = "destroys"
    BREAKS = "breaks"
    UNRELEASED = "unreleased"


class Conclusion(StrEnum):
    FAILURE = "failure"
    NEUTRAL = "neutral"
    SUCCESS = "success"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Conclusion).index(self)


class When(StrEnum):
    BEFORE_MERGE = "before-merge"
    BEFORE_APPLY = "before-apply"
    AFTER_APPLY = "after-apply"


class BumpPolicy(StrEnum):
    EACH_PULL_REQUEST = "each-pull-request"
    AT_RELEASE = "at-release"


class PlanAction(StrEnum):
    """The gravest first."""

    DELETE = "delete"
    REPLACE = "replace"
    UNKNOWN = "unknown"
    UPDATE = "update"
    CREATE = "create"


class Bump(StrEnum):
    PATCH = "patch"
    MINOR = "minor"
    MAJOR = "major"


@dataclass(frozen=True)
class Step:
    """Something that a person must do to roll the change out."""

    when: When
    text: str
    command: str | None = None


@dataclass(frozen=True)
class Patch:
    """A fix, as edits to head's lines."""

    title: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class ChartBump:
    chart: str
    from_version: str
    to_version: str
    bump: Bump
    policy: BumpPolicy
    done: bool
    reasons: tuple[str, ...]
    patch: Patch | None = attribute(default=None, compare=False)
    """What raises the version, where that is this change's job."""


@dataclass(frozen=True)
class Unchecked:
    path: str
    reason: str
    is_new: bool = True
    """False where base could not be checked either, which is no reason to comment."""
    targets: tuple[str, ...] = ()
    """The rendered Targets that it leaves unchecked, wholly or in part."""
    fails_the_check: bool = False
    spans: tuple[Span, ...] = attribute(default=(), compare=False, repr=False)
    """Where the edit behind it may stand, in head. The review takes the first that is edited."""
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def cause(self) -> Cause:
        return cause_of(self.reason)


@dataclass(frozen=True)
class PlanEntry:
    """One thing that happens to a Resource, in each of the Targets."""

    resource: str
    action: PlanAction
    targets: tuple[str, ...]
    environments: tuple[str, ...]
    fields: tuple[str, ...]
    reason: str
    paths: tuple[str, ...]
    """The changed files that may bring it about."""


@dataclass(frozen=True)
class Diff:
    """The same thing, happening to one Resource or to many."""

    action: PlanAction
    reason: str
    resources: tuple[tuple[str, tuple[str, ...]], ...]
    """Each one's label, with the Environments or Targets in which it happens."""
    lines: tuple[str, ...]
    """Each starts with `+`, `-`, a space, or `!` for a remark. They hold no secret."""
    is_routine: bool = False
    """Only bookkeeping differs."""

    @property
    def places(self) -> list[str]:
        return sorted({place for _, places in self.resources for place in places})


@dataclass(frozen=True)
class Tally:
    """How much happens in one Environment, or in a Target that has none."""

    place: str
    actions: dict[PlanAction, int]
    restarted: int


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    effect: Effect
    path: str
    line: int
    end_line: int
    message: str
    fingerprint: str
    """Stays the same while the offence does, wherever its lines move."""
    in_base: bool = False
    """The lines are base's, because head has no such file or object."""
    resource: str | None = None
    field: str | None = None
    targets: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    reach: tuple[tuple[str, str], ...] = ()
    """Each Target where it occurs, with the fingerprint that it would have there alone.

    A loose file goes by its path, since one folder may hold dev's and prod's.
    """
    fix: Patch | None = None
    steps: tuple[Step, ...] = ()
    excerpt: str = ""
    """The source lines, with a mask for each secret."""
    secret_fix: Patch | None = attribute(default=None, repr=False)
    """In place of `fix`, one whose lines hold a secret. It can be applied, and is never shown."""


@dataclass(frozen=True)
class NoSchema:
    """The fields of a type's Resources were compared, and not validated."""

    type: str


@dataclass(frozen=True)
class Suppressed:
    rule: str
    path: str
    line: int
    reason: str
    fingerprint: str


@dataclass(frozen=True)
class Manual:
    """A rule's manual page, in Markdown."""

    rule: str
    summary: str
    text: str


@dataclass(frozen=True)
class Report:
    base: str
    head: str | None
    """None for the working tree."""
    conclusion: Conclusion
    findings: tuple[Finding, ...] = ()
    """Worst first."""
    charts: tuple[ChartBump, ...] = ()
    steps: tuple[Step, ...] = ()
    plan: tuple[PlanEntry, ...] = ()
    tallies: tuple[Tally, ...] = ()
    diffs: tuple[Diff, ...] = ()
    """The Plan for people, the gravest first. Empty unless the review was asked for them."""
    posts_plan: bool = False
    """The Plan alone is worth a comment."""
    unchanged: tuple[str, ...] = ()
    """The changed infrastructure files that are shown to alter nothing that is deployed."""
    unchecked: tuple[Unchecked, ...] = ()
    suppressed: tuple[Suppressed, ...] = ()
    skipped: tuple[str, ...] = ()
    """The changed files that `skip` in the settings keeps out, other than prose."""
    without_schema: tuple[str, ...] = ()
    """The types of the new and changed Resources whose fields could not be validated."""
    warnings: tuple[str, ...] = ()
    """Trouble with the review's own set-up, such as a settings file that was already broken."""
    targets: tuple[str, ...] = ()
    """The Targets in which something changed."""
    restarts: tuple[str, ...] = ()
    """The workloads whose pods are replaced."""
    ships_a_fix: bool = False
    """The change clears a finding that base had, and a chart must be bumped to release that."""
    unreadable_paths: frozenset[str] = frozenset()
    """The files in which a finding may have vanished without being fixed."""
    manuals: tuple[Manual, ...] = ()
    """The pages of the rules that fired."""
    secrets: KnownSecrets = attribute(default_factory=KnownSecrets, repr=False, compare=False)
    """For those who show more of the files than the findings do."""

    @property
    def needs_attention(self) -> bool:
        """Whether there is anything that justifies a comment."""
        return self.comment_carries_plan or any(gap.is_new for gap in self.unchecked)

    @property
    def comment_carries_plan(self) -> bool:
        return bool(self.findings or self.steps or self.ships_a_fix or self.posts_plan)
