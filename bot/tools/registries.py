"""Reads a chart from an OCI registry, as an anonymous user."""

import hashlib
import json
import re
from typing import Any
from urllib.parse import quote, urlencode, urljoin

from bot.git.network import is_loopback
from bot.model.kubernetes.versions import is_exact
from bot.tools.downloads import Downloader, Response, Unavailable

_MANIFESTS = (
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)
_CHART = "application/vnd.cncf.helm.config.v1+json"
_CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
_MAX_TAG_PAGES = 20
_MAX_MANIFESTS = 10


class Registry:
    def __init__(self, address: str, downloader: Downloader) -> None:
        host, _, name = address.removeprefix("oci://").partition("/")
        host = "registry-1.docker.io" if host == "docker.io" else host
        scheme = "http" if is_loopback(host) else "https"
        self.url = f"{scheme}://{host}/v2/{quote(name)}/"
        self._scope = f"repository:{name}:pull"
        self._downloader = downloader
        self._headers = {"accept": ", ".join(_MANIFESTS)}

    def tags(self) -> list[str]:
        tags, page = list[str](), "tags/list?n=1000"
        for _ in range(_MAX_TAG_PAGES):
            response = self._get(page)
            tags += _json(response).get("tags") or []
            if not (link := re.match(r"\s*<([^>]*)>", response.headers.get("link", ""))):
                return tags
            page = link[1]
        raise Unavailable(f"its tags are past the limit of {_MAX_TAG_PAGES} pages")

    def versions(self) -> list[str]:
        """The tags that a range can choose. One such as `20240105` or `1.2` is no version."""
        # A tag cannot hold a plus sign.
        return list(filter(is_exact, (tag.replace("_", "+") for tag in self.tags())))

    def archive(self, version: str) -> bytes | None:
        """None where the registry has no such version."""
        response = self._get(f"manifests/{quote(version.replace('+', '_'), safe=':')}")
        if response.status == 404:
            # A private chart may get the same answer. Its list of tags is then refused too.
            if _json(self._get("tags/list?n=1")).get("tags"):
                return None
            raise Unavailable("the registry shows no version of it")
        return self._by_digest("blobs", self._chart_layer(_json(response)))

    def _chart_layer(self, manifest: Any) -> str:
        """An image index may list images and attestations beside the chart."""
        queue: list[Any] = []
        for _ in range(_MAX_MANIFESTS):
            for layer in manifest.get("layers") or []:
                if layer["mediaType"] in _CHART_LAYERS:
                    return str(layer["digest"])
            queue += manifest.get("manifests") or []
            queue.sort(key=lambda entry: (entry.get("artifactType") != _CHART, "platform" in entry))
            if not queue:
                raise Unavailable("the artifact is not a chart")
            manifest = json.loads(self._by_digest("manifests", queue.pop(0)["digest"]))
        raise Unavailable(f"none of the artifact's first {_MAX_MANIFESTS} manifests is a chart")

    def _by_digest(self, folder: str, digest: str) -> bytes:
        body = _body(self._get(f"{folder}/{quote(digest, safe=':')}"))
        if digest != f"sha256:{hashlib.sha256(body).hexdigest()}":
            raise Unavailable("the registry does not deliver what its manifest names")
        return body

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
    return json.loads(_body(response))


def _body(response: Response) -> bytes:
    if response.status != 200:
        raise Unavailable(f"the registry answers with status {response.status}")
    return response.body
