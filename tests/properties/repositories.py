"""The repositories of fixtures/rules, and ways to rearrange them that deploy the same."""

import posixpath
import random
import re

from tests.properties.layouts import Layout, documents, written
from tests.support.rule_fixtures import load_cases

CASES = {f"{it.rule}: {it.name}": it for it in load_cases()}
FIXABLE = [name for name, it in CASES.items() if any("fixed" in found for found in it.expect)]


def _head_of(case):
    files = {}
    for commit in (case.base, *case.history, case.head):
        files |= commit
    return {path: text for path, text in files.items() if text is not None}


# Head is where the problems stand, which a change that deploys the same must not bring up.
REPOSITORIES = {name: head for name, it in CASES.items() if it.expect and (head := _head_of(it))}

_NAMES_PATHS = re.compile(r"fluxcd\.io/v|argoproj\.io/v|^(targets|skip):", re.MULTILINE)
_PROJECT_FILES = ("Chart.yaml", "kustomization.yaml", "Pulumi.yaml")


def manifests(files):
    """The documents of each file that holds only objects."""
    parsed = {path: documents(text) for path, text in files.items() if path.endswith(".yaml")}
    return {path: nodes for path, nodes in parsed.items() if nodes and all(map(_is_object, nodes))}


def reordered(files, seed):
    shuffle = random.Random(seed).sample
    return {
        path: written(shuffle(nodes, len(nodes)), Layout())
        for path, nodes in manifests(files).items()
        if len(nodes) > 1
    }


def can_move(files):
    return not any(map(_NAMES_PATHS.search, files.values()))


def moved(files, how):
    """`folder` moves everything. `split` and `join` regroup the objects of unlisted files."""
    if how == "folder" or any(it.endswith(_PROJECT_FILES) for it in files):
        movable = {path: it for path, it in files.items() if not path.startswith(".github/")}
        return dict.fromkeys(movable) | {f"moved/{path}": it for path, it in movable.items()}
    groups = {}
    for number, (path, nodes) in enumerate(manifests(files).items()):
        stem = posixpath.splitext(path)[0]
        for index, node in enumerate(nodes):
            joined = posixpath.join(posixpath.dirname(path), "joined.yml")
            new = f"{stem}-{number}-{index}.yml" if how == "split" else joined
            groups.setdefault(new, []).append(node)
    return dict.fromkeys(manifests(files)) | {p: written(it, Layout()) for p, it in groups.items()}


def _is_object(node):
    keys = {key.value for key, _ in node.value} if node.id == "mapping" else set()
    return {"apiVersion", "kind", "metadata"} <= keys
