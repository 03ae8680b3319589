"""etcd and kube-apiserver from conda-forge, on loopback and with nothing to dial."""

import asyncio
import json
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp.test_utils import unused_port
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.tools.programs import install

RELEASE = "1.34.3"

_START_TIMEOUT_S = 180
_NEVER_ON = "MutatingAdmissionWebhook,ValidatingAdmissionWebhook,StorageObjectInUseProtection"
FOR_UPDATES = (
    "--service-node-port-range=1024-65535",
    # The last three would let one trial's object judge another's.
    f"--disable-admission-plugins={_NEVER_ON},ValidatingAdmissionPolicy,ResourceQuota,LimitRanger",
)
# The last three ask for objects that a real chart names and does not bring.
FOR_CREATES = (f"--disable-admission-plugins={_NEVER_ON},ServiceAccount,Priority,RuntimeClass",)
# Kinds that have update rules, and that 1.34 serves only on request.
_OPTIONAL_APIS = (
    "--feature-gates=ClusterTrustBundle=true,CoordinatedLeaderElection=true,"
    "StorageVersionMigrator=true",
    "--runtime-config=certificates.k8s.io/v1beta1=true,coordination.k8s.io/v1beta1=true,"
    "storagemigration.k8s.io/v1alpha1=true",
)


@dataclass(frozen=True)
class Cluster:
    session: aiohttp.ClientSession
    kubectl: tuple[str, ...]
    """The command, pointed at this cluster alone."""

    async def call(self, method: str, path: str, body: Any = None, sort: str = "json") -> Any:
        """The answer's JSON. A refusal is a `Status` object."""
        data = None if body is None else json.dumps(body)
        headers = {"content-type": f"application/{sort}"}
        try:
            async with self.session.request(method, path, data=data, headers=headers) as answer:
                return await answer.json(content_type=None)
        except aiohttp.ServerDisconnectedError:
            # A few odd objects make the server's handler panic.
            return {"status": "Failure", "message": "the server dropped the connection"}


def refusal_in(answer: Any) -> str | None:
    return str(answer["message"]) if answer.get("status") == "Failure" else None


async def installed(release: str) -> Path:
    """The folder of the programs, which are kept inside the virtual environment."""
    prefix = Path(sys.prefix) / f"kubernetes-{release}"
    if not (prefix / "complete").exists():
        specs = [f"kubernetes-server={release}", f"kubernetes-client={release}", "etcd=3.4.16"]
        await asyncio.to_thread(install, specs, prefix)
        (prefix / "complete").touch()
    return prefix / "bin"


@asynccontextmanager
async def running(
    release: str, folder: Path, options: tuple[str, ...] = FOR_UPDATES
) -> AsyncIterator[Cluster]:
    programs, token = await installed(release), secrets.token_hex()
    store, peer = (f"http://127.0.0.1:{unused_port()}" for _ in range(2))
    port = unused_port()
    url = f"https://127.0.0.1:{port}"
    _write_credentials(folder, url, token)
    etcd = [
        *(f"--{it}-client-urls={store}" for it in ("listen", "advertise")),
        *(f"--{it}-peer-urls={peer}" for it in ("listen", "initial-advertise")),
        f"--initial-cluster=default={peer}",
        "--unsafe-no-fsync",
    ]
    server = [
        f"--etcd-servers={store}",
        *(f"--{it}-address=127.0.0.1" for it in ("bind", "advertise")),
        f"--secure-port={port}",
        "--cert-dir=certificates",
        "--token-auth-file=tokens.csv",
        *(f"--service-account-{it}-file=key.pem" for it in ("key", "signing-key")),
        f"--service-account-issuer={url}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/12,fd00:10:96::/108",
        "--enable-priority-and-fairness=false",
        "--allow-privileged",
        *options,
        *(_OPTIONAL_APIS if release.startswith("1.34") else ()),
    ]
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(_process(programs / "etcd", etcd, folder))
        await stack.enter_async_context(_process(programs / "kube-apiserver", server, folder))
        session = aiohttp.ClientSession(
            url,
            headers={"authorization": f"Bearer {token}"},
            connector=aiohttp.TCPConnector(ssl=False, limit=8),
        )
        await stack.enter_async_context(session)
        await _until_ready(session, folder)
        flags = (f"--kubeconfig={folder / 'kubeconfig'}", f"--cache-dir={folder / 'cache'}")
        yield Cluster(session, (str(programs / "kubectl"), *flags))


def _write_credentials(folder: Path, url: str, token: str) -> None:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    (folder / "key.pem").write_bytes(key)
    (folder / "tokens.csv").write_text(f"{token},judge,judge,system:masters\n")
    config = {
        "clusters": [{"name": "it", "cluster": {"server": url, "insecure-skip-tls-verify": True}}],
        "users": [{"name": "it", "user": {"token": token}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "current-context": "it",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))


@asynccontextmanager
async def _process(program: Path, options: list[str], folder: Path) -> AsyncIterator[None]:
    with (folder / f"{program.name}.log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            program, *options, cwd=folder, env={}, stdout=log, stderr=log
        )
    try:
        yield
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def _until_ready(session: aiohttp.ClientSession, folder: Path) -> None:
    for _ in range(_START_TIMEOUT_S * 4):
        try:
            async with session.get("/readyz") as answer:
                if answer.ok:
                    return
        except aiohttp.ClientError:
            pass
        await asyncio.sleep(0.25)
    log = (folder / "kube-apiserver.log").read_text()
    raise SystemExit(f"kube-apiserver did not start:\n{log[-2000:]}")
