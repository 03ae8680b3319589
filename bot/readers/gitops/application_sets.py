"""The Target of an Argo CD ApplicationSet, whose objects are the Applications that it generates."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from posixpath import basename
from typing import Any

from bot.model import Applier, code
from bot.model.values import dig
from bot.readers.gitops.context import Context
from bot.readers.gitops.parameters import filled, normalized
from bot.readers.helm.values import as_json, merged
from bot.readers.manifests import object_from
from bot.readers.reading import Unreadable
from bot.readers.rendered_source import RenderedSource, Writing
from bot.readers.rendering import Rendering, Unit
from bot.readers.scope import ROOT, folder_of, folders_above
from bot.readers.workshop import Workshop
from bot.readers.yaml.documents import load_documents

MAX_APPLICATIONS = 2000

_FINALIZER = "resources-finalizer.argocd.argoproj.io"
# Which clusters there are is known only to Argo CD, so one stands for them all.
_ANY_CLUSTER = {"name": "any-cluster", "nameNormalized": "any-cluster", "server": "any-cluster"}

_Parameters = dict[str, Any]


@dataclass(frozen=True)
class Generated:
    applications: str
    """As JSON."""
    gaps: tuple[str, ...]

    def inputs(self, shop: Workshop) -> Iterable[str]:
        return ()

    def render(self, shop: Workshop, unit: Unit) -> Rendering:
        assert unit.owner
        source, template = unit.owner.source, [Writing(unit.owner.at("spec.template"))]
        objects = (
            object_from(
                it, RenderedSource(source.path, it, template.copy, source.extent), unit.target
            )
            for it in json.loads(self.applications)
        )
        return Rendering(list(filter(None, objects)), gaps=list(self.gaps))


def application_set_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    generators = _Generators(context.shop)
    keeps = spec.at("syncPolicy.preserveResourcesOnDeletion").value is True
    start = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"finalizers": [] if keeps else [_FINALIZER]},
    }
    applications = [
        filled(
            merged(
                it
                for it in (start, spec["template"].raw, own["template"].raw)
                if isinstance(it, dict)
            ),
            parameters,
        )
        for generator in spec["generators"].children()
        for own in generator.children()[:1]
        for parameters in generators.expand(generator.raw)
    ]
    if spec["templatePatch"].is_set:
        generators.gaps.append("its `templatePatch` is not applied")
    if len(applications) > MAX_APPLICATIONS:
        generators.gaps.append(
            f"it generates more than the limit of {MAX_APPLICATIONS:,} Applications"
        )
    deletes = spec.at("syncPolicy.applicationsSync").text not in ("create-only", "create-update")
    recipe = Generated(
        as_json(applications[:MAX_APPLICATIONS]), tuple(dict.fromkeys(generators.gaps))
    )
    return context.unit(
        Applier("argo-cd", server_side=True, prunes=deletes),
        [recipe],
        namespace=context.owner.namespace,
    )


class _Generators:
    def __init__(self, shop: Workshop) -> None:
        self._contents = shop.contents
        self.gaps: list[str] = []

    def expand(self, generator: Any) -> list[_Parameters]:
        sorts = [it for it in generator if it != "selector"] if isinstance(generator, dict) else []
        if not sorts:
            return []
        settings = generator[sorts[0]]
        expanders = {
            "list": self._list,
            "git": self._git,
            "matrix": self._matrix,
            "clusters": self._clusters,
        }
        if sorts[0] not in expanders:
            self.gaps.append(f"its {code(sorts[0])} generator is not expanded")
            return []
        wanted, values = dig(generator, ["selector", "matchLabels"]), dig(settings, ["values"])
        found = list(islice(expanders[sorts[0]](settings), MAX_APPLICATIONS + 1))
        found = [it | {"values": filled(values, it)} for it in found] if values else found
        pairs = wanted.items() if isinstance(wanted, dict) else ()
        return [
            it for it in found if all(filled(f"{{{{{key}}}}}", it) == value for key, value in pairs)
        ]

    def _list(self, settings: Any) -> Iterable[_Parameters]:
        if dig(settings, ["elementsYaml"]):
            self.gaps.append("its `elementsYaml` is not expanded")
        return _maps(dig(settings, ["elements"]))

    def _clusters(self, _: Any) -> Iterable[_Parameters]:
        return [_ANY_CLUSTER]

    def _matrix(self, settings: Any) -> Iterable[_Parameters]:
        first, second = [*_maps(dig(settings, ["generators"])), {}, {}][:2]
        for outer in self.expand(first):
            yield from (merged([inner, outer]) for inner in self.expand(filled(second, outer)))

    def _git(self, settings: Any) -> Iterable[_Parameters]:
        paths = self._contents.under(ROOT)
        prefix = dig(settings, ["pathParamPrefix"])

        def under_prefix(path: _Parameters) -> _Parameters:
            return {str(prefix): {"path": path}} if prefix else {"path": path}

        if entries := _maps(dig(settings, ["directories"])):
            folders = sorted({it for path in paths for it in folders_above(path)[:-1]})
            visible = [it for it in folders if not re.search(r"(^|/)\.", it)]
            yield from (under_prefix(_path(it)) for it in _chosen(visible, entries, _fits_by_part))
        chosen = _chosen(paths, _maps(dig(settings, ["files"])), _fits_greedily)
        for path, file in self._contents.texts(chosen).items():
            name = {"filename": basename(path), "filenameNormalized": normalized(basename(path))}
            try:
                data: Any = next((it.data for it in load_documents(file)), {})
            except Unreadable as error:
                self.gaps.append(f"{code(path)} cannot be read: {error}")
                continue
            for own in _maps(data if isinstance(data, list) else [data or {}]):
                yield own | under_prefix(_path(folder_of(path)) | name)


def _maps(items: Any) -> list[dict[str, Any]]:
    return [it for it in items if isinstance(it, dict)] if isinstance(items, list) else []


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
        (path, [it.get("exclude") is True for it in entries if fits(path, str(it.get("path")))])
        for path in paths
    )
    return [path for path, excluded in verdicts if excluded and not any(excluded)]


def _fits_by_part(folder: str, pattern: str) -> bool:
    return folder.count("/") == pattern.count("/") and fnmatchcase(folder, pattern)


def _fits_greedily(path: str, pattern: str) -> bool:
    """As `git ls-files` matches, where `*` crosses folders."""
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))
