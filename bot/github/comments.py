"""Brings a pull request's comments in line with a Report, and writes only what differs."""

import hashlib
import logging
from dataclasses import replace
from http import HTTPStatus

from gidgethub import BadRequest

from bot.github.inline import closed_body, inline_comment
from bot.github.markers import Marker, Sort
from bot.github.repository import Comment, Json, PullRequest, RepositoryApi
from bot.github.verdict import Verdict, cut
from bot.model.report import Report
from bot.output.markdown import Links
from bot.output.phrases import counted

MAX_INLINE_COMMENTS = 30
"""GitHub starts to refuse, or to time out on, larger reviews."""

_MAX_SUMMARY_BYTES = 65_000

log = logging.getLogger(__name__)


async def publish_comments(
    api: RepositoryApi, pull: PullRequest, verdict: Verdict, links: Links
) -> None:
    if (report := verdict.report) is None:
        return
    posted = {
        marker: comment
        for comment in await api.own_inline_comments(pull.number)
        if (marker := Marker.of(comment.body)) and marker.sort is Sort.FINDING
    }
    still_open = {it.fingerprint for it in report.findings} & {marker.key for marker in posted}
    new = await _new_comments(api, pull, report, links, still_open)
    # The file list is of whichever commit is newest.
    await api.confirm_unchanged(pull)
    if new and not await _add_review(api, pull, list(new.values())):
        new = {}
    for marker, comment in posted.items():
        if marker.key not in still_open and (outcome := _outcome(marker, comment, report)):
            await api.edit_comment(comment, closed_body(marker, comment.body, outcome))
    visible = {marker.key for marker, comment in posted.items() if not comment.is_outdated}
    await _publish_summary(api, pull, verdict, links, visible | new.keys())


async def reply_once(api: RepositoryApi, number: int, occasion: str, text: str) -> None:
    marker = Marker(Sort.REPLY, _digest(occasion))
    if all(Marker.of(it.body) != marker for it in await api.own_comments(number)):
        await api.add_comment(number, marker.above(cut(text, _MAX_SUMMARY_BYTES)))


async def _new_comments(
    api: RepositoryApi, pull: PullRequest, report: Report, links: Links, still_open: set[str]
) -> dict[str, Json]:
    findings = [it for it in report.findings if it.fingerprint not in still_open]
    patches = await api.patches(pull.number) if findings else {}
    comments: dict[str, Json] = {}
    for finding in findings:
        if len(comments) + len(still_open) >= MAX_INLINE_COMMENTS:
            break
        if comment := inline_comment(finding, patches, links):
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


def _outcome(marker: Marker, comment: Comment, report: Report) -> str | None:
    """What became of a finding that is gone. None if its file could not be checked this time."""
    path, commit = comment.path or "", (report.head or "")[:7]
    if any(it.fingerprint == marker.key for it in report.suppressed):
        return f"🔕 Suppressed in {commit}."
    if path in report.unreadable_paths:
        return None
    return f"✅ Fixed in {commit}."


async def _publish_summary(
    api: RepositoryApi, pull: PullRequest, verdict: Verdict, links: Links, inline: set[str]
) -> None:
    def text(links: Links) -> str:
        footer = f"<sub>For {pull.head_sha[:7]}. Comment `/recheck` to run it again.</sub>"
        return f"{verdict.markdown(links, _MAX_SUMMARY_BYTES, inline)}\n{footer}"

    # Each run has a page of its own to link to, which is no reason to edit the comment.
    marker = Marker(Sort.SUMMARY, _digest(text(replace(links, manuals=""))))
    for comment in await api.own_comments(pull.number):
        if (existing := Marker.of(comment.body)) and existing.sort is Sort.SUMMARY:
            if existing != marker:
                await api.edit_comment(comment, marker.above(text(links)))
            return
    if verdict.report and verdict.report.needs_attention:
        await api.add_comment(pull.number, marker.above(text(links)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
