"""The Target of an Argo CD ApplicationSet, whose objects are the Applications that it generates."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from bot.ecosystems.kubernetes.gitops.argo_sources import merge_patched
from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.generated import Generated, Made
from bot.ecosystems.kubernetes.gitops.generators import folders
from bot.ecosystems.kubernetes.gitops.generators.clusters import registered
from bot.ecosystems.kubernetes.gitops.generators.expansion import Expansion, sorts_in
from bot.ecosystems.kubernetes.gitops.generators.failures import Refused, check_count
from bot.ecosystems.kubernetes.gitops.generators.parameters import Templates
from bot.ecosystems.kubernetes.gitops.generators.rows import Row
from bot.ecosystems.kubernetes.helm.values import as_json, merged
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.repositories import Repositories
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_mapping
from bot.model import Applier, Field, code, walk
from bot.model.text import TextFile
from bot.model.values import dig, mapping, maps

_FINALIZER = "resources-finalizer.argocd.argoproj.io"
_FOR_OTHER_TOOLS = {"values", "valuesObject", "parameters", "patches", "annotations", "info"}


class _Expanded(NamedTuple):
    recipes: tuple[Recipe, ...]
    sources: list[str]


_expanded: WeakKeyDictionary[Repositories, dict[object, _Expanded]] = WeakKeyDictionary()
"""Both sides of a review, and its overlays, mostly hold the same sets."""


def application_set_unit(context: Context) -> Unit:
    spec, workspace = context.owner.at("spec"), context.workspace
    text, known = as_json(spec.raw), _expanded.setdefault(workspace.repositories, {})
    # Only a `git` generator reads what is in a file.
    files = object() if '"git":' in text else workspace.contents.layout
    if (key := (text, files, repr(registered(context)))) not in known:
        known[key] = _expand(context)
    deletes = spec.at("syncPolicy.applicationsSync").text not in ("create-only", "create-update")
    return context.unit(
        Applier("argo-cd", server_side=True, prunes=deletes),
        known[key].recipes,
        namespace=context.owner.namespace,
        sources=known[key].sources,
    )


def _expand(context: Context) -> _Expanded:
    spec, whole, refusal = context.owner.at("spec"), _ApplicationSet(context), None
    made: list[Made] = []
    gaps = []
    for generator in spec["generators"].children():
        for sort in sorts_in(generator.raw):
            try:
                own = list(whole.applications(generator, sort))
                check_count(len(made) + len(own))
                made += own
            except NotRendered as lack:
                gaps.append(str(lack))
            except Refused as error:
                refusal = refusal or error
    expansion = whole.expansion
    recipe = Generated(
        _distinct(made), (*dict.fromkeys(gaps),), frozenset(expansion.shown), refusal
    )
    caveats = tuple(dict.fromkeys(expansion.caveats))
    # With nothing generated, an edit of the template would otherwise pass unseen.
    edits = Remarks(
        caveats=caveats, values="" if made and not (gaps or refusal) else as_json(spec.raw)
    )
    return _Expanded((recipe, edits), sorted(expansion.sources))


class _ApplicationSet:
    def __init__(self, context: Context) -> None:
        self._context, self._spec = context, context.owner.at("spec")
        self._templates = Templates(self._spec, context.workspace.tools)
        self.expansion = Expansion(context, self._templates)

    def applications(self, generator: Field, sort: str) -> Iterator[Made]:
        context, at = self._context, self._spec["template"].address
        template = merged(maps([self._spec["template"].raw, generator[sort]["template"].raw]))
        rows = self.expansion.rows(generator.raw, sort, generator.address)
        if any(row.stand_ins for row in rows):
            drafts = zip(rows, self._filled(template, rows), strict=True)
            rows = [row for draft in drafts for row in folders.narrowed_by_paths(context, *draft)]
            check_count(len(rows))
        for row, body in zip(rows, self._filled(template, rows), strict=True):
            if row.is_narrowed and folders.is_for_another_environment(context, body):
                continue
            # The overrides of a `merge` may cover every cluster, so that its default is never used.
            is_default = row.is_optional and not row.is_narrowed and len(rows) > 1
            if is_default and any(_unfilled(body)):
                continue
            self.expansion.caveats += (
                f"its template branches on {code(name)}, which only a live system knows"
                for name in sorted(self._templates.decided_by(row))
            )
            self.expansion.caveats += (
                f"its {code(key)} has a parameter that no generator gives"
                for key in _unfilled(body)
            )
            text = as_json(folders.with_open_paths(row, self._completed(body)))
            yield Made(text, at, row.file, row.is_optional)

    def _filled(self, template: dict[str, Any], rows: list[Row]) -> list[Any]:
        bodies = self._templates.filled(template, rows)
        patch = self._spec["templatePatch"]
        if not patch.text:
            return bodies
        texts = self._templates.filled(patch.text, rows)
        return [_patched(*parts, patch) for parts in zip(bodies, texts, rows, strict=True)]

    def _completed(self, body: Any) -> dict[str, Any]:
        keeps = self._spec.at("syncPolicy.preserveResourcesOnDeletion").value is True
        metadata = mapping(body.get("metadata"))
        finalizers = metadata.get("finalizers") or ([] if keeps else [_FINALIZER])
        return {
            **body,
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": metadata | {"finalizers": finalizers},
        }


def _patched(body: Any, text: str, row: Row, written: Field) -> Any:
    try:
        patch = load_mapping(TextFile("templatePatch", text)).data
    except Unreadable as error:
        reason = f"its `templatePatch` does not give a YAML map: {error.reason}"
        is_certain = error.refused and not row.has_unknown(text)
        raise Refused(written.address, reason, is_certain=is_certain) from None
    # Argo CD lets no patch move an Application to another project.
    project = {"spec": {"project": dig(body, ["spec", "project"])}}
    return merge_patched(merge_patched(body, patch), project)


def _unfilled(body: Any) -> Iterator[str]:
    """Argo CD leaves such a tag as it is, which only text for another tool can mean."""
    for address, text in walk(body):
        if isinstance(text, str) and "{{" in text and _FOR_OTHER_TOOLS.isdisjoint(address):
            yield next(step for step in reversed(address) if isinstance(step, str))


def _distinct(made: list[Made]) -> tuple[Made, ...]:
    return tuple({one.text: one for one in made}.values())
