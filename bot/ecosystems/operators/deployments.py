"""What an operator in the repository may put in a cluster, judged by its text alone."""

import re
from functools import cached_property

from bot.ecosystems.operators.files import SUFFIXES, may_be_operator
from bot.files.paths import folder_of, folders_above
from bot.files.workspace import Workspace
from bot.model import Depth, Found, Resource, code
from bot.model.environment import Deployments, Question

MAX_FILES = 2_000

_USES_KUBERNETES = re.compile(r"k8s\.io/|\b(kube|k8s.openapi)\b")
_WRITES = re.compile(r"(?i)\b(create(_?or_?\w+)?|patch|apply)\(")
_INSTALLS_CHARTS = re.compile(r"helm\.sh/helm/v\d/pkg/action")


class OperatorDeployments(Deployments):
    """When an operator makes an object, and in which cluster, is never known."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def find(self, question: Question) -> Found[Resource]:
        near = question.near
        if question.depth is not Depth.ALL or (near and not near.is_object):
            return Found()
        if len(self._paths) > MAX_FILES:
            return Found(doubts=[f"the operators have more than {MAX_FILES:,} files to search"])
        kind = question.type.partition(".")[0]
        files = self._workspace.contents.texts(self._paths).items()
        makers = (path for path, file in files if _may_make(file.text, kind))
        path = next(makers, None)
        return Found(doubts=[f"the code in {code(path)} may make one"] if path else [])

    @cached_property
    def _paths(self) -> list[str]:
        """The code of the modules and crates that use Kubernetes."""
        contents, scope = self._workspace.contents, self._workspace.scope
        manifests = contents.texts(filter(scope.includes, contents.named("go.mod", "Cargo.toml")))
        roots = {
            folder_of(path)
            for path, file in manifests.items()
            if _USES_KUBERNETES.search(file.text)
        }
        return [
            path
            for path in (contents.ending_in(SUFFIXES) if roots else ())
            if may_be_operator(path) and scope.includes(path)
            if not roots.isdisjoint(folders_above(path))
        ]


def _may_make(text: str, kind: str) -> bool:
    """An empty value of the type is only read into, unless the file also writes."""
    if "github.com/pulumi/" in text:
        return False
    if kind not in text:
        return bool(_INSTALLS_CHARTS.search(text))
    name = re.escape(kind)
    builds = (
        rf"\b{name}(Spec)?\s*\{{\s*[^\s}}]|\b{name}::(new|default)\b|v1\w*\.{name}\("
        rf'|"{name}"|\bkind: {name}\b'
    )
    is_written = _WRITES.search(text) and re.search(rf"\b{name}\b", text)
    return bool(is_written or re.search(builds, text) or _INSTALLS_CHARTS.search(text))
