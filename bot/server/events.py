"""Which webhook events ask for a review."""

import re
from typing import Any

import msgspec
from gidgethub.sansio import Event

from bot.github.check_run import CHECK_NAME
from bot.server.commands import asks_for_recheck
from bot.server.job import MERGE_GROUP_PREFIX, Job

_Fields = dict[str, Any]

# `closed` counts because another open pull request may share the head, and its verdict.
_PULL_REQUEST_ACTIONS = ("opened", "reopened", "synchronize", "ready_for_review", "closed")


def job_for(event: Event) -> Job | None:
    """Raises LookupError, TypeError or ValidationError for a payload that GitHub would not send."""
    payload = event.data
    reader = _READERS.get(event.event)
    fields = reader(payload["action"], payload) if reader else None
    if fields is None:
        return None
    repository = payload["repository"]
    common = {
        "delivery": event.delivery_id,
        "installation": payload["installation"]["id"],
        "repository_id": repository["id"],
        "repository": repository["full_name"],
        "default_branch": repository["default_branch"],
    }
    return msgspec.convert(common | fields, Job)


def _pull_request(action: str, payload: _Fields) -> _Fields | None:
    # A new base keeps the head commit, and with it a verdict that no longer holds.
    is_retargeted = action == "edited" and "base" in payload.get("changes", {})
    if action not in _PULL_REQUEST_ACTIONS and not is_retargeted:
        return None
    pull = payload["pull_request"]
    return {
        "number": pull["number"],
        "head_sha": pull["head"]["sha"],
        "previous_sha": payload.get("before"),
    }


def _check_run(action: str, payload: _Fields) -> _Fields | None:
    run = payload["check_run"]
    if action != "rerequested" or run["name"] != CHECK_NAME:
        return None
    subject = run.get("external_id") or ""
    if subject.startswith(MERGE_GROUP_PREFIX):
        base = subject.removeprefix(MERGE_GROUP_PREFIX)
        return {"head_sha": run["head_sha"], "merge_group_base": base}
    number = int(subject) if re.fullmatch("[0-9]+", subject) else None
    return {"head_sha": run["head_sha"], "number": number}


def _check_suite(action: str, payload: _Fields) -> _Fields | None:
    return {"head_sha": payload["check_suite"]["head_sha"]} if action == "rerequested" else None


def _merge_group(action: str, payload: _Fields) -> _Fields | None:
    if action != "checks_requested":
        return None
    group = payload["merge_group"]
    return {"head_sha": group["head_sha"], "merge_group_base": group["base_sha"]}


def _issue_comment(action: str, payload: _Fields) -> _Fields | None:
    issue, comment, sender = payload["issue"], payload["comment"], payload["sender"]
    if action != "created" or not issue.get("pull_request") or sender["type"] == "Bot":
        return None
    if not asks_for_recheck(comment["body"] or ""):
        return None
    is_author = sender["login"] == (issue["user"] or {}).get("login")
    recheck = {"comment_id": comment["id"], "user": sender["login"], "is_author": is_author}
    return {"number": issue["number"], "recheck": recheck}


_READERS = {
    "check_run": _check_run,
    "check_suite": _check_suite,
    "issue_comment": _issue_comment,
    "merge_group": _merge_group,
    "pull_request": _pull_request,
}
