"""Real git over HTTP, through `git http-backend`."""

import asyncio
import base64
from functools import partial

from aiohttp import web

from tests.fake_github.rest import is_valid_token
from tests.support.git import ENVIRONMENT


def routes(hub):
    yield web.route("*", "/{owner}/{name}.git/{rest:.+}", partial(_serve, hub))


async def _serve(hub, request):
    login = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic "))
    name, _, token = login.decode().partition(":")
    if name != "x-access-token" or not is_valid_token(hub, token):
        raise web.HTTPUnauthorized(headers={"www-authenticate": 'Basic realm="GitHub"'})
    hub.git_requests += 1
    if hook := hub.hooks.pop("git", None):
        await hook()
    if (name := "{owner}/{name}".format_map(request.match_info)) in hub.former_names:
        raise web.HTTPMovedPermanently(str(request.url).replace(name, hub.full_name))
    if name != hub.full_name and name not in hub.siblings:
        raise web.HTTPNotFound
    if fault := hub.next_fault("git"):
        return web.Response(status=fault.refusal.status)
    body = await request.read()
    variables = {
        "GIT_PROJECT_ROOT": str(hub.siblings.get(name, hub.repository).folder),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        "PATH_INFO": f"/{request.match_info['rest']}",
        "QUERY_STRING": request.query_string,
        "REQUEST_METHOD": request.method,
        "CONTENT_TYPE": request.content_type,
        "CONTENT_LENGTH": str(len(body)),
    }
    pipe = asyncio.subprocess.PIPE
    backend = await asyncio.create_subprocess_exec(
        "git", "http-backend", env=ENVIRONMENT | variables, stdin=pipe, stdout=pipe
    )
    output, _ = await backend.communicate(body)
    head, _, content = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return web.Response(status=int(headers.pop("Status", "200")[:3]), headers=headers, body=content)
