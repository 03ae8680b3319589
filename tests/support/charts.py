"""A small chart, the objects that deploy it, and a chart repository and registry on loopback."""

import hashlib
import io
import json
import tarfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import yaml

from tests.support.samples import DEPLOYMENT, SETTINGS

TEMPLATE = DEPLOYMENT.replace("{tier: web}", "{tier: {{ .Values.tier }}}")
NO_BUMPS = {SETTINGS: 'chart-bump: "off"\n'}
SCHEMA = {"chart/values.schema.json": '{"properties": {"region": {"type": "string"}}}'}
LOCAL_CHART = {
    "spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
}


def chart(folder="chart", name="shop", version="1.0.0", tier="web", more=""):
    """Another `tier` is an error."""
    return {
        f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n{more}",
        f"{folder}/values.yaml": f"region: west\ntier: {tier}\n",
        f"{folder}/templates/api.yaml": TEMPLATE,
    }


REQUIRED = {
    "Application": {"project": "default", "destination": {}},
    "HelmRelease": {"interval": "1h"},
    "Kustomization": {"interval": "1h", "prune": False},
}
"""What their CRDs insist on, and most tests do not care about."""


def manifest(api_version, kind, name, spec, **metadata):
    """As block YAML, so that each field has a line of its own."""
    body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}}
    required = {key: value for key, value in REQUIRED.get(kind, {}).items() if key not in spec}
    return yaml.safe_dump(body | {"spec": spec | required}, sort_keys=False)


def helm_release(**spec):
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", spec, namespace="shop")


def flux_source(kind, **spec):
    return manifest("source.toolkit.fluxcd.io/v1", kind, "charts", spec, namespace="shop")


def flux_kustomization(name, path, **spec):
    source = {"path": path, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, source | spec)


def application(**spec):
    spec = {"destination": {"name": "in-cluster", "namespace": "shop"}} | spec
    return manifest("argoproj.io/v1alpha1", "Application", "shop", spec)


def packaged(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for path, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(path)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class ChartHost(ThreadingHTTPServer):
    """Serves what is published both as a repository, at its root, and as `oci://HOST/charts`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.realm = f"{self.url}/token"
        self.redirects, self.requests, self._entries = {}, [], []
        self.login = None
        """What the token service and the repository then insist on."""
        self.files = {"/token": b'{"token": "anonymous"}'}

    def publish(self, version, archive):
        digest = hashlib.sha256(archive).hexdigest()
        self._entries.append({"version": version, "digest": digest, "urls": [f"{version}.tgz"]})
        sort = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
        documents = {
            "/index.yaml": {"entries": {"shop": self._entries}},
            "/v2/charts/shop/tags/list": {"tags": [it["version"] for it in self._entries]},
            f"/v2/charts/shop/manifests/{version}": {
                "layers": [{"mediaType": sort, "digest": f"sha256:{digest}"}]
            },
        }
        self.files |= {path: json.dumps(it).encode() for path, it in documents.items()}
        self.files |= dict.fromkeys(
            (f"/{version}.tgz", f"/v2/charts/shop/blobs/sha256:{digest}"), archive
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        # A request to a proxy has the whole address.
        host, path = self.server, urlsplit(self.path).path
        host.requests.append((path, self.headers["authorization"]))
        status, headers, body = 200 if path in host.files else 404, {}, host.files.get(path, b"")
        if path.startswith("/v2/") and self.headers["authorization"] != "Bearer anonymous":
            status, headers, body = 401, {"www-authenticate": f'Bearer realm="{host.realm}"'}, b""
        elif not path.startswith("/v2/") and host.login not in (
            None,
            self.headers["authorization"],
        ):
            status, body = 401, b""
        elif to := next(
            (url for start, url in host.redirects.items() if path.startswith(start)), None
        ):
            status, headers, body = 307, {"location": to}, b""
        elif "manifests/" in path and _type_of(body) not in (self.headers["accept"] or ""):
            status, body = 404, b""
        elif status == 200:
            headers["etag"] = f'"{hashlib.sha256(body).hexdigest()}"'
            if headers["etag"] == self.headers["if-none-match"]:
                status, body = 304, b""
        self.send_response(status)
        for header in (headers | {"content-length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _type_of(manifest):
    """A strict registry delivers a manifest only to those who accept its type."""
    sort = "index" if b'"manifests"' in manifest else "manifest"
    return f"application/vnd.oci.image.{sort}.v1+json"


@contextmanager
def chart_host():
    with ChartHost() as host:
        Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
