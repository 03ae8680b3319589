"""Runs `helm template` as if against a cluster, and learns which template gave each object."""

import gzip
import io
import re
import tarfile
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.helm.hollowing import Specs, filled, hollowed
from bot.ecosystems.kubernetes.helm.ignoring import without_ignored
from bot.ecosystems.kubernetes.helm.packages import Package
from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.manifests import candidates
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.languages.yaml.source import YamlSource
from bot.model import api_lives, parse_version
from bot.model.kubernetes.api_versions import DEFAULT_MINOR
from bot.model.text import TextFile
from bot.tools.sandbox import CannotRun

_IN_CRDS_FOLDER = re.compile(r"(charts/[^/]+/)*crds/")
# Without a `^` in front, the search skips ahead to each `---`.
_SOURCE = re.compile(r"---(?<![^\n]---)\n# Source: (.*)\n")
_PLACE = re.compile(r"([^\s\"():]+/templates/[^\s\"():]+)(?::(\d+))?")
_KEY_OF_PLACEHOLDER = re.compile(r"""(?<![\w-])([\w-]+)"?[:=] *["']?[^\s",:=]*\$\{""")
_ASKS_FOR_VALUE = re.compile(r"<\$?\.Values\.(\w+)[\w.]*>:\s+nil pointer")
# No value mends these. The last is for `.Values` where the dot is not the chart.
_MISWRITTEN = re.compile(
    r"wrong number of args|can't evaluate field (Values|Release|Chart)\b"
    r"|<\.(?:Values|Release|Chart)\.(\w+)[\w.]*>:\s+nil pointer evaluating interface \{\}\.\2\b"
)
_IS_PRINTED = re.compile(r"(charts/[^/]+/)*(crds|templates)/")
_ASKS_FOR_API = re.compile(rb'(APIVersions\.Has\s+")([\w./-]+)"')


class Printed(NamedTuple):
    template: str
    """Its path in the package."""
    body: Any
    output: YamlSource | None = None

    @property
    def is_in_crds_folder(self) -> bool:
        return bool(_IN_CRDS_FOLDER.match(self.template))


class Cluster(NamedTuple):
    """What a chart is told of the cluster, where its owner says so."""

    version: str = ""
    apis: tuple[str, ...] = ()


Excuse = Callable[[str, int, bool], bool]
"""Given a template, a line and whether it is a guard: may a real cluster let that line pass?"""


def template(
    workspace: KubernetesWorkspace,
    package: Package,
    values: Sequence[bytes],
    arguments: Sequence[str],
    cluster: Cluster,
    is_excused: Excuse,
    hollows: bool = True,
) -> list[Printed]:
    """`arguments` end with the release's name."""
    stated = parse_version(cluster.version)
    minor = stated.minor if stated else workspace.settings.kubernetes_minor or DEFAULT_MINOR
    served, gone = _apis(minor)
    gone -= {api.encode() for api in cluster.apis}
    specs: Specs = {}
    own = dict(package.files)
    for path in filter(_IS_PRINTED.match, package.files) if hollows else ():
        own[path], more = hollowed(own[path])
        specs |= more
    own = {path: _without_apis(data, gone) for path, data in own.items()}
    # One file is quicker to hand over than many, but helm applies `.helmignore` only to a folder.
    kept = without_ignored(own)
    files = {f"chart/{path}": data for path, data in (kept or own).items()}
    layers = {f"values/{index}.yaml": data for index, data in enumerate(values)}
    handed = {"chart.tgz": _archive(files)} if kept else files
    command = [
        *("template", "--skip-tests", f"--kube-version=v{stated or f'1.{minor}.0'}"),
        f"--api-versions={','.join([*served, *cluster.apis])}",
        *(f"--values={path}" for path in layers),
        *(*arguments[:-1], "--", arguments[-1], "./chart.tgz" if kept else "./chart"),
    ]
    try:
        answer = workspace.tools.run("helm", command, handed | layers)
        if answer.succeeded:
            return _objects(answer.text, package, specs)
    except CannotRun as error:
        raise NotRendered(str(error)) from None
    except Unreadable as error:
        raise NotRendered(f"helm's output cannot be read: {error.reason}") from None
    if specs and re.search("can't evaluate field|type string|got string", answer.text):
        # A template may look into a CRD's spec, and find a word in its place.
        return template(workspace, package, values, arguments, cluster, is_excused, hollows=False)
    failure = _failure(package, answer.text, files | layers, is_excused)
    is_guess = "kubeVersion" in answer.text and not (
        stated or workspace.settings.kubernetes_version
    )
    if is_guess or _refuses_a_placeholder(answer.text, values, arguments):
        failure.is_verdict = False
    raise failure


def _objects(output: str, package: Package, specs: Specs) -> list[Printed]:
    _, *parts = _SOURCE.split(output)
    return [
        Printed(
            path,
            filled(body, specs, not _IN_CRDS_FOLDER.match(path)),
            YamlSource(document, address),
        )
        for source, text in zip(parts[::2], parts[1::2], strict=True)
        for path in [package.file_called(source)]
        for document in load_documents(TextFile(source, text))
        for address, body in candidates((), document.data)
    ]


def _archive(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path, data in sorted(files.items()):
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), compresslevel=0, mtime=0)


def _failure(
    package: Package, complaint: str, files: Mapping[str, bytes], is_excused: Excuse
) -> NotRendered:
    # The last place is the innermost of a chain of includes.
    places = _PLACE.findall(complaint)
    printed, line = [("", ""), *places][-1]
    path = package.file_called(printed)
    is_guard = "execution error" in complaint or "specifications of the schema" in complaint
    is_syntax = "parse error at" in complaint
    needs_cluster = not is_syntax and any(
        is_excused(package.file_called(name), int(number or 0), is_guard) for name, number in places
    )
    brief = (
        complaint[complaint.rfind(f"{printed}:{line}") :].replace("): ", ": ", 1)
        if line
        else complaint
    )
    failure = NotRendered(
        f"helm fails with {quoted(brief, files)}",
        is_verdict=not needs_cluster,
        needs_cluster=needs_cluster,
        is_guard=is_guard,
        is_syntax=is_syntax,
        path=package.origins.get(path),
        line=int(line or 1),
        template=package.file_called(places[0][0]) if places else "",
        complaint=complaint,
    )
    subcharts = {place[0] for place in package.places.values() if place} | {"global"}
    asked = _ASKS_FOR_VALUE.findall(complaint)[-1:]
    is_own = asked and asked[0] not in subcharts
    if (is_own or _MISWRITTEN.search(complaint)) and not path.startswith("charts/"):
        failure.is_the_charts_own = True
    return failure


def _refuses_a_placeholder(
    complaint: str, values: Sequence[bytes], arguments: Sequence[str]
) -> bool:
    """Whether a schema objects to a `${...}` that stands for a value which only the cluster has."""
    if "specifications of the schema" not in complaint:
        return False
    texts = [*(data.decode(errors="replace") for data in values), *arguments]
    keys = {key for text in texts for key in _KEY_OF_PLACEHOLDER.findall(text)}
    return "${" in complaint or not keys.isdisjoint(re.findall(r"[\w-]+", complaint))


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
    return sorted(served), frozenset(api.encode() for api in every - served)


def _without_apis(data: bytes, gone: frozenset[bytes]) -> bytes:
    """`helm template` says yes to every group version that ever was, and no flag takes one away."""
    if b"APIVersions" not in data:
        return data
    return _ASKS_FOR_API.sub(lambda call: call[1] + b'gone"' if call[2] in gone else call[0], data)
