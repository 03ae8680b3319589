"""The Target of an Argo CD ApplicationSet, whose objects are the Applications that it generates."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import islice
from posixpath import basename
from typing import Any

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.gitops.context import Context, revision_phrase
from bot.ecosystems.kubernetes.gitops.parameters import as_text, filled, normalized
from bot.ecosystems.kubernetes.helm.values import as_json, merged
from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing
from bot.ecosystems.kubernetes.rendering.units import Remarks, Rendering, Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, folders_above
from bot.languages.yaml.documents import load_documents
from bot.model import Applier, code
from bot.model.kubernetes.provenance import Provenance
from bot.model.values import dig

MAX_APPLICATIONS = 2000

_FINALIZER = "resources-finalizer.argocd.argoproj.io"
# Which clusters there are is known only to Argo CD, so one stands for them all.
_ANY = "any-cluster"
_FILE = "(file)"
"""Where among the parameters their file is kept. No template can name it."""
_TOO_MANY = f"it generates more than the limit of {MAX_APPLICATIONS:,} Applications"
_NOT_WHOLE = "Its ApplicationSet is not expanded in full, which may change that."

_Parameters = dict[str, Any]


@dataclass(frozen=True)
class Generated:
    applications: tuple[tuple[str, str], ...]
    """Each as JSON, with the file that its parameters come from, if one does."""
    gaps: tuple[str, ...]
    caveats: tuple[str, ...]

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return ()

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        assert unit.owner
        source, template = unit.owner.source, [Writing(unit.owner.at("spec.template"))]
        rendering = Rendering(gaps=list(self.gaps), caveats=list(self.caveats))
        is_whole = not any(
            isinstance(recipe, Remarks | Generated) and recipe.gaps for recipe in unit.recipes
        )
        for text, file in self.applications:
            body = json.loads(text)
            place = RenderedSource(source.path, body, template.copy, source.extent)
            if obj := object_from(body, place, unit.target):
                made = Provenance(doubt="" if is_whole else _NOT_WHOLE, generated_from=file)
                rendering.objects.append(replace(obj, provenance=made))
            else:
                rendering.gaps.append("its template gives an Application with no name")
        return rendering


def application_set_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    generators = _Generators(context.workspace)
    keeps = spec.at("syncPolicy.preserveResourcesOnDeletion").value is True
    start = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"finalizers": [] if keeps else [_FINALIZER]},
    }
    applications = []
    for generator in spec["generators"].children():
        own = (sort["template"].raw for sort in generator.children())
        template = merged(_maps([start, spec["template"].raw, *own]))
        applications += [
            (as_json(filled(template, parameters)), parameters.get(_FILE, ""))
            for parameters in generators.expand(generator.raw)
        ]
    if len(applications) > MAX_APPLICATIONS:
        generators.gaps.append(_TOO_MANY)
    deletes = spec.at("syncPolicy.applicationsSync").text not in ("create-only", "create-update")
    recipe = Generated(
        tuple(applications[:MAX_APPLICATIONS]),
        tuple(dict.fromkeys(generators.gaps)),
        tuple(dict.fromkeys(generators.caveats)),
    )
    # With nothing generated, an edit of the template would otherwise pass unseen.
    edits = Remarks(values=as_json(spec.raw) if recipe.gaps or recipe.caveats else "")
    return context.unit(
        Applier("argo-cd", server_side=True, prunes=deletes),
        [recipe, edits],
        namespace=context.owner.namespace,
        sources=sorted(generators.sources),
    )


class _Generators:
    def __init__(self, workspace: KubernetesWorkspace) -> None:
        self._contents = workspace.contents
        self.gaps: list[str] = []
        self.caveats: list[str] = []
        self.sources: set[str] = set()

    def expand(self, generator: Any) -> list[_Parameters]:
        sorts = generator.items() if isinstance(generator, dict) else ()
        return [
            parameters
            for sort, settings in sorts
            if sort != "selector"
            for parameters in self._expand(sort, settings)
            if self._is_selected(parameters, generator.get("selector"))
        ]

    def _expand(self, sort: str, settings: Any) -> list[_Parameters]:
        expanders = {
            "list": self._list,
            "git": self._git,
            "matrix": self._matrix,
            "clusters": self._clusters,
        }
        if sort not in expanders:
            self.gaps.append(f"its {code(sort)} generator is not expanded")
            return []
        found = list(islice(expanders[sort](settings), MAX_APPLICATIONS + 1))
        if len(found) > MAX_APPLICATIONS:
            self.gaps.append(_TOO_MANY)
        if sort == "git" and not found:
            self.caveats.append("its `git` generator finds nothing in this repository")
        values = dig(settings, ["values"])
        return [own | {"values": filled(values, own)} for own in found] if values else found

    def _is_selected(self, parameters: _Parameters, selector: Any) -> bool:
        labels = dig(selector, ["matchLabels"])
        requirements = _maps(dig(selector, ["matchExpressions"])) + [
            {"key": key, "operator": "In", "values": [value]}
            for key, value in (labels.items() if isinstance(labels, dict) else ())
        ]
        for requirement in requirements:
            key, operator = str(requirement.get("key")), requirement.get("operator")
            action = f"{{{{{key}}}}}"
            value = filled(action, parameters)
            is_of_cluster = _ANY in value or ("{{" in value and _ANY in parameters.values())
            if is_of_cluster:
                self.sources.add(_clusters_phrase(selector))
            elif operator in ("Exists", "DoesNotExist"):
                if (value != action) != (operator == "Exists"):
                    return False
            elif (value in map(as_text, _items(requirement.get("values")))) != (operator == "In"):
                return False
        return True

    def _list(self, settings: Any) -> Iterable[_Parameters]:
        return _maps(dig(settings, ["elements"]))

    def _clusters(self, settings: Any) -> Iterable[_Parameters]:
        self.sources.add(_clusters_phrase(dig(settings, ["selector"])))
        return [dict.fromkeys(("name", "nameNormalized", "server"), _ANY)]

    def _matrix(self, settings: Any) -> Iterable[_Parameters]:
        first, second = [*_maps(dig(settings, ["generators"])), {}, {}][:2]
        for outer in self.expand(first):
            yield from (merged([inner, outer]) for inner in self.expand(filled(second, outer)))

    def _git(self, settings: Any) -> Iterable[_Parameters]:
        paths = self._contents.under(ROOT)
        prefix, url = dig(settings, ["pathParamPrefix"]), str(dig(settings, ["repoURL"]))
        self.sources.add(revision_phrase(url, str(dig(settings, ["revision"]) or "HEAD")))

        def under_prefix(path: _Parameters) -> _Parameters:
            return {str(prefix): {"path": path}} if prefix else {"path": path}

        if entries := _maps(dig(settings, ["directories"])):
            folders = sorted({folder for path in paths for folder in folders_above(path)[:-1]})
            visible = [folder for folder in folders if not re.search(r"(^|/)\.", folder)]
            yield from (
                under_prefix(_path(folder)) for folder in _chosen(visible, entries, _fits_by_part)
            )
        chosen = _chosen(paths, _maps(dig(settings, ["files"])), _fits_greedily)
        for path, file in self._contents.texts(chosen).items():
            name = {"filename": basename(path), "filenameNormalized": normalized(basename(path))}
            try:
                data: Any = next((document.data for document in load_documents(file)), {})
            except Unreadable as error:
                self.gaps.append(f"{code(path)} cannot be read: {error}")
                continue
            for own in _maps(data if isinstance(data, list) else [data or {}]):
                yield own | under_prefix(_path(folder_of(path)) | name) | {_FILE: path}


def _clusters_phrase(selector: Any) -> str:
    return f"the clusters that {code(as_json(selector))} selects" if selector else "all clusters"


def _items(data: Any) -> list[Any]:
    return data if isinstance(data, list) else []


def _maps(data: Any) -> list[dict[str, Any]]:
    return [item for item in _items(data) if isinstance(item, dict)]


def _path(folder: str) -> _Parameters:
    name = basename(folder)
    return {
        "path": folder,
        "basename": name,
        "basenameNormalized": normalized(name),
        "segments": folder.split("/"),
    }


def _chosen(
    paths: list[str], entries: list[dict[str, Any]], fits: Callable[[str, str], bool]
) -> list[str]:
    verdicts = (
        (
            path,
            [
                entry.get("exclude") is True
                for entry in entries
                if fits(path, str(entry.get("path")))
            ],
        )
        for path in paths
    )
    return [path for path, excluded in verdicts if excluded and not any(excluded)]


def _fits_by_part(folder: str, pattern: str) -> bool:
    return folder.count("/") == pattern.count("/") and fnmatchcase(folder, pattern)


def _fits_greedily(path: str, pattern: str) -> bool:
    """As `git ls-files` matches, where `*` crosses folders."""
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))
