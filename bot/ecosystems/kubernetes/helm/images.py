"""Which charts ship a change to application code, because their version picks its image."""

import re
from collections.abc import Iterable
from posixpath import basename

from bot.ecosystems.kubernetes.helm.templates import Templates, includes
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folders_above, join, within
from bot.files.sorts import is_code
from bot.languages.yaml.documents import mapping_at
from bot.model import walk

_TEST = re.compile(
    r"(^|/)(test_[^/]*|[^/]*[._](test|spec)s?\.\w+|(hack|scripts?|tools|benches)/.*)$"
)
_IMAGE_BUILD = re.compile(
    r"([\w-]+\.)?(Docker|Container)file(\.[\w-]+)?|\.ko\.yaml|\.goreleaser\.ya?ml"
)
_PROJECT_NAMES = {
    "go.mod": re.compile(r"^module\s+\S*?([^/\s]+)(?:/v\d+)?\s*$", re.MULTILINE),
    "package.json": re.compile(r'"name"\s*:\s*"(?:[^"]*/)?([^"]+)"'),
    **dict.fromkeys(
        ("Cargo.toml", "pyproject.toml"), re.compile(r'^name\s*=\s*"([^"]+)"', re.MULTILINE)
    ),
}
_IMAGE_LINE = re.compile(r"^[\s-]*image:(.*)", re.MULTILINE)
_OWN_VERSION = re.compile(r"\.Chart\.(App)?Version")


def charts_shipping(workspace: KubernetesWorkspace, changed: Iterable[str]) -> dict[str, list[str]]:
    """The changed source files, by the folder of each chart that deploys their image."""
    code = [
        path
        for path in changed
        if is_code(path) and not _TEST.search(path) and workspace.scope.includes(path)
    ]
    folders = (
        [
            folder
            for folder in workspace.local_charts.folders
            if workspace.scope.includes(join(folder, charts.CHART_FILE))
        ]
        if code
        else []
    )
    if not folders or not any(
        _IMAGE_BUILD.fullmatch(basename(path)) for path in workspace.contents.blob_ids
    ):
        return {}
    workspace.contents.texts(join(folder, charts.VALUES_FILE) for folder in folders)
    names = {path: _project_names(workspace, path) for path in code}
    shipped = {}
    for folder in folders:
        images = _images(workspace, folder)
        paths = [path for path in code if names[path] & images]
        if paths and _tags_by_own_version(workspace, folder):
            shipped[folder] = paths
    return shipped


def _project_names(workspace: KubernetesWorkspace, path: str) -> set[str]:
    """What the image that holds a source file may be called."""
    names = set()
    for folder in folders_above(path):
        for name, pattern in _PROJECT_NAMES.items():
            if file := workspace.contents.text(join(folder, name)):
                names.update(pattern.findall(file.text)[:1])
        if workspace.contents.has(join(folder, "Dockerfile")):
            return names | {basename(folder)}
    return names


def _images(workspace: KubernetesWorkspace, folder: str) -> set[str]:
    """The last part of each image name in a chart's values."""
    values = mapping_at(workspace.contents, join(folder, charts.VALUES_FILE))
    return {
        basename(value).partition(":")[0]
        for address, value in walk(values.data if values else {})
        if isinstance(value, str) and "image" in str(address[-2:]).lower()
    }


def _tags_by_own_version(workspace: KubernetesWorkspace, folder: str) -> bool:
    paths = (
        path
        for path in workspace.contents.under(folder)
        if charts.is_template(within(path, folder))
    )
    texts = {path: file.text for path, file in workspace.contents.texts(paths).items()}
    helpers = Templates(texts).names_reaching(_OWN_VERSION)
    lines = (line for text in texts.values() for line in _IMAGE_LINE.findall(text))
    return any(_OWN_VERSION.search(line) or includes(line, helpers) for line in lines)
