"""Values for a path: the chart's own where it has any, and otherwise ones that suit their use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from bot.ecosystems.kubernetes.helm.language.evaluation import value_at
from bot.ecosystems.kubernetes.helm.language.flow import Use
from bot.ecosystems.kubernetes.helm.language.landing import COMPUTED_KEY, keys_above
from bot.ecosystems.kubernetes.helm.language.terms import CLUSTER, EACH, Constant, ValuePath, leaves
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.field_schemas import schema_of_field, schema_of_value
from bot.ecosystems.kubernetes.variants.variant import OF_THE_TOP, TOKEN, Sample, Trust, Variant
from bot.languages.yaml.scalars import as_kubectl
from bot.model import load_table
from bot.model.values import dig

_TAKE = {
    list: {"join", "has", "concat", "append", "prepend", "without"},
    dict: {"keys", "omit", "pick", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"},
    int: {"int", "int64", "gt", "lt", "ge", "le", "add", "sub", "mul", "div", "until"},
}
_TAKE_TEXT = {"quote", "squote", "b64enc", "trunc", "lower", "upper", "trim", "trimSuffix"}
_TESTS = {"and", "or", "not", "empty", "present", "test"}
_ENCODERS = {"toYaml", "toJson", "toPrettyJson", "toRawJson", "toToml", "mustToJson"}
_OF_SCHEMA = {
    "array": list,
    "object": dict,
    "integer": int,
    "number": int,
    "boolean": bool,
    "string": str,
}
_ANY: dict[type, Any] = {
    str: f"{TOKEN}-a",
    int: 7,
    bool: True,
    dict: {TOKEN: f"{TOKEN}-a", f"{TOKEN}-2": f"{TOKEN}-b"},
    list: [f"{TOKEN}-a", f"{TOKEN}-b"],
}
_HOLD_TEXT = {"annotations", "labels", "data", "stringData", "matchLabels", "nodeSelector"}
_MAY_BE_LARGE = re.compile(r"(?i:bytes|size|memory|length|ms|millis|samples|series)$|Id$|^id$")
_LARGE = 8388608


class Samples:
    def __init__(self, chart: ChartVersion, uses: Sequence[Use]) -> None:
        self._chart = chart
        self._uses: dict[ValuePath, list[tuple[Use, tuple[str, ...]]]] = defaultdict(list)
        for use in uses:
            for path, way in (read for read in use.reads if OF_THE_TOP.isdisjoint(read[0])):
                self._uses[path].append((use, way))
        self.filled = cache(self._filled)
        self.landing = cache(self._landing)

    def emptied(self, now: Any) -> Sample:
        """Helm merges maps, so only `null` empties one."""
        if isinstance(now, bool):
            return Sample(value=False)
        return (
            Sample(None, Trust.GUESSED)
            if isinstance(now, dict)
            else Sample(type(now)(), Trust.FITTING)
        )

    def put(self, variant: Variant, path: ValuePath, sample: Sample) -> Variant:
        """A part of an item needs the rest of that item around it."""
        for cut in (cut for cut, step in enumerate(path[:-1]) if step == EACH and cut):
            if not variant.at(path[:cut]):
                variant = variant.having(path[:cut], self.filled(path[:cut]))
        return variant.having(path, sample)

    def others(self, path: ValuePath, now: Any) -> Iterator[Sample]:
        """Values of the same sort, for where a template asks for any but the present one."""
        for use, way in self._uses[path] if isinstance(now, str) else ():
            compared = (leaf for leaf, _ in leaves(use.term) if isinstance(leaf, Constant))
            if way[:1] in (("eq",), ("ne",)) and len(use.reads) == 1:
                yield from (Sample(leaf.value) for leaf in compared if isinstance(leaf.value, str))
        yield from map(Sample, self._schema(path).get("enum", ()))
        if isinstance(now, list):
            yield self._doubled(path, self.filled(path))
        elif now and isinstance(now, str | int) and not isinstance(now, bool):
            yield Sample(_ANY[str] if isinstance(now, str) else now + 1, Trust.GUESSED)

    def shapes(self, path: ValuePath, now: Any) -> Iterator[Sample]:
        """The values that break templates: none, one item and two, and the traps."""
        full = self.filled(path)
        if isinstance(now, bool) or full.value is True:
            yield Sample(not now, Trust.DOCUMENTED if isinstance(now, bool) else full.trust)
            return
        is_tested = any(
            use.role in ("test", "range") and "eq" not in way for use, way in self._uses[path]
        )
        if now and is_tested and isinstance(now, str | list):
            yield self.emptied(now)
        if not now or isinstance(now, list):
            yield full._replace(value=full.value[:1]) if isinstance(full.value, list) else full
        if isinstance(full.value, list | dict) and not (self._children[path] - {EACH}):
            yield self._doubled(path, full)
        yield from self._traps(path, now)

    def _filled(self, path: ValuePath) -> Sample:
        """One that Go takes as true."""
        default = value_at(self._chart.defaults, path)
        if isinstance(default, bool) or path[0] == CLUSTER:
            return Sample(value=True)
        shown = (value for value in self._chart.shown(path) if value)
        documented = next(
            (one for one in shown if default is None or _sort(one) is _sort(default)), None
        )
        if documented:
            return Sample(documented)
        made = self._made(path)
        is_free = isinstance(made.value, list | dict) and not self._children[path]
        return made._replace(value=_first(made.value)) if is_free else made

    def _doubled(self, path: ValuePath, full: Sample) -> Sample:
        if not isinstance(full.value, list | dict) or len(full.value) != 1:
            return full
        tabled = self._tabled(path, _sort(full.value))
        is_alike = tabled and _sort(next(iter(tabled))) is _sort(next(iter(full.value)))
        made = (
            Sample(tabled, Trust.FITTING)
            if is_alike and not self._children[(*path, EACH)]
            else self._made(path)
        )
        if (
            _sort(made.value) is _sort(full.value)
            and len(made.value) > 1
            and not (made.trust is Trust.GUESSED and full.trust is Trust.DOCUMENTED)
        ):
            return made
        trust = max(full.trust, Trust.FITTING)
        if isinstance(full.value, list):
            return Sample([*full.value, _sibling(full.value[0])], trust)
        is_ranged = EACH in self._children[path]
        return (
            Sample(full.value | {f"{TOKEN}-2": _sibling(*full.value.values())}, trust)
            if is_ranged
            else full
        )

    def _traps(self, path: ValuePath, now: Any) -> Iterator[Sample]:
        printed = [way for use, way in self._uses[path] if use.role == "print"]
        if not printed or isinstance(now, list | dict) or self._children[path]:
            return
        keys = self.landing(path)
        is_free_text = keys[:1] == ["value"] or (
            keys[:1] == [COMPUTED_KEY] and not _HOLD_TEXT.isdisjoint(keys)
        )
        if is_free_text and EACH in path[-2:]:
            yield Sample("8080", Trust.FITTING, is_trap=True)
        for word in [*self._schema(path).get("enum", ()), *self._field(path).get("enum", ())]:
            if isinstance(word, str) and not isinstance(as_kubectl(word), str | None):
                yield Sample(word, Trust.FITTING, is_trap=True)
        if type(now) is int and now >= 1000 and _MAY_BE_LARGE.search(path[-1]):
            yield Sample(_LARGE, Trust.FITTING, is_trap=True)

    def _made(self, path: ValuePath) -> Sample:
        sort, children = self._sort_of(path), self._children[path]
        tabled = self._tabled(path, sort)
        item, asked = value_at(tabled, (EACH,)), self._children[(*path, EACH)]
        has_parts = isinstance(tabled, list) and asked <= set(
            item if isinstance(item, dict) else ()
        )
        if children and not (
            tabled
            and (self._is_whole(path) or (has_parts and bool(asked) == isinstance(item, dict)))
        ):
            return self._from_parts(path, sort or (_sort(tabled) if tabled else None))
        if choices := self._schema(path).get("enum") or self._field(path).get("enum"):
            named = (word for word in choices if word and as_kubectl(str(word)) == word)
            return Sample(next(named, choices[0]), Trust.FITTING)
        if tabled:
            return Sample(tabled, Trust.FITTING)
        is_encoded = any(not _ENCODERS.isdisjoint(way) for _, way in self._uses[path])
        if is_encoded and (item := _least_item(self._field(path))) and sort is not dict:
            return Sample(item if path[-1] == EACH else [item, _sibling(item)], Trust.FITTING)
        is_text = not sort and any(way[:1] and way[0] in _TAKE_TEXT for _, way in self._uses[path])
        is_plain = (sort in (bool, int, str) or is_text) and not is_encoded
        sort = sort or (dict if is_encoded else str)
        is_joined = sort is list and any("join" in way for _, way in self._uses[path])
        return Sample(_ANY[sort], Trust.FITTING if is_plain or is_joined else Trust.GUESSED)

    def _from_parts(self, path: ValuePath, sort: type | None) -> Sample:
        """With each part that a template prints without asking first."""
        names = self._children[path]
        if EACH in names:
            item = self.filled((*path, EACH))
            has_keys = any(
                use.statement.variables[1:] for use, _ in self._uses[path] if use.role == "range"
            )
            is_map = sort is dict or (sort is not list and has_keys)
            return item._replace(
                value={TOKEN: item.value} if is_map else [item.value],
                trust=max(item.trust, Trust.FITTING),
            )
        needed = [name for name in sorted(names) if not self._is_optional((*path, name))]
        parts = {name: self.filled((*path, name)) for name in needed or sorted(names)[:1]}
        trust = max(Trust.FITTING, *(part.trust for part in parts.values()))
        return Sample({name: part.value for name, part in parts.items()}, trust)

    def _is_optional(self, path: ValuePath) -> bool:
        return any(
            use.role in ("test", "range") or "default" in way for use, way in self._uses[path]
        )

    def _is_whole(self, path: ValuePath) -> bool:
        """Whether it, or each of its items, is printed as it is."""
        uses = [*self._uses[path], *self._uses[(*path, EACH)]]
        return any(not _ENCODERS.isdisjoint(way) for _, way in uses)

    def _sort_of(self, path: ValuePath) -> type | None:
        if (default := value_at(self._chart.defaults, path)) is not None:
            return _sort(default)
        uses, stated = self._uses[path], self._schema(path).get("type")
        if isinstance(stated, str) and stated in _OF_SCHEMA:
            return _OF_SCHEMA[stated]
        for sort, functions in _TAKE.items():
            if any(way[:1] and way[0] in functions for _, way in uses):
                return sort
        tests = (_TESTS.issuperset(way[:1]) if way else use.role == "test" for use, way in uses)
        if uses and not self._children[path] and all(tests):
            return bool
        is_printed = any(use.role == "print" and not way for use, way in uses)
        is_scalar = self._field(path).get("type") in ("integer", "boolean")
        return _OF_SCHEMA[self._field(path)["type"]] if is_printed and is_scalar else None

    def _tabled(self, path: ValuePath, sort: type | None) -> Any:
        """The landing decides. Its own name counts only where it lands under no key of its own."""
        if any("join" in way for _, way in self._uses[path]):
            return None
        is_whole = self._is_whole(path) or bool(self._children[path])
        own = path[-1]
        names = [*self.landing(path)[:1], *([own] if path[-1] != EACH else [])]
        for name in (name.lower() for name in names if name != "value" or not is_whole):
            for pattern, value in load_table(__file__, "samples.yaml").items():
                fits = _sort(value) is sort if sort else isinstance(value, list | dict) == is_whole
                if fits and re.search(f"({pattern})$", name):
                    return value
        return None

    def _landing(self, path: ValuePath) -> list[str]:
        printing = (
            use for use, way in self._uses[path] if use.role == "print" and "test" not in way
        )
        return next((keys_above(use, self._chart.program) for use in printing), [])

    def _field(self, path: ValuePath) -> dict[str, Any]:
        """The schema of the field that it is printed as."""
        use = next((use for use, _ in self._uses[path] if use.role == "print"), None)
        text = self._chart.program.texts[use.visit.root] if use else ""
        return schema_of_field(text, tuple(self.landing(path)[:2]))

    def _schema(self, path: ValuePath) -> dict[str, Any]:
        return schema_of_value(self._chart.schema, path)

    @cached_property
    def _children(self) -> dict[ValuePath, set[str]]:
        children = defaultdict(set)
        for path, uses in list(self._uses.items()):
            is_ranged = any(use.role == "range" and not way for use, way in uses)
            for cut, step in enumerate((*path, EACH) if is_ranged else path if uses else ()):
                children[path[:cut]].add(step)
        return children


def _sort(value: Any) -> type:
    return next((sort for sort in (bool, str, list, dict) if isinstance(value, sort)), int)


def _least_item(field: dict[str, Any]) -> dict[str, Any]:
    """One for a list of ports, whose keys differ by the kind that holds it."""
    keys = dig(field, ["items", "properties"]) or ()
    number = next((key for key in ("containerPort", "port") if key in keys), None)
    return {"name": _ANY[str], number: 31234} if number and "name" in keys else {}


def _first(values: list[Any] | dict[str, Any]) -> Any:
    is_pairs = isinstance(values, dict) and TOKEN in values
    return (
        values[:1] if isinstance(values, list) else {TOKEN: values[TOKEN]} if is_pairs else values
    )


def _sibling(item: Any) -> Any:
    """Another item like it, that differs in what has to be unique."""
    if isinstance(item, dict):
        unique = (key for key in item if re.search(r"(?i)(name|port|path|host)$", str(key)))
        return item | {key: _sibling(item[key]) for key in unique}
    if isinstance(item, str):
        return f"{item}2" if item[-1:].isalpha() else item
    return item + 1 if type(item) is int else item
