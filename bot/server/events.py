"""Which webhook events ask for work."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from gidgethub.sansio import Event

from bot.github.check_run import CHECK_NAME
from bot.server.commands.parsing import commands_in
from bot.server.job import Job, Removal, subject_fields

_Fields = dict[str, Any]

# The payload names the pull request nowhere but in the group's branch.
_QUEUED_PULL = re.compile(r"(?:gh-readonly-queue/(.+))?/pr-([0-9]{1,18})-[0-9a-f]+$")


class MalformedEvent(Exception):
    """GitHub would not send this payload."""


def may_ask_for_work(event: str, action: str | None) -> bool:
    return (event, action) in _JOBS or (event, action) in _REMOVALS


def work_for(event: Event) -> Job | Removal | None:
    try:
        return _work_for(event)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise MalformedEvent from None


def _work_for(event: Event) -> Job | Removal | None:
    payload = event.data
    occasion = event.event, payload.get("action")
    if not may_ask_for_work(*occasion):
        return None
    common = {"delivery": event.delivery_id, "installation": payload["installation"]["id"]}
    if occasion in _REMOVALS:
        return msgspec.convert(common | {"repository_ids": _REMOVALS[occasion](payload)}, Removal)
    if (fields := _JOBS[occasion](payload)) is None:
        return None
    repository = payload["repository"]
    common |= {
        "repository_id": repository["id"],
        "repository": repository["full_name"],
        "default_branch": repository["default_branch"],
        "sender": payload["sender"]["login"],
    }
    return msgspec.convert(common | fields, Job)


def _moved_head(payload: _Fields) -> _Fields:
    pull = payload["pull_request"]
    return {
        "number": pull["number"],
        "head_sha": pull["head"]["sha"],
        "previous_sha": payload.get("before"),
    }


def _same_head(payload: _Fields) -> _Fields:
    return _moved_head(payload) | {"is_forced": True}


def _edit(payload: _Fields) -> _Fields | None:
    """A new base keeps the head commit, and with it a verdict that no longer holds."""
    return _same_head(payload) if "base" in payload.get("changes", {}) else None


def _check_run(payload: _Fields) -> _Fields | None:
    run = payload["check_run"]
    if run["name"] != CHECK_NAME:
        return None
    subject = subject_fields(run.get("external_id") or "")
    return subject | {"head_sha": run["head_sha"], "is_forced": True}


def _check_suite(payload: _Fields) -> _Fields:
    return {"head_sha": payload["check_suite"]["head_sha"]}


def _merge_group(payload: _Fields) -> _Fields:
    group = payload["merge_group"]
    queued = _QUEUED_PULL.search(group["head_ref"])
    return {
        "head_sha": group["head_sha"],
        "merge_group_base": group["base_sha"],
        "merge_group_branch": queued[1] if queued else None,
        "number": int(queued[2]) if queued else None,
    }


def _comment(payload: _Fields) -> _Fields | None:
    issue, comment, sender = payload["issue"], payload["comment"], payload["sender"]
    if not issue.get("pull_request") or sender["type"] == "Bot":
        return None
    if not (commands := commands_in(comment["body"] or "")):
        return None
    details = {
        "id": comment["id"],
        "written_at": datetime.fromisoformat(comment["created_at"]).timestamp(),
        "is_by_author": sender["login"] == (issue["user"] or {}).get("login"),
        "commands": commands,
    }
    return {"number": issue["number"], "comment": details}


_JOBS: dict[tuple[str, str | None], Callable[[_Fields], _Fields | None]] = {
    ("check_run", "rerequested"): _check_run,
    ("check_suite", "rerequested"): _check_suite,
    ("issue_comment", "created"): _comment,
    ("merge_group", "checks_requested"): _merge_group,
    # Another open pull request may share the head, and its verdict.
    ("pull_request", "closed"): _moved_head,
    ("pull_request", "edited"): _edit,
    ("pull_request", "opened"): _moved_head,
    ("pull_request", "ready_for_review"): _same_head,
    ("pull_request", "reopened"): _same_head,
    ("pull_request", "synchronize"): _moved_head,
}
_REMOVALS: dict[tuple[str, str | None], Callable[[_Fields], list[int] | None]] = {
    ("installation", "deleted"): lambda _: None,
    ("installation_repositories", "removed"): lambda payload: [
        it["id"] for it in payload["repositories_removed"]
    ],
}
