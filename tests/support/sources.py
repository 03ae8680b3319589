"""Git repositories on loopback, and a Fetcher to read them with."""

import base64
import gzip
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from bot.tools.cache import Cache
from bot.tools.fetching.fetcher import Fetcher
from bot.tools.options import RenderOptions
from tests.support.git import ENVIRONMENT


def fetcher(*hosts, trusted=None, **options):
    options = RenderOptions(hosts, **options)
    return Fetcher(options, Cache(options.cache), trusted)


def basic(user, password):
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"


class GitHost(ThreadingHTTPServer):
    """`host.serve("org/name", repo)` returns the address of a GitRepo. `.git` may follow it."""

    def __init__(self, handler=None):
        super().__init__(("127.0.0.1", 0), handler or GitHandler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.folders, self.logins, self.redirects, self.requests = {}, {}, {}, []

    def serve(self, name, repo, login=None):
        self.folders[name], self.logins[name] = repo.folder, login
        return f"{self.url}/{name}"


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, login = self.server, self.headers["authorization"]
        host.requests.append((self.path, login))
        path, _, query = self.path.partition("?")
        service = "/info/refs" if path.endswith("/info/refs") else "/git-upload-pack"
        name = path.removesuffix(service).removesuffix(".git").lstrip("/")
        if name in host.redirects:
            self.answer(301, {"location": f"{host.redirects[name]}{service}?{query}"})
        elif name not in host.folders or host.logins.get(name) not in (None, login):
            self.answer(404 if login else 401)
        else:
            self._run_backend(host.folders[name], service, query)

    def do_POST(self):
        self.do_GET()

    def _run_backend(self, folder, service, query):
        body = self.rfile.read(int(self.headers["content-length"] or 0))
        variables = {
            "GIT_PROJECT_ROOT": str(folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["git-protocol"] or "",
            "PATH_INFO": service,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers["content-type"] or "",
        }
        output = subprocess.run(
            ["git", "http-backend"],
            env=ENVIRONMENT | variables,
            input=gzip.decompress(body) if self.headers["content-encoding"] else body,
            capture_output=True,
        ).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(int(headers.pop("Status", "200")[:3]), headers, content)

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for header in ((headers or {}) | {"content-length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def git_host(handler=None):
    with GitHost(handler) as host:
        Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
