"""Reads a chart from an OCI registry, as an anonymous user."""

import hashlib
import json
import re
from typing import Any
from urllib.parse import quote, urlencode, urljoin

from bot.tools.downloads import Downloader, Response, Unavailable

_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
_LOOPBACK = re.compile(r"(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?")
_MAX_TAG_PAGES = 20


class Registry:
    def __init__(self, address: str, downloader: Downloader) -> None:
        host, _, name = address.removeprefix("oci://").partition("/")
        host = "registry-1.docker.io" if host == "docker.io" else host
        scheme = "http" if _LOOPBACK.fullmatch(host) else "https"
        self.url = f"{scheme}://{host}/v2/{quote(name)}/"
        self._scope = f"repository:{name}:pull"
        self._downloader = downloader
        self._headers = {"accept": _MANIFEST}

    def versions(self) -> list[str]:
        tags, page = list[str](), "tags/list?n=1000"
        for _ in range(_MAX_TAG_PAGES):
            response = self._get(page)
            tags += _json(response).get("tags") or []
            if not (link := re.match(r"\s*<([^>]*)>", response.headers.get("link", ""))):
                break
            page = link[1]
        # A tag cannot hold a plus sign.
        return [tag.replace("_", "+") for tag in tags]

    def archive(self, version: str) -> bytes | None:
        """None where the registry has no such version."""
        response = self._get(f"manifests/{quote(version.replace('+', '_'), safe=':')}")
        if response.status == 404:
            return None
        layers = [it for it in _json(response)["layers"] if it["mediaType"] in _CHART_LAYERS]
        if not layers:
            raise Unavailable("the artifact is not a chart")
        blob = self._get(f"blobs/{quote(layers[0]['digest'], safe=':')}").body
        if layers[0]["digest"] != f"sha256:{hashlib.sha256(blob).hexdigest()}":
            raise Unavailable("the registry does not deliver what its manifest names")
        return blob

    def _get(self, path: str) -> Response:
        url = urljoin(self.url, path)
        response = self._downloader.get(url, self._headers)
        challenge = dict(re.findall(r'(\w+)="([^"]*)"', response.headers["www-authenticate"] or ""))
        if response.status != 401 or "realm" not in challenge:
            return response
        query = urlencode({"service": challenge.get("service", ""), "scope": self._scope})
        grant = _json(self._downloader.get(f"{challenge['realm']}?{query}"))
        self._headers["authorization"] = f"Bearer {grant.get('token') or grant['access_token']}"
        return self._downloader.get(url, self._headers)


def _json(response: Response) -> Any:
    if response.status != 200:
        raise Unavailable(f"the registry answers with status {response.status}")
    return json.loads(response.body)
