"""Reviews a branch's past changes, as if each were a pull request."""

from collections.abc import Callable

from bot.git.repository import GitError, Repository
from bot.model.replay import PastChange, Replay
from bot.model.secrets import redact
from bot.review.packs import load_rules
from bot.review.pipeline import Commits, review
from bot.tools.options import RenderOptions

COMMITS_PER_CHANGE = 20
"""How many commits are searched for each change that is wanted."""


def replay(
    repository: Repository,
    tip: str,
    count: int,
    options: RenderOptions,
    advance: Callable[[], None],
) -> Replay:
    """The tip's settings count throughout, since those are the ones on trial."""
    load_rules()  # A broken pack is no fault of any commit.
    changes: list[PastChange] = []
    failures = []
    for commit in repository.merged_changes(tip, count * COMMITS_PER_CHANGE):
        if len(changes) == count:
            break
        try:
            report = review(
                repository, Commits(commit.parent, commit.id, commit.parent, tip), options
            )
        except GitError as error:
            failures.append((commit.id, redact(str(error))))
            continue
        except Exception as error:
            # One commit must not cost the others. The error's message may quote a Secret.
            crash = f"the review crashed with {type(error).__name__}, which is a bug in wedgewatch"
            failures.append((commit.id, crash))
            continue
        if report.targets or report.unchecked or report.findings:
            subject = report.secrets.redact(commit.subject)
            changes.append(PastChange(commit.id, commit.date, subject, report))
            advance()
    return Replay(tuple(changes), tuple(failures))
