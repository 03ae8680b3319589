"""From the command line's revisions to the commits that a review compares."""

from contextlib import suppress
from dataclasses import replace

from bot.git.repository import GitError, Repository
from bot.review.pipeline import Commits


def commits_of(repository: Repository, base: str | None, head: str | None = None) -> Commits:
    """Without a head, the working tree is under review."""
    base_tip = repository.commit(base or repository.default_branch())
    head_commit = repository.commit(head or "HEAD")
    merge_base = repository.merge_base(base_tip, head_commit)
    if not head and (incoming := _commit_or_none(repository, "MERGE_HEAD")):
        # What a merge in progress brings from base is no part of the change.
        merge_base = repository.run("merge-base", base_tip, head_commit, incoming).decode().strip()
    return Commits(merge_base, head_commit if head else None, base_tip, base_tip)


def staged_commits(repository: Repository, base: str | None) -> Commits:
    """Head is the tree that `git commit` would record."""
    if _commit_or_none(repository, "HEAD"):
        commits = commits_of(repository, base)
    else:
        nothing = repository.run("mktree").decode().strip()
        commits = Commits(nothing, None, nothing, nothing)
    return replace(commits, head=repository.run("write-tree").decode().strip())


def _commit_or_none(repository: Repository, revision: str) -> str | None:
    with suppress(GitError):
        return repository.commit(revision)
    return None
