"""Reads a chart or another artifact from an OCI registry."""

import hashlib
import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode, urljoin

from bot.model.kubernetes.versions import is_exact
from bot.tools.fetching.addresses import host_of, scheme_for
from bot.tools.fetching.downloads import Downloader, Response
from bot.tools.fetching.errors import NoSuchVersion, Refused, Unavailable
from bot.tools.fetching.logins import Login

_MANIFESTS = (
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)
_ACCEPT = {"accept": ", ".join(_MANIFESTS)}
_CHART = "application/vnd.cncf.helm.config.v1+json"
_CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
_MAX_TAG_PAGES = 20
_MAX_MANIFESTS = 10
# These registries hand out their tokens on another host, which counts as their own.
_TOKEN_HOSTS = {"registry-1.docker.io": "auth.docker.io", "registry.gitlab.com": "gitlab.com"}


class Registry:
    def __init__(self, address: str, downloader: Downloader, login: Login | None = None) -> None:
        host, _, name = address.removeprefix("oci://").partition("/")
        scheme = scheme_for(host)
        if mirror := downloader.guard.mirror_of(host.lower()):
            scheme, host, name = mirror.scheme, mirror.host, f"{mirror.prefix}/{name}".lstrip("/")
        if ".." in name.split("/"):
            raise Unavailable("its address is malformed")
        host = "registry-1.docker.io" if host == "docker.io" else host
        self.url = f"{scheme}://{host}/v2/{quote(name)}/"
        self._scope = f"repository:{name}:pull"
        self._downloader = downloader
        self._login = login
        self._token: Login | None = None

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

    def archive(self, version: str, is_chart: bool = True) -> bytes:
        """By tag or by digest. Of an artifact that is no chart, Flux takes the first layer."""
        response = self._get(f"manifests/{quote(version.replace('+', '_'), safe=':')}")
        if response.status == 404:
            # A private chart may get the same answer. Its list of tags is then refused too.
            if _json(self._get("tags/list?n=1")).get("tags"):
                raise NoSuchVersion("its repository has no such version")
            raise Refused("the registry shows no version of it")
        manifest = _json(response)
        if version.startswith("sha256:"):
            _check(response.body, version)
        layer = self._chart_layer(manifest) if is_chart else manifest["layers"][0]["digest"]
        return self._by_digest("blobs", layer)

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
        body = self._get(f"{folder}/{quote(digest, safe=':')}").whole("the registry")
        _check(body, digest)
        return body

    def _get(self, path: str) -> Response:
        url = urljoin(self.url, path)
        response = self._downloader.get(url, self._token, _ACCEPT)
        if response.status != 401:
            return response
        challenge = response.headers["www-authenticate"] or ""
        is_bearer = challenge.lower().startswith("bearer")
        self._token = self._granted(challenge) if is_bearer else self._login
        return self._downloader.get(url, self._token, _ACCEPT) if self._token else response

    def _granted(self, challenge: str) -> Login:
        fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
        host, login = host_of(self.url), self._login
        if login and host_of(fields["realm"]) == _TOKEN_HOSTS.get(host):
            login = replace(login, host=_TOKEN_HOSTS[host])
        query = urlencode({"service": fields.get("service", ""), "scope": self._scope})
        grant = _json(self._downloader.get(f"{fields['realm']}?{query}", login))
        return Login(host, f"Bearer {grant.get('token') or grant['access_token']}")


def _json(response: Response) -> Any:
    return json.loads(response.whole("the registry"))


def _check(body: bytes, digest: str) -> None:
    if digest != f"sha256:{hashlib.sha256(body).hexdigest()}":
        raise Unavailable("the registry does not deliver what its digest names")
