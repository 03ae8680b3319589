"""What every REST call goes through: authentication, validation, faults and paging."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import jwt
import yaml
from aiohttp import web

from tests.fake_github import state
from tests.fake_github.operations import OPERATIONS, Refusal
from tests.fake_github.spec import SPEC, conforming, violations

API_PATH = "/api/v3"
HOURLY_LIMIT = 5000
MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "app.yaml").read_bytes())


@dataclass
class Call:
    operation: str
    method: str
    path: dict
    query: dict
    body: dict


@dataclass
class Fault:
    """A refusal for one call. With `after_storing`, the call takes effect all the same."""

    refusal: Refusal
    after_storing: bool = False


def routes(hub):
    for operation_id in OPERATIONS:
        described = SPEC["operations"][operation_id]
        path = API_PATH + re.sub("{(basehead|path)}", r"{\1:.+}", described["path"])
        by_id = path.replace("/repos/{owner}/{repo}", "/repositories/{repository_id}")
        for address in {path, by_id}:
            yield web.route(described["method"], address, partial(_serve, hub, operation_id))


def is_valid_token(hub, token):
    return token in hub.tokens and hub.tokens[token] > datetime.now(UTC)


async def _serve(hub, operation_id, request):
    described = SPEC["operations"][operation_id]
    body = await request.json() if request.body_exists else {}
    call = Call(operation_id, request.method, dict(request.match_info), dict(request.query), body)
    hub.calls.append(call)
    if hook := hub.hooks.pop(operation_id, None):
        await hook()
    try:
        result = _run(hub, request, call, described)
    except Refusal as refusal:
        return refusal.response()
    headers = {
        "x-ratelimit-limit": str(HOURLY_LIMIT),
        "x-ratelimit-remaining": str(max(HOURLY_LIMIT - len(hub.calls), 1)),
        "x-ratelimit-reset": str(int(time.time()) + 3600),
    }
    if isinstance(result, list):
        total, (result, link) = len(result), _page(hub, request, result)
        headers |= link
        if operation_id == "checks/list-for-ref":
            result = {"total_count": total, "check_runs": result}
    result = conforming(described["response"], result)
    if operation_id == "pulls/list-review-comments":
        result = [{"line": None} | comment for comment in result]
    return web.json_response(result, status=described["status"], headers=headers)


def _run(hub, request, call, described):
    handler, permission = OPERATIONS[call.operation]
    if "aiohttp" in request.headers.get("user-agent", "aiohttp"):
        raise Refusal(403, "Please make sure your request has a User-Agent header")
    if request.headers.get("x-github-api-version") != "2022-11-28":
        raise Refusal(400, "The fake speaks only API version 2022-11-28")
    _authenticate(hub, request, permission)
    _find_repository(hub, request, call)
    if problems := described["request"] and violations(described["request"], call.body):
        hub.invalid_requests.append(problems)
        raise Refusal(422, "Invalid request", problems)
    fault = hub.next_fault(call.operation)
    if fault and not fault.after_storing:
        raise fault.refusal
    result = handler(hub, call)
    if fault:
        raise fault.refusal
    return result


def _find_repository(hub, request, call):
    name = f"{call.path['owner']}/{call.path['repo']}" if "repo" in call.path else hub.full_name
    if name in hub.former_names:
        moved = str(request.url).replace(f"/repos/{name}", f"/repositories/{hub.repository_id}")
        status = 301 if request.method == "GET" else 307
        raise Refusal(status, "Moved Permanently", headers={"location": moved})
    if name != hub.full_name or int(call.path.get("repository_id", 0)) not in (
        0,
        hub.repository_id,
    ):
        raise Refusal(404, "Not Found")


def _authenticate(hub, request, permission):
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    if permission is None:
        if scheme.lower() != "bearer" or not _is_valid_jwt(hub, credential):
            raise Refusal(401, "A JSON web token could not be decoded")
    elif not is_valid_token(hub, credential):
        raise Refusal(401, "Bad credentials")
    elif MANIFEST["default_permissions"].get(permission) not in (
        ("read", "write") if request.method == "GET" else ("write",)
    ):
        raise Refusal(403, "Resource not accessible by integration")


def _is_valid_jwt(hub, credential):
    try:
        claims = jwt.decode(
            credential,
            hub.key.public_key(),
            algorithms=["RS256"],
            issuer=str(state.APP_ID),
            options={"require": ["iat", "exp"]},
        )
    except jwt.PyJWTError:
        return False
    return claims["exp"] <= time.time() + 600


def _page(hub, request, items):
    size = min(int(request.query.get("per_page", 30)), hub.largest_page)
    if request.path.endswith("/deliveries"):
        if "cursor" in request.query:
            items = [it for it in items if it["id"] < int(request.query["cursor"])]
        following = {"cursor": items[size - 1]["id"]} if items[size:] else None
    else:
        page = int(request.query.get("page", 1))
        items, following = items[(page - 1) * size :], {"page": page + 1}
    link = {"link": f'<{request.url.update_query(following)}>; rel="next"'} if items[size:] else {}
    return items[:size], link
