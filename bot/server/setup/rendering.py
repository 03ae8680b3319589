"""Turns a template into a response. The pages need no script, and load nothing."""

import jinja2
from aiohttp import web

from bot.server.config import Config
from bot.server.setup.stored import credentials_file

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "referrer-policy": "strict-origin-when-cross-origin",
}


def page(config: Config, name: str, status: int, **values: object) -> web.Response:
    html = _TEMPLATES.get_template(f"{name}.html").render(values, file=credentials_file(config))
    return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)
