"""Spells a fix. One for a rendered object is offered only once a render has shown that it works."""

from collections.abc import Sequence
from itertools import islice

from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.tracing.trials import Trials, counterpart
from bot.languages.yaml.source import is_achieved
from bot.model import FieldEdit, Resource
from bot.model.text import Span, Splice, spliced

_MAX_PROPOSALS = 4


class Speller:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._proven: dict[object, list[Splice]] = {}

    def spell(self, resource: Resource, edits: Sequence[FieldEdit]) -> list[Splice] | None:
        if not isinstance(resource.source, RenderedSource):
            return None
        for splices in islice(resource.source.proposals(edits), _MAX_PROPOSALS):
            file = splices[0].span.file
            text = spliced(Span(file, 0, len(file.text)), splices)
            if (file.path, text) in self._proven:
                return self._proven[file.path, text]
            rendering = self._trials.render(resource.target.name, {file.path: text})
            fixed = counterpart(resource, rendering) if rendering else None
            if fixed and all(is_achieved(edit, resource.body, fixed.body) for edit in edits):
                self._proven[file.path, text] = splices
                return splices
        return None
