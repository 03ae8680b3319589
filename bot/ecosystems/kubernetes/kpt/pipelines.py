"""Runs the mutators of a package and of its subpackages. Validators change nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from bot.ecosystems.kubernetes.kpt import functions, setters
from bot.ecosystems.kubernetes.kpt.items import Item
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.contents import Contents
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, join
from bot.languages.yaml.documents import load_mapping
from bot.model import Target, UndefinedSetter, UnusedSetter, code
from bot.model.values import as_list, dig, mapping

_CATALOGUE = re.compile(
    r"(?:gcr\.io/kpt-fn/|ghcr\.io/kptdev/krm-functions-catalog/)?([\w-]+)(?::([\w.-]+))?(?:@.*)?"
)


def config_paths(contents: Contents, kptfile: str) -> list[str]:
    try:
        pipeline = mapping(_document(contents, kptfile).get("pipeline"))
    except NotRendered:
        return []
    named = (dig(step, ["configPath"]) for steps in pipeline.values() for step in as_list(steps))
    return [join(folder_of(kptfile), str(path)) for path in named if path]


class Pipelines:
    def __init__(self, contents: Contents, items: Sequence[Item]) -> None:
        self._contents, self._items = contents, items
        self.gaps: list[str] = []
        self._marks = cache(lambda item: setters.marks_in(item.written))
        self._known: dict[Item, set[str]] = defaultdict(set)
        self._settings: dict[Item, str] = {}
        self._homes: dict[str, str] = {}
        self._unresolved: dict[setters.Mark, set[str]] = {}

    def run(self, kptfiles: Sequence[str]) -> None:
        """Subpackages come first, unless the top package asks for the other order."""
        ordered = sorted(kptfiles, key=lambda path: path.count("/"))
        top = _document(self._contents, ordered[0])
        order = dig(top, ["metadata", "annotations", "kpt.dev/bfs-rendering"])
        for kptfile in ordered if str(order).lower() == "true" else reversed(ordered):
            for step in as_list(dig(_document(self._contents, kptfile), ["pipeline", "mutators"])):
                self._run(kptfile, mapping(step))

    def has_set(self, item: Item) -> bool:
        return item in self._settings

    def undefined_setters(self, target: Target) -> Iterator[UndefinedSetter]:
        uses = defaultdict(list)
        for item in self._settings:
            for mark in self._marks(item):
                lacking = self._unresolved.get(mark, set())
                # A function that is not run may be a copy of `apply-setters`.
                if not (item.is_local_config or item.doubt) or lacking:
                    for name in sorted(({*mark.names} - self._known[item]) | lacking):
                        uses[name].append((item, mark, name in lacking))
        for name, found in uses.items():
            item, mark, is_fatal = max(found, key=lambda use: use[2])
            span = mark.span
            source = RenderedSource(span.file.path, {}, tuple, partial(span.file.at, span.start))
            facts = len(found), is_fatal, self._settings[item], frozenset(self._known[item])
            yield UndefinedSetter("Setter", name, {"stops": is_fatal}, source, target, *facts)

    def unused_setters(self, target: Target) -> Iterator[UnusedSetter]:
        used = {name for item in self._items for mark in self._marks(item) for name in mark.names}
        for name, home in self._homes.items() if not self.gaps else ():
            file = self._contents.text(home)
            found = file and re.search(rf"(?m)^ +({re.escape(name)}):", file.text)
            if file and found and name not in used:
                source = RenderedSource(home, {}, tuple, partial(file.at, found.start(1)))
                yield UnusedSetter("Unused setter", name, {}, source, target)

    def _run(self, kptfile: str, step: dict[str, Any]) -> None:
        folder, image = folder_of(kptfile), str(step.get("image") or step.get("exec") or "")
        known = _CATALOGUE.fullmatch(image) if "image" in step else None
        name, tag = (known[1], known[2] or "") if known else (image.rpartition("/")[2], "")
        selectors, exclusions = as_list(step.get("selectors")), as_list(step.get("exclude"))
        items = [
            item
            for item in self._items
            if folder == ROOT or item.written.source.path.startswith(f"{folder}/")
            if not selectors or any(map(item.is_selected_by, selectors))
            if not any(map(item.is_selected_by, filter(None, exclusions)))
        ]
        home = join(folder, str(step["configPath"])) if step.get("configPath") else kptfile
        if not self._contents.has(home):
            reason = f"the `configPath` {code(home)} is missing"
            raise NotRendered(reason, is_verdict=True, path=kptfile)
        inline = {"kind": "ConfigMap", "data": step.get("configMap")}
        config = inline if home == kptfile else _document(self._contents, home)
        mutate = functions.mutator(name, tag) if known else None
        if known and name == "apply-setters":
            self._apply_setters(items, functions.settings_in(config), home)
        elif not (
            (known and name in functions.ONLY_READING)
            or (selectors and not items)
            or (mutate and mutate(items, config))
        ):
            self.gaps.append(f"it is rendered without the kpt function {code(name)}")
            for item in items if not mutate else ():
                item.doubt = f"The kpt function {code(name)} may change that."

    def _apply_setters(self, items: list[Item], values: dict[str, str], home: str) -> None:
        self._homes |= dict.fromkeys(values, home)
        for item in items:
            self._settings.setdefault(item, home)
            self._known[item].update(values)
            for mark in self._marks(item):
                if not setters.apply(item, mark, values):
                    self._unresolved[mark] = {*mark.names} - values.keys()


def _document(contents: Contents, path: str) -> dict[str, Any]:
    """Its scalars stay as they are written, since kpt hands them on as text."""
    file = contents.text(path)
    if file is None:
        raise NotRendered(f"{code(path)} is not text")
    try:
        return mapping(load_mapping(file, str).data)
    except Unreadable as error:
        reason, line = (
            f"{code(path)} cannot be read: {error.reason}",
            error.at.line if error.at else 1,
        )
        raise NotRendered(reason, is_verdict=error.refused, path=path, line=line) from None
