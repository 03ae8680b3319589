"""Runs `helm template` as if against a cluster, and learns which template gave each object."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from bot.model import api_lives
from bot.model.api_versions import DEFAULT_MINOR
from bot.model.text import TextFile
from bot.readers.complaints import quoted
from bot.readers.helm.packages import Package
from bot.readers.manifests import candidates
from bot.readers.reading import Unreadable
from bot.readers.rendering import NotRendered
from bot.readers.workshop import Workshop
from bot.readers.yaml.documents import load_documents
from bot.readers.yaml.source import YamlSource
from bot.tools.sandbox import CannotRun

_SOURCE = re.compile(r"^---\n# Source: (.*)\n", re.MULTILINE)
_PLACE = re.compile(r"([^\s\"():]+/templates/[^\s\"():]+)(?::(\d+))?")
_ASKS_FOR_API = re.compile(rb'(APIVersions\.Has\s+")([\w./-]+)"')
_ASKS_THE_CLUSTER = re.compile(rb"\blookup\s|\.Capabilities|\.Release\.Is")


class Printed(NamedTuple):
    template: str
    """Its path in the package."""
    body: Any
    output: YamlSource | None = None


def template(
    shop: Workshop, package: Package, values: Sequence[bytes], arguments: Sequence[str]
) -> list[Printed]:
    """`arguments` end with the release's name."""
    minor = shop.settings.kubernetes_minor or DEFAULT_MINOR
    files = {f"chart/{path}": _without_gone_apis(it, minor) for path, it in package.files.items()}
    layers = {f"values/{index}.yaml": data for index, data in enumerate(values)}
    command = [
        *("template", "--skip-tests", f"--kube-version=v1.{minor}.0"),
        f"--api-versions={','.join(_apis(minor)[0])}",
        *(f"--values={it}" for it in layers),
        *(*arguments[:-1], "--", arguments[-1], "./chart"),
    ]
    try:
        answer = shop.tools.run("helm", command, files | layers)
        if answer.succeeded:
            return _objects(answer.text, package)
    except CannotRun as error:
        raise NotRendered(str(error)) from None
    except Unreadable as error:
        raise NotRendered(f"helm's output cannot be read: {error.reason}") from None
    raise _failure(shop, package, answer.text, files | layers)


def _objects(output: str, package: Package) -> list[Printed]:
    _, *parts = _SOURCE.split(output)
    return [
        Printed(package.file_called(source), body, YamlSource(document, address))
        for source, text in zip(parts[::2], parts[1::2], strict=True)
        for document in load_documents(TextFile(source, text))
        for address, body in candidates((), document.data)
    ]


def _failure(
    shop: Workshop, package: Package, complaint: str, files: Mapping[str, bytes]
) -> NotRendered:
    # The last place is the innermost of a chain of includes.
    printed, line = [("", ""), *_PLACE.findall(complaint)][-1]
    path = package.file_called(printed)
    # A chart may `fail` on purpose for want of something that a real cluster has.
    is_guard = "execution error" in complaint or "specifications of the schema" in complaint
    needs_cluster = is_guard and _ASKS_THE_CLUSTER.search(package.files.get(path, b""))
    is_guess = "kubeVersion" in complaint and not shop.settings.kubernetes_version
    brief = (
        complaint[complaint.rfind(f"{printed}:{line}") :].replace("): ", ": ", 1)
        if line
        else complaint
    )
    return NotRendered(
        f"helm fails with {quoted(brief, files)}",
        is_verdict=not (needs_cluster or is_guess),
        is_guard=is_guard,
        is_syntax="parse error at" in complaint,
        path=package.origins.get(path),
        line=int(line or 1),
    )


@cache
def _apis(minor: int) -> tuple[list[str], frozenset[bytes]]:
    """What a cluster serves, as helm names it, and the group versions that it does not."""
    served, every = set(), set()
    for name, life in api_lives().items():
        version, kind = name.split()
        every.add(version)
        # A new beta is off by default, and an alpha always is.
        is_on = "alpha" not in version and ("beta" not in version or life.get("introduced", 0) < 24)
        if is_on and life.get("introduced", 0) <= minor < life.get("removed", minor + 1):
            served |= {version, f"{version}/{kind}"}
    served |= {"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition"}
    return sorted(served), frozenset(it.encode() for it in every - served)


def _without_gone_apis(data: bytes, minor: int) -> bytes:
    """`helm template` says yes to every group version that ever was, and no flag takes one away."""
    gone = _apis(minor)[1]
    return _ASKS_FOR_API.sub(lambda it: it[1] + b'gone"' if it[2] in gone else it[0], data)
