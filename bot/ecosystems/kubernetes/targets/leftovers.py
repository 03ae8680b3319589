"""The changed files that are meant for a cluster, and that no render and no reader took."""

import re
from collections.abc import Collection
from posixpath import basename

from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.kustomizations import KUSTOMIZATION_FILES
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.values_files import NAMED_VALUES
from bot.files.decoding import stand_in
from bot.files.paths import join, within
from bot.files.sorts import is_code, is_prose
from bot.model import code

_TEMPLATE = re.compile(
    r"(?i)\.(ya?ml|json)([._-][\w-]+)?$"
    r"|\.(j2|jinja2?|te?mpl|tpl|template|erb|ejs|in|envsubst|mustache|hbs|liquid|vm|ftl|njk)$"
)
_OBJECT_KEYS = [
    re.compile(rf'(?m)^({key}|\s{{0,4}}"{key}")\s*:|^\s*\{{.{{0,200}}\b{key}"?\s*:')
    for key in ("apiVersion", "kind", "metadata")
]
_TOP_KEY = re.compile(r"(?m)^([A-Za-z][\w-]*):")
_TELLING_KEYS = {
    *("replicaCount", "nameOverride", "fullnameOverride", "podAnnotations", "podSecurityContext"),
    *("imagePullSecrets", "nodeSelector", "tolerations", "serviceMonitor", "extraEnv", "ingress"),
}
_SOPS = re.compile(r"""\bmac["']?\s*:\s*["']?ENC\[AES256_GCM,""")
_SECRET = re.compile(r"""\bkind["']?:\s*["']?(Sops)?Secret\b""")
_CHART_TEST = re.compile(r"(unit)?tests?/|\.")

_ENCRYPTED = "it is encrypted with SOPS"
_UNPAIRED_VALUES = "it holds values for a chart, and no Target that was rendered takes it"


def leftovers(comparison: Comparison, read: Collection[str]) -> dict[str, str]:
    """`read` are the files that gave a Resource, or that are listed as unchecked already."""
    reasons = {}
    rendered = {path for pair in comparison.affected for side in pair.sides for path in side.inputs}
    for targets in (comparison.base, comparison.head):
        workspace = targets.workspace
        present = [path for path in comparison.changed if workspace.contents.has(path)]
        stray = set(targets.unclaimed(path for path in present if path in rendered))
        through_links = workspace.contents.with_real(rendered) - stray
        # One request to a blobless mirror.
        workspace.contents.texts(filter(_TEMPLATE.search, present))
        for path in present:
            is_taken = path in through_links or path in read
            if reason := (_reservation if is_taken else _why_unread)(workspace, path):
                reasons[path] = reason
    return reasons


def _reservation(workspace: KubernetesWorkspace, path: str) -> str | None:
    """What is left to say of a file that was read."""
    file = workspace.contents.text(path) if path.endswith(MANIFEST_SUFFIXES) else None
    # No verdict depends on a Secret's values.
    if file and _SOPS.search(file.text) and not _SECRET.search(file.text):
        return _ENCRYPTED
    folder = workspace.scope.set_aside_in(path)
    if folder and workspace.scope.is_moved(path) and _sort_of(workspace, path):
        return f"it moves to {code(folder)}, which later reviews will take as not deployed"
    return None


def _why_unread(workspace: KubernetesWorkspace, path: str) -> str | None:
    reason = _sort_of(workspace, path)
    if reason and (folder := workspace.scope.set_aside_in(path)):
        return (
            f"nothing shows that {code(folder)} is deployed. "
            "Name it under `targets` or `skip` in the settings"
        )
    return reason


def _sort_of(workspace: KubernetesWorkspace, path: str) -> str | None:
    """What a file is that nothing has read. None where it is no infrastructure."""
    contents = workspace.contents
    chart = charts.chart_above(path, contents.blob_ids)
    name = within(path, chart) if chart else ""
    if chart and charts.is_helms(name) and charts.is_read(name, chart):
        if workspace.local_charts.is_library(chart):
            return f"no chart in this repository uses the library {code(chart)}"
        return f"no Target renders the chart {code(chart)}"
    if is_prose(path) or is_code(path) or (chart and _CHART_TEST.match(name)):
        return None
    if basename(path) in KUSTOMIZATION_FILES or path in workspace.kustomizations.users:
        return "no Target builds its kustomization"
    return _sort_of_data(workspace, path, chart) if _TEMPLATE.search(path) else None


def _sort_of_data(workspace: KubernetesWorkspace, path: str, chart: str | None) -> str | None:
    file = workspace.contents.text(path)
    if file is None:
        ((_, blob),) = workspace.contents.read([path])
        what = stand_in(blob)
        return f"it is {what}" if what and not path.endswith(".json") else None
    if _SOPS.search(file.text):
        return _ENCRYPTED
    if all(key.search(file.text) for key in _OBJECT_KEYS):
        if path.endswith(MANIFEST_SUFFIXES):
            # A file in scope was read, and so holds another tool's settings.
            return "it is a manifest" if workspace.scope.set_aside_in(path) else None
        return "it is a manifest in a template language that is not read"
    keys = set(_TOP_KEY.findall(file.text))
    if keys >= {"apiVersion", "metadata"}:
        return "it is a manifest with no `kind`"
    if not keys or ("/." in f"/{path}" and not NAMED_VALUES.search(path)):
        return None
    is_values = NAMED_VALUES.search(path) or keys & _TELLING_KEYS or _fits(workspace, keys, chart)
    return _UNPAIRED_VALUES if is_values else None


def _fits(workspace: KubernetesWorkspace, keys: set[str], own: str | None) -> bool:
    """Whether a chart offers most of the keys. One is enough for a file in the chart's folder."""
    folders = [own] if own else workspace.local_charts.folders
    defaults = workspace.contents.texts(join(folder, charts.VALUES_FILE) for folder in folders)
    for folder in folders:
        file = defaults.get(join(folder, charts.VALUES_FILE))
        offered = {*_TOP_KEY.findall(file.text if file else "")}
        offered.update(
            used.alias or used.name for used in workspace.local_charts.dependencies(folder)
        )
        if len(keys & offered) > (0 if own else len(keys) / 2):
            return True
    return False
