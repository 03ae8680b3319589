"""Finds the edit behind a rendered field: the one whose undoing changes that field."""

import re
from collections.abc import Callable, Iterable, Sequence

from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.tracing.trials import Trials, counterpart
from bot.files.hunks import Hunk, hunks_between
from bot.model import Change, Field, KubernetesObject, Resource, same_value, walk
from bot.model.text import TextFile
from bot.review.placing import Place

_MAX_TRIES = 12
_MAX_WORDS = 40


class Tracer:
    def __init__(self, comparison: Comparison, trials: Trials) -> None:
        self._comparison, self._trials = comparison, trials
        self._hunks: dict[str, list[Hunk]] = {}
        self._causes: dict[object, Hunk] = {}

    def place(self, field: Field, change: Change[Resource]) -> Place | None:
        """None for a Resource that the review did not render."""
        resource = field.resource
        if resource.target.name not in self._comparison.rendered or resource.target.is_loose:
            return None
        written = Place.as_written(field, change)
        old, new = (side and side.at(field.path).raw for side in (change.before, change.after))
        is_reapplied = isinstance(resource, KubernetesObject) and not change.differences
        if change.before and change.after and same_value(old, new) and not is_reapplied:
            return written
        hunks, words = self._reaching(resource.target.name), _words(field, old, new)
        if own := next((hunk for hunk in hunks if hunk.touches(*written)), None):
            return Place.in_hunk(own, words) if written.in_base and own.new else written

        def is_undone(rendering: Rendering) -> bool:
            other = counterpart(resource, rendering)
            if rendering.failure and not other:
                return False
            if not (other and change.after):
                return bool(other) != bool(change.after)
            return not same_value(other.at(field.path).raw, new)

        # Other Targets most often have the same cause.
        key = resource.source.path, field.path, repr((old, new))
        if self._causes.get(key) not in hunks:
            cause = self._cause(resource.target.name, hunks, words, is_undone)
            if cause is None:
                return written
            self._causes[key] = cause
        return Place.in_hunk(self._causes[key], words)

    def place_of_failure(
        self, target: str, failure: NotRendered, hints: Sequence[str] = ()
    ) -> Place:
        """`hints` are words that the line is likely to hold."""
        hunks = self._reaching(target)
        words = [*hints, *re.findall(r"[\w./-]{4,}", failure.reason)][:_MAX_WORDS]
        file = self._comparison.head.workspace.contents.text(failure.path or "")
        named = file.at(file.start_of(failure.line)) if file else None
        if named and failure.line > 1 and any(hunk.touches(named, False) for hunk in hunks):
            return Place(named)
        cause = self._cause(target, hunks, words, lambda rendering: rendering.failure is None)
        # Where its output does not parse, helm names a template and no line of it.
        own = [
            hunk
            for hunk in hunks
            if not named or (failure.line == 1 and hunk.file.path == failure.path)
        ]
        if cause is None and own:
            cause = _ranked(own, words)[0]
        if cause:
            return Place.in_hunk(cause, words)
        return Place(
            named or TextFile(self._comparison.rendered[target].sides[-1].unit.place, "").at(0)
        )

    def place_of_removal(self, target: str, words: list[str]) -> Place:
        """The edit to a template that holds the most of the words."""
        hunks = self._reaching(target)
        in_templates = [hunk for hunk in hunks if "templates/" in hunk.file.path]
        return Place.in_hunk(_ranked(in_templates or hunks, words)[0], words)

    def _cause(
        self,
        target: str,
        hunks: list[Hunk],
        words: list[str],
        is_undone: Callable[[Rendering], bool],
    ) -> Hunk | None:
        if len(hunks) == 1:
            return hunks[0]
        for hunk in _ranked(hunks, words)[:_MAX_TRIES]:
            if (rendering := self._trials.render(target, hunk.undone())) and is_undone(rendering):
                return hunk
        return None

    def _reaching(self, target: str) -> list[Hunk]:
        """The edits to its own files, and to the objects that declare it."""
        comparison, paths = self._comparison, set[str]()
        pair = comparison.rendered[target]
        for side in pair.sides:
            paths |= side.inputs | side.unit.shaped_by | {unit.place for unit in side.unit.lineage}
        is_redeclared = (
            len({side.unit for side in pair.sides}) > 1 or not paths & comparison.changed
        )
        if is_redeclared and not pair.sides[-1].unit.target.alternative:
            # A source, a ConfigMap of values or a parent's patch may lie anywhere.
            paths |= {path for path in comparison.changed if path.endswith(MANIFEST_SUFFIXES)}
        real = {
            comparison.head.workspace.contents.real(path): path
            for path in paths & comparison.changed
        }
        return [hunk for path in sorted(real) for hunk in self._in_file(real[path])]

    def _in_file(self, path: str) -> list[Hunk]:
        if path not in self._hunks:
            sides = self._comparison.base, self._comparison.head
            self._hunks[path] = list(
                hunks_between(*(side.workspace.contents.text(path) for side in sides))
            )
        return self._hunks[path]


def _words(field: Field, old: object, new: object) -> list[str]:
    """What the line behind a field is likely to hold."""
    before, after = (
        {
            str(part)
            for address, value in walk(side)
            for part in (*address[-1:], value)
            if isinstance(part, str | int)
        }
        for side in (old, new)
    )
    keys = [step for step in field.path[-2:] if isinstance(step, str)]
    return [*keys, *sorted(before ^ after)[:_MAX_WORDS], field.resource.name]


def _ranked(hunks: Iterable[Hunk], words: list[str]) -> list[Hunk]:
    def rank(hunk: Hunk) -> tuple[int, bool]:
        text = hunk.text
        return -sum(word in text for word in words), hunk.file.path.endswith(CHART_FILE)

    return sorted(hunks, key=rank)
