"""Helm charts: which files make one up, and what it offers as values."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from posixpath import basename
from typing import Any

from bot.ecosystems.kubernetes.sources.stated_targets import target_of
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, folders_above, join, path_matcher, within
from bot.files.workspace import Workspace
from bot.languages.yaml.documents import load_mapping, mapping_at
from bot.languages.yaml.scalars import as_text
from bot.languages.yaml.source import YamlSource
from bot.model import Applier, Chart, Target
from bot.model.text import TextFile
from bot.model.values import dig

CHART_FILE = "Chart.yaml"
VALUES_FILE = "values.yaml"
IGNORE_FILE = ".helmignore"
LOCK_FILES = ("Chart.lock", "requirements.lock")

HELM = Applier("helm", server_side=True, assumed=True, upgrades_crds=False, adopts=False)

_HELMS_OWN = re.compile(
    r"(templates|crds|charts|files)/.*|Chart\.lock|values\.schema\.json|requirements\.(yaml|lock)"
)
# These are packaged too, but an install is the same without them.
_BESIDE_THE_POINT = re.compile(
    r"(charts/[^/]+/)*((docs?|ci|tests?|unittests?|examples?)/.*|\..*|[^/]*\.(md|gotmpl|rst|adoc)"
    r"|(README|LICENSE|NOTICE|CHANGELOG|OWNERS|CODEOWNERS|Makefile|artifacthub-)[^/]*"
    r"|[^/]*\.(png|svg|jpe?g)|values[-._][^/]*\.ya?ml|[^/]*[-._]values\.ya?ml)"
)
_OTHER_VALUES = re.compile(r"(values[-._][^/]+|[^/]+[-._]values|ci/[^/]+)\.ya?ml")
_VALUES_REFERENCE = re.compile(r"\.Values((?:\.\w+)*)")


def chart_above(path: str, paths: Collection[str]) -> str | None:
    """The folder of the innermost chart that holds a path."""
    return next(
        (folder for folder in folders_above(path) if join(folder, CHART_FILE) in paths), None
    )


def packaging_chart(chart: str, paths: Collection[str]) -> str:
    """The chart whose package ships this one: itself, unless it lies in another's `charts/`."""
    holder = folder_of(chart)
    if basename(holder) == "charts" and join(folder_of(holder), CHART_FILE) in paths:
        return packaging_chart(folder_of(holder), paths)
    return chart


def has_actions(template: bytes) -> bool:
    """A template without actions renders as itself."""
    return b"{{" in template


def read_chart(workspace: Workspace, folder: str, code_paths: Iterable[str] = ()) -> Chart:
    contents = workspace.contents
    target = target_of(join(folder, CHART_FILE), workspace.scope, Target(folder, HELM))
    ((path, blob),) = contents.read([join(folder, CHART_FILE)])
    document = load_mapping(decode(contents.real(path), blob), as_text)
    members = {within(path, folder): path for path in contents.under(folder)}
    texts = contents.texts(path for name, path in members.items() if is_template(name))
    is_ignored = _ignore_matcher(contents.text(join(folder, IGNORE_FILE)))
    files = {
        name: contents.blob_ids[member]
        for name, member in members.items()
        if _shapes_install(name, folder) and not is_ignored(name)
    }
    locks = filter(None, (mapping_at(contents, join(folder, name), as_text) for name in LOCK_FILES))
    return Chart(
        "Chart",
        folder,
        document.data,
        YamlSource(document),
        target,
        files,
        values=_values(contents.text(join(folder, VALUES_FILE))),
        values_id=contents.blob_ids.get(join(folder, VALUES_FILE)),
        values_read=frozenset(key for file in texts.values() for key in values_named(file.text)),
        locked=next((_versions(lock.data.get("dependencies")) for lock in locks), None),
        image_code={code_path: contents.blob_ids.get(code_path, "") for code_path in code_paths},
    )


def values_named(template: str) -> list[tuple[str, ...]]:
    """The paths that a template names after `.Values`."""
    return [tuple(reference.split(".")[1:]) for reference in _VALUES_REFERENCE.findall(template)]


def _versions(entries: Any) -> dict[str, str]:
    listed = entries if isinstance(entries, list) else []
    return {str(dig(entry, ["name"])): str(dig(entry, ["version"])) for entry in listed}


def is_template(name_in_chart: str) -> bool:
    return name_in_chart.startswith("templates/")


def is_helms(name_in_chart: str) -> bool:
    """Whether helm reads the file without a template asking for it."""
    is_read = _HELMS_OWN.fullmatch(name_in_chart) and not name_in_chart.startswith("files/")
    return bool(is_read) or name_in_chart in (CHART_FILE, VALUES_FILE)


def is_other_values(name_in_chart: str) -> bool:
    return bool(_OTHER_VALUES.fullmatch(name_in_chart))


def is_read(name: str, folder: str) -> bool:
    """Whether a render can depend on a file in a chart's folder."""
    return (
        basename(name) == IGNORE_FILE
        or name in (CHART_FILE, VALUES_FILE)
        or _shapes_install(name, folder)
    )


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
