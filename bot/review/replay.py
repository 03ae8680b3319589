"""Reviews a branch's past changes, as if each were a pull request."""

from collections.abc import Callable

from bot.git.repository import GitError, Repository
from bot.model.replay import PastChange, Replay
from bot.model.report import Report
from bot.model.secrets import redact
from bot.review.packs import load_rules
from bot.review.pipeline import Commits, Diffs, review
from bot.tools.options import RenderOptions

COMMITS_PER_CHANGE = 20
"""How many commits are searched for each change that is wanted."""


def replay(
    repository: Repository,
    branch: str,
    count: int,
    options: RenderOptions,
    tell: Callable[[PastChange], None],
) -> Replay:
    """`tell` gets each change as it is reviewed. An interrupt ends the run with what it has."""
    tip = repository.commit(branch)
    # `origin/HEAD` tells a reader nothing.
    name = repository.run("rev-parse", "--verify", "--abbrev-ref", "--end-of-options", branch)
    load_rules()  # A broken pack is no fault of any commit.
    changes, failures, is_interrupted = list[PastChange](), list[tuple[str, str]](), False
    try:
        for commit in repository.merged_changes(tip, count * COMMITS_PER_CHANGE):
            # The tip's settings count throughout, since those are the ones on trial.
            commits = Commits(commit.parent, commit.id, commit.parent, tip)
            report = _reviewed(repository, commits, options)
            if isinstance(report, str):
                failures.append((commit.id, report))
            elif report.targets or report.unchecked or report.findings:
                subject = report.secrets.redact(commit.subject)
                changes.append(PastChange(commit.id, commit.date, subject, report))
                tell(changes[-1])
            if len(changes) == count:
                break
    except KeyboardInterrupt:
        is_interrupted = True
    shown = name.decode(errors="replace").strip() or branch
    return Replay(tuple(changes), tuple(failures), shown, is_interrupted)


def _reviewed(repository: Repository, commits: Commits, options: RenderOptions) -> Report | str:
    """Or why not. One commit must not cost the others."""
    try:
        return review(repository, commits, options, Diffs.NOBODY)
    except GitError as error:
        return redact(str(error))
    except Exception as error:
        # Its message may quote a Secret.
        return f"the review crashed with {type(error).__name__}, which is a bug in wedgewatch"
