"""Helm charts: which files make one up, and what it offers as values."""

import re
from collections.abc import Callable, Collection, Mapping
from posixpath import basename
from typing import Any

from bot.git.snapshot import Snapshot
from bot.model import Applier, Chart, Target
from bot.model.text import TextFile
from bot.readers.files import decode, read_texts
from bot.readers.reading import Unreadable
from bot.readers.scope import ROOT, folder_of, folders_above, join, path_matcher, within
from bot.readers.yaml.documents import load_mapping
from bot.readers.yaml.scalars import as_text
from bot.readers.yaml.source import YamlSource

CHART_FILE = "Chart.yaml"
VALUES_FILE = "values.yaml"
IGNORE_FILE = ".helmignore"

_HELM = Applier("helm", server_side=True, assumed=True)
_HELMS_OWN = re.compile(
    r"(templates|crds|charts|files)/.*|Chart\.lock|values\.schema\.json|requirements\.(yaml|lock)"
)
# These are packaged too, but an install is the same without them.
_BESIDE_THE_POINT = re.compile(
    r"(charts/[^/]+/)*((docs?|ci|tests?|unittests?|examples?)/.*|\..*|[^/]*\.(md|gotmpl|rst|adoc)"
    r"|(README|LICENSE|NOTICE|CHANGELOG|OWNERS|CODEOWNERS|Makefile|artifacthub-)[^/]*"
    r"|[^/]*\.(png|svg|jpe?g)|values[-._][^/]*\.ya?ml|[^/]*[-._]values\.ya?ml)"
)
_VALUES_FILES = re.compile(r"values([-._][^/]*)?\.ya?ml")
_VALUES_REFERENCE = re.compile(r"\.Values((?:\.\w+)*)")


def chart_above(path: str, paths: Collection[str]) -> str | None:
    """The folder of the innermost chart that holds a path."""
    return next((it for it in folders_above(path) if join(it, CHART_FILE) in paths), None)


def packaging_chart(chart: str, paths: Collection[str]) -> str:
    """The chart whose package ships this one: itself, unless it lies in another's `charts/`."""
    holder = folder_of(chart)
    if basename(holder) == "charts" and join(folder_of(holder), CHART_FILE) in paths:
        return packaging_chart(folder_of(holder), paths)
    return chart


def chart_target(chart: str) -> Target:
    return Target(chart, _HELM)


def has_actions(template: bytes) -> bool:
    """A template without actions renders as itself."""
    return b"{{" in template


def read_chart(snapshot: Snapshot, folder: str, target: Target) -> Chart:
    ((path, blob),) = snapshot.read([join(folder, CHART_FILE)])
    document = load_mapping(decode(path, blob), as_text)
    prefix = "" if folder == ROOT else f"{folder}/"
    members = {within(it, folder): it for it in snapshot.blob_ids if it.startswith(prefix)}
    wanted = (it for it in members if it in (VALUES_FILE, IGNORE_FILE) or is_template(it))
    texts = {
        within(it.path, folder): it for it in read_texts(snapshot, map(members.__getitem__, wanted))
    }
    is_ignored = _ignore_matcher(texts.get(IGNORE_FILE))
    files = {
        name: snapshot.blob_ids[member]
        for name, member in members.items()
        if _shapes_install(name, folder) and not is_ignored(name)
    }
    values_read = frozenset(
        tuple(reference.split(".")[1:])
        for name, file in texts.items()
        if is_template(name)
        for reference in _VALUES_REFERENCE.findall(file.text)
    )
    values = _values(texts.get(VALUES_FILE))
    source = YamlSource(document)
    return Chart("Chart", folder, document.data, source, target, files, values, values_read)


def is_template(name_in_chart: str) -> bool:
    return name_in_chart.startswith("templates/")


def is_values(name_in_chart: str) -> bool:
    return bool(_VALUES_FILES.fullmatch(name_in_chart))


def _shapes_install(name: str, folder: str) -> bool:
    """Chart.yaml and values.yaml are left out because they are compared as data."""
    if name in (CHART_FILE, VALUES_FILE) or _BESIDE_THE_POINT.fullmatch(name):
        return False
    # A chart at the top shares its folder with everything else in the repository.
    return folder != ROOT or bool(_HELMS_OWN.fullmatch(name))


def _ignore_matcher(file: TextFile | None) -> Callable[[str], bool]:
    try:
        return path_matcher([line.strip() for line in file.text.splitlines()] if file else [])
    except ValueError:
        return path_matcher([])


def _values(file: TextFile | None) -> Mapping[str, Any] | None:
    try:
        values: dict[str, Any] = load_mapping(file).data if file else {}
    except Unreadable:
        return None
    return values
