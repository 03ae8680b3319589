"""Brings a pull request's comments in line with a Report, and writes only what differs."""

import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from http import HTTPStatus

from gidgethub import BadRequest

from bot.github.inline import inline_comment
from bot.github.markers import Marker, Sort, digest
from bot.github.repository import Json, PullRequest, RepositoryApi
from bot.github.threads import revisions
from bot.github.verdict import Verdict, cut
from bot.model.report import Report
from bot.output.markdown import Links
from bot.output.phrases import counted

MAX_INLINE_COMMENTS = 30
"""GitHub starts to refuse, or to time out on, larger reviews."""

_MAX_SUMMARY_BYTES = 65_000

Guard = Callable[[str], AbstractContextManager[None]]
"""Guards one step, whose failure must not cost the steps after it."""

log = logging.getLogger(__name__)


async def publish_comments(
    api: RepositoryApi, pull: PullRequest, verdict: Verdict, links: Links, optional: Guard
) -> None:
    """A draft gets nothing new, but an earlier summary must not go on saying that all is well."""
    inline: set[str] = set()
    if verdict.report and not pull.is_draft:
        with optional("review"):
            inline = await _publish_inline(api, pull, verdict.report, links, optional)
    may_add = bool(verdict.report and verdict.report.needs_attention and not pull.is_draft)
    with optional("summary"):
        await publish_summary(api, pull.number, pull.head_sha, verdict, links, inline, may_add)


async def publish_summary(
    api: RepositoryApi,
    number: int,
    head: str,
    verdict: Verdict,
    links: Links,
    inline: Collection[str] = (),
    may_add: bool = False,
) -> None:
    has_plan = bool(verdict.report and verdict.report.comment_carries_plan)

    def text(links: Links) -> str:
        footer = f"<sub>For {head[:7]}. Comment `/recheck` to run it again.</sub>"
        return f"{verdict.markdown(links, _MAX_SUMMARY_BYTES, inline, has_plan)}\n{footer}"

    # Each run has a page of its own to link to, which is no reason to edit the comment.
    marker = Marker(Sort.SUMMARY, digest(text(replace(links, manuals=""))))
    for comment in await api.own_comments(number):
        if (existing := Marker.of(comment.body)) and existing.sort is Sort.SUMMARY:
            if existing != marker:
                await api.edit_comment(comment, marker.above(text(links)))
            return
    if may_add:
        await api.add_comment(number, marker.above(text(links)))


async def reply_once(api: RepositoryApi, number: int, occasion: str, text: str) -> None:
    marker = Marker(Sort.REPLY, digest(occasion))
    if all(Marker.of(comment.body) != marker for comment in await api.own_comments(number)):
        await api.add_comment(number, marker.above(cut(text, _MAX_SUMMARY_BYTES)))


async def _publish_inline(
    api: RepositoryApi, pull: PullRequest, report: Report, links: Links, optional: Guard
) -> set[str]:
    """Returns the fingerprints whose comment can be seen in the diff."""
    posted = {
        marker: comment
        for comment in await api.own_inline_comments(pull.number)
        if (marker := Marker.of(comment.body)) and marker.sort is Sort.FINDING
    }
    fingerprints = {finding.fingerprint for finding in report.findings}
    still_open = fingerprints & {marker.key for marker in posted}
    patches: dict[str, str] = {}
    if fingerprints - still_open:
        with optional("request for the diff"):
            patches = await api.patches(pull.number)
    # The file list is of whichever commit is newest.
    await api.confirm_unchanged(pull)
    # Before the review, after which another try could not tell which findings are new.
    for comment, body in revisions(posted, report).items():
        with optional("change to a comment"):
            await api.edit_comment(comment, body)
    new = _new_comments(report, patches, links, still_open)
    if new and not await _add_review(api, pull, list(new.values())):
        new = {}
    return {marker.key for marker, comment in posted.items() if comment.line} | new.keys()


def _new_comments(
    report: Report, patches: Mapping[str, str], links: Links, still_open: set[str]
) -> dict[str, Json]:
    comments: dict[str, Json] = {}
    for finding in report.findings:
        if len(comments) + len(still_open) >= MAX_INLINE_COMMENTS:
            break
        is_new = finding.fingerprint not in still_open
        if is_new and (comment := inline_comment(finding, patches, links)):
            comments[finding.fingerprint] = comment
    return comments


async def _add_review(api: RepositoryApi, pull: PullRequest, comments: list[Json]) -> bool:
    try:
        await api.add_review(
            pull, f"wedgewatch left {counted(len(comments), 'comment')}.", comments
        )
    except BadRequest as error:
        if error.status_code != HTTPStatus.UNPROCESSABLE_ENTITY:
            raise
        # One bad anchor fails the whole review, and GitHub does not say which.
        log.warning("GitHub refused the review, so its findings go in the summary: %s", error)
        return False
    return True
