"""The REST operations, with the rules that GitHub's OpenAPI description leaves out."""

import base64
import secrets
from datetime import UTC, datetime, timedelta

from aiohttp import web

from tests.fake_github import state
from tests.fake_github.state import diff_lines

MAX_COMMENT_CHARS = 65_536
MAX_OUTPUT_BYTES = 65_535
MAX_REVIEW_COMMENTS = 30

_BASE_ROLES = {"maintain": "write", "triage": "read", "custom-writer": "write"}

OPERATIONS = {}
"""By operation id: the handler, and the permission that it needs. None means the App's JWT."""


class Refusal(Exception):
    def __init__(self, status, message, errors=None, headers=None):
        self.status, self.headers = status, headers
        self.body = {"message": message} | ({"errors": errors} if errors else {})

    def response(self):
        """A body of text is what something in front of GitHub answers."""
        if isinstance(self.body, str):
            content_type = {"content-type": "text/html"}
            return web.Response(
                text=self.body, status=self.status, headers=content_type | (self.headers or {})
            )
        return web.json_response(self.body, status=self.status, headers=self.headers)


def operation(operation_id, permission):
    def register(handler):
        OPERATIONS[operation_id] = handler, permission
        return handler

    return register


def timestamp(time=None):
    return (time or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def pull_json(pull):
    return {
        "number": pull.number,
        "state": pull.state,
        "draft": pull.draft,
        "user": user(state.AUTHOR),
        "head": {"sha": pull.head_sha, "ref": f"topic-{pull.number}"},
        "base": {"sha": pull.stale_base_sha, "ref": pull.base},
    }


def _found(item):
    if item is None:
        raise Refusal(404, "Not Found")
    return item


def _pull(hub, call):
    return _found(hub.pulls.get(int(call.path.get("pull_number") or call.path["issue_number"])))


def _comment(hub, call, sort):
    comments = (it for pull in hub.pulls.values() for it in getattr(pull, sort))
    return _found(next((it for it in comments if it["id"] == int(call.path["comment_id"])), None))


def _checked_body(body):
    if len(body) > MAX_COMMENT_CHARS:
        error = {"field": "body", "message": "Body is too long (maximum is 65536 characters)"}
        raise Refusal(422, "Validation Failed", [error])
    return body


@operation("apps/get-authenticated", None)
def get_app(hub, call):
    return {"id": state.APP_ID, "slug": state.SLUG, "owner": hub.app_owner}


@operation("apps/list-webhook-deliveries", None)
def list_deliveries(hub, call):
    newest_first = reversed(hub.deliveries)
    return [{key: it[key] for key in it if key != "request"} for it in newest_first]


@operation("apps/get-webhook-delivery", None)
def get_delivery(hub, call):
    wanted = int(call.path["delivery_id"])
    return _found(next((it for it in hub.deliveries if it["id"] == wanted), None))


@operation("apps/create-installation-access-token", None)
def create_token(hub, call):
    _found(call.path["installation_id"] == str(state.INSTALLATION_ID) or None)
    if call.body not in (
        {"repository_ids": [hub.repository_id]},
        {"permissions": {"contents": "read"}},
    ):
        raise Refusal(422, "The fake grants only tokens for its repository, or for reading")
    token = f"ghs_{state.APP_ID}_{secrets.token_urlsafe()}.{secrets.token_urlsafe()}"
    hub.tokens[token] = datetime.now(UTC) + timedelta(hours=1)
    return {"token": token, "expires_at": timestamp(hub.tokens[token])}


@operation("apps/get-installation", None)
def get_installation(hub, call):
    _found(call.path["installation_id"] == str(state.INSTALLATION_ID) or None)
    login = hub.full_name.partition("/")[0]
    return {"id": state.INSTALLATION_ID, "account": user(login) | {"name": login}}


@operation("apps/list-repos-accessible-to-installation", "metadata")
def list_repositories(hub, call):
    return {"total_count": 1, "repositories": [get_repository(hub, call)]}


@operation("repos/get", "metadata")
def get_repository(hub, call):
    names = {"full_name": hub.full_name, "default_branch": hub.default_branch}
    return {"id": hub.repository_id, **names}


@operation("pulls/get", "pull_requests")
def get_pull(hub, call):
    return pull_json(_pull(hub, call))


@operation("pulls/list", "pull_requests")
def list_pulls(hub, call):
    wanted = call.query.get("state", "open")
    return [pull_json(it) for it in reversed(hub.pulls.values()) if it.state == wanted]


@operation("pulls/list-files", "pull_requests")
def list_files(hub, call):
    return hub.repository.changed_files(_pull(hub, call))[:3000]


@operation("repos/compare-commits-with-basehead", "contents")
def compare(hub, call):
    ends = call.path["basehead"].split("...")
    return {"merge_base_commit": {"sha": hub.repository.merge_base(*ends)}}


@operation("repos/get-collaborator-permission-level", "metadata")
def get_permission(hub, call):
    role = _found(hub.permissions.get(call.path["username"]))
    return {"permission": _BASE_ROLES.get(role, role), "role_name": role}


@operation("repos/get-content", "contents")
def get_file(hub, call):
    path = call.path["path"]
    _found(hub.repository.git("ls-tree", "main", "--", path) or None)
    content = base64.encodebytes(hub.repository.read("main", path)).decode()
    return {"type": "file", "encoding": "base64", "content": content}


@operation("issues/list-comments", "pull_requests")
def list_comments(hub, call):
    return _pull(hub, call).comments


@operation("issues/create-comment", "pull_requests")
def create_comment(hub, call):
    return hub.store_comment(_pull(hub, call), _checked_body(call.body["body"]), state.BOT)


@operation("issues/update-comment", "pull_requests")
def update_comment(hub, call, sort="comments"):
    comment = _comment(hub, call, sort)
    if comment["user"]["login"] != state.BOT:
        raise Refusal(403, "Resource not accessible by integration")
    comment["body"] = _checked_body(call.body["body"])
    return comment


@operation("reactions/create-for-issue-comment", "pull_requests")
def react(hub, call):
    hub.reactions.add((_comment(hub, call, "comments")["id"], call.body["content"]))
    return {"content": call.body["content"]}


@operation("pulls/list-review-comments", "pull_requests")
def list_inline(hub, call):
    # The description does not allow the null that GitHub gives an outdated comment's line.
    return [
        {key: value for key, value in it.items() if value is not None}
        for it in _pull(hub, call).inline
    ]


@operation("pulls/update-review-comment", "pull_requests")
def update_inline(hub, call):
    return {key: update_comment(hub, call, "inline")[key] for key in ("id", "body")}


@operation("pulls/create-review", "pull_requests")
def create_review(hub, call):
    pull, review = _pull(hub, call), call.body
    if any("event" not in it for it in pull.reviews):
        message = "User can only have one pending review per pull request"
        raise Refusal(422, "Unprocessable Entity", [message])
    if review.get("event") == "COMMENT" and not review.get("body"):
        raise Refusal(422, "Unprocessable Entity", ["A review that comments needs a body"])
    if len(review.get("comments", [])) > MAX_REVIEW_COMMENTS:
        raise Refusal(422, "Unprocessable Entity", ["was submitted too quickly"])
    patches = {it["filename"]: it.get("patch", "") for it in hub.repository.changed_files(pull)}
    for comment in review.get("comments", []):
        _checked_body(comment["body"])
        _check_anchor(comment, patches)
    pull.reviews.append(review)
    for comment in review.get("comments", []):
        stored = {"id": next(hub.ids), "user": user(state.BOT), "side": "RIGHT", "start_line": None}
        pull.inline.append(stored | {"original_commit_id": review["commit_id"]} | comment)
    return {"body": review.get("body", "")}


def _check_anchor(comment, patches):
    if comment["path"] not in patches:
        raise Refusal(422, "Unprocessable Entity", ["Path could not be resolved"])

    def hunk(line, side):
        lines = diff_lines(patches[comment["path"]])
        on_left = {it.old: it.hunk for it in lines if it.sign == "-"}
        on_right = {it.new: it.hunk for it in lines if it.sign != "-"}
        return {"LEFT": on_left, "RIGHT": on_right}.get(side, {}).get(line)

    last = hunk(comment.get("line"), comment.get("side", "RIGHT"))
    is_good_range = "start_line" not in comment or (
        comment["start_line"] < comment["line"]
        and hunk(comment["start_line"], comment.get("start_side")) == last
    )
    if last is None or not is_good_range:
        raise Refusal(422, "Unprocessable Entity", ["Line could not be resolved"])


@operation("checks/list-for-ref", "checks")
def list_check_runs(hub, call):
    runs = [it for it in reversed(hub.check_runs) if it["head_sha"] == call.path["ref"]]
    return runs if call.query.get("filter") == "all" else runs[:1]


@operation("checks/create", "checks")
def create_check_run(hub, call):
    hub.repository.sha(call.body["head_sha"])
    run_id = next(hub.ids)
    run = {
        "id": run_id,
        "status": "queued",
        "html_url": f"{hub.url}/{state.FULL_NAME}/runs/{run_id}",
    }
    hub.check_runs.append(_changed_run(run | {"conclusion": None, "external_id": None}, call.body))
    return hub.check_runs[-1]


@operation("checks/update", "checks")
def update_check_run(hub, call):
    runs = (it for it in hub.check_runs if it["id"] == int(call.path["check_run_id"]))
    return _changed_run(_found(next(runs, None)), call.body)


def _changed_run(run, changes):
    status = "completed" if "conclusion" in changes else changes.get("status", run["status"])
    if status == "completed" and changes.get("conclusion", run["conclusion"]) in (None, "stale"):
        raise Refusal(422, "Invalid request: a completed run needs a conclusion")
    if run["status"] == "completed" and status != "completed":
        raise Refusal(422, "A completed run cannot be reopened")
    for key in ("summary", "text"):
        if len(changes.get("output", {}).get(key, "").encode()) > MAX_OUTPUT_BYTES:
            raise Refusal(422, f"{key} exceeds a maximum bytesize of 65535")
    run.update(changes, status=status)
    return run
