"""An ApplicationSet's generators, from their settings to rows of parameters."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.generators.clusters import cluster_rows
from bot.ecosystems.kubernetes.gitops.generators.failures import Refused, check_count
from bot.ecosystems.kubernetes.gitops.generators.git import git_rows
from bot.ecosystems.kubernetes.gitops.generators.live import LIVE_GENERATORS, live_row
from bot.ecosystems.kubernetes.gitops.generators.merging import merged_rows
from bot.ecosystems.kubernetes.gitops.generators.parameters import Templates
from bot.ecosystems.kubernetes.gitops.generators.rows import Row, flattened
from bot.ecosystems.kubernetes.gitops.generators.selectors import requirements_of
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.rendering.elsewhere import files_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.model import code
from bot.model.paths import Address
from bot.model.secrets.data import Redactor
from bot.model.text import TextFile
from bot.model.values import as_list, mapping, maps

_TAKE_VALUES = ("clusters", "git", *LIVE_GENERATORS)
_COMBINING = ("matrix", "merge")
_MAX_NESTING = 2
_NOT_WHAT_IT_FINDS = ("template", "values", "requeueAfterSeconds")


class _Generator(NamedTuple):
    settings: dict[str, Any]
    at: Address
    outer: Row | None
    """What the first child of a matrix gave, for those below its second."""


class Expansion:
    def __init__(self, context: Context, templates: Templates) -> None:
        self._context, self._templates = context, templates
        self.sources: set[str] = set()
        self.shown: set[str] = set()
        """Those of the `sources` that were read."""
        self.caveats: list[str] = []
        self._expanders: dict[str, Callable[[_Generator], Iterable[Row]]] = {
            "list": self._list,
            "clusters": self._clusters,
            "git": self._git,
            "matrix": self._matrix,
            "merge": self._merge,
        } | dict.fromkeys(LIVE_GENERATORS, self._live)

    def rows(self, entry: Any, sort: str, at: Address, outer: Row | None = None) -> list[Row]:
        """`entry` is an item of `generators`, and `sort` one of its keys."""
        if sort not in self._expanders:
            raise NotRendered(f"its {code(sort)} generator is not one that wedgewatch knows")
        if sort in _COMBINING and sum(step in _COMBINING for step in at) >= _MAX_NESTING:
            raise Refused((*at, sort), f"its {code(sort)} generator is nested more than one deep")
        generator, rows = _Generator(mapping(entry[sort]), (*at, sort), outer), []
        for row in self._expanders[sort](generator):
            rows.append(row)
            check_count(len(rows))
        if sort in _TAKE_VALUES:
            rows = self._with_values(rows, generator)
        if sort == "clusters" and generator.settings.get("flatList") is True:
            rows = [_flat_list(rows)]
        self.sources.update(origin for row in rows for origin in row.origins)
        return list(self._selected(rows, entry.get("selector")))

    def _list(self, generator: _Generator) -> Iterator[Row]:
        for index, element in enumerate(maps(generator.settings.get("elements"))):
            if not self._templates.is_go:
                _check_texts(element, (*generator.at, "elements", index))
            yield Row(self._templates.shaped(element))
        if text := generator.settings.get("elementsYaml"):
            yield from map(Row, _elements_in(str(text), generator))

    def _clusters(self, generator: _Generator) -> list[Row]:
        selector = generator.settings.get("selector")
        rows = list(cluster_rows(self._context, selector, self._templates))
        if not (rows or generator.outer or len(generator.at) > 4):
            self.caveats.append("its `clusters` generator selects no cluster of this repository")
        return rows

    def _git(self, generator: _Generator) -> list[Row]:
        settings, outer = generator.settings, generator.outer
        url, revision = str(settings.get("repoURL")), str(settings.get("revision") or "HEAD")
        if outer and outer.has_unknown([url, settings.get("files"), settings.get("directories")]):
            self.caveats.append("its `git` generator looks where only a live system knows")
            return []
        revision = "HEAD" if outer and outer.has_unknown(revision) else revision
        entries = maps(settings.get("directories")) + maps(settings.get("files"))
        patterns = (str(entry.get("path")) for entry in entries if not entry.get("exclude"))
        origin, workspace = self._context.origin(url, revision, patterns), self._context.workspace
        self.sources.add(origin.phrase)
        contents = workspace.contents if origin.is_here else files_of(workspace, origin)
        if not origin.is_here:
            self.shown.add(origin.phrase)
        rows = list(git_rows(contents, settings, self._templates, generator.at))
        if not (rows or outer):
            self.caveats.append("its `git` generator finds nothing")
        return rows

    def _live(self, generator: _Generator) -> list[Row]:
        sort, settings = str(generator.at[-1]), generator.settings
        asked = {key: value for key, value in settings.items() if key not in _NOT_WHAT_IT_FINDS}
        shown = code(as_json(Redactor().redacted(asked)))
        return [live_row(sort, settings, self._templates, f"what {code(sort)} finds for {shown}")]

    def _matrix(self, generator: _Generator) -> Iterator[Row]:
        children = as_list(generator.settings.get("generators"))
        if len(children) != 2:
            reason = f"its `matrix` generator has {_children(children)}, and needs exactly two"
            raise Refused(generator.at, reason)
        firsts = self._child(generator, 0, children[0], generator.outer)
        seconds = self._templates.filled(children[1], firsts, _is_filled_later)
        for first, second in zip(firsts, seconds, strict=True):
            outer = first.under(generator.outer) if generator.outer else first
            for row in self._child(generator, 1, second, outer):
                if not self._templates.is_go:
                    _check_agreement(first, row, generator.at)
                yield row.under(first)

    def _merge(self, generator: _Generator) -> list[Row]:
        children = as_list(generator.settings.get("generators"))
        if len(children) < 2:
            reason = f"its `merge` generator has {_children(children)}, and needs two or more"
            raise Refused(generator.at, reason)
        if not (keys := list(map(str, as_list(generator.settings.get("mergeKeys"))))):
            raise Refused(generator.at, "its `merge` generator has no `mergeKeys`")
        rows = [self._child(generator, *child, generator.outer) for child in enumerate(children)]
        return merged_rows(rows, keys, generator.at)

    def _child(self, parent: _Generator, index: int, entry: Any, outer: Row | None) -> list[Row]:
        at, sorts = (*parent.at, "generators", index), sorts_in(entry)
        if len(sorts) != 1:
            count = "more than one generator" if sorts else "no generator"
            raise Refused(at, f"a child of its {code(str(parent.at[-1]))} generator holds {count}")
        return self.rows(entry, sorts[0], at, outer)

    def _with_values(self, rows: list[Row], generator: _Generator) -> list[Row]:
        if not (values := mapping(generator.settings.get("values"))):
            return rows
        seen = [row.under(generator.outer) if generator.outer else row for row in rows]
        return [
            replace(row, parameters=row.parameters | self._templates.shaped({"values": own}))
            for row, own in zip(rows, self._templates.filled(values, seen), strict=True)
        ]

    def _selected(self, rows: list[Row], selector: Any) -> Iterator[Row]:
        """A requirement on an unknown value may be met."""
        requirements = requirements_of(selector)
        for row in rows:
            labels = flattened(row.parameters) if requirements else {}
            unmet = [one.key for one in requirements if not one.is_met(labels)]
            is_open = {
                one.key: row.has_unknown(labels.get(one.key)) or _may_have(row, one.key, labels)
                for one in requirements
            }
            if any(is_open.values()):
                self.sources.add(f"the clusters that {code(as_json(selector))} selects")
            if all(is_open[key] for key in unmet):
                origins = (
                    row.origins | {as_json(selector)} if any(is_open.values()) else row.origins
                )
                yield replace(row, origins=origins)


def sorts_in(entry: Any) -> list[str]:
    return [key for key, value in mapping(entry).items() if key != "selector" and value is not None]


def _may_have(row: Row, key: str, labels: dict[str, str]) -> bool:
    """A row of stand-ins holds only the keys that the templates read."""
    return bool(row.stand_ins) and key not in labels and not key.startswith("values.")


def _is_filled_later(address: Address) -> bool:
    return address[-1:] == ("values",) and any(step in _TAKE_VALUES for step in address[-2:-1])


def _children(children: list[Any]) -> str:
    return "one child" if len(children) == 1 else f"{len(children) or 'no'} children"


def _flat_list(rows: list[Row]) -> Row:
    return Row(
        {"clusters": [row.parameters for row in rows]},
        frozenset[str]().union(*(row.stand_ins for row in rows)),
        frozenset[str]().union(*(row.origins for row in rows)),
    )


def _check_texts(element: dict[str, Any], at: Address) -> None:
    entries = [((key,), value) for key, value in element.items() if key != "values"]
    values = element.get("values", {})
    if not isinstance(values, dict):
        raise Refused((*at, "values"), "the `values` of a `list` element is not a map")
    for keys, value in [*entries, *((("values", key), value) for key, value in values.items())]:
        if isinstance(value, bool | int | float | list | dict):
            reason = f"{code(keys[-1])} of a `list` element is not text, and `goTemplate` is off"
            raise Refused((*at, *keys), reason)


def _elements_in(text: str, generator: _Generator) -> list[dict[str, Any]]:
    try:
        documents = load_documents(TextFile("elementsYaml", text))
        elements = (documents[0].data if documents else None) or []
        if maps(elements) == elements:
            return maps(elements)
    except Unreadable:
        pass
    reason = "its `elementsYaml` is not a YAML list of maps"
    if generator.outer and generator.outer.has_unknown(text):
        raise NotRendered(f"without the values that only a live system knows, {reason}")
    raise Refused((*generator.at, "elementsYaml"), reason)


def _check_agreement(first: Row, second: Row, at: Address) -> None:
    for key in sorted(first.parameters.keys() & second.parameters.keys()):
        one, other = first.parameters[key], second.parameters[key]
        if one != other and not (first.has_unknown(one) or second.has_unknown(other)):
            reason = f"the children of its `matrix` generator give {code(key)} different values"
            raise Refused(at, reason, is_certain=not (first.is_optional or second.is_optional))
