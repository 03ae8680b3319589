"""Places and edits the fields of a template, through a masked copy that parses as YAML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.ecosystems.kubernetes.helm.templates import actions_in, masked
from bot.ecosystems.kubernetes.rendering.source import COMPUTED, Writing
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_part, parts_of
from bot.languages.yaml.source import YamlSource
from bot.model import FieldEdit, Resource, Target
from bot.model.paths import Address
from bot.model.resource import Action
from bot.model.text import Span, Splice, TextFile
from bot.model.values import dig


@dataclass(frozen=True)
class TemplateSource:
    file: TextFile
    mask: YamlSource

    @property
    def path(self) -> str:
        return self.file.path

    def extent(self) -> Span:
        return self._unmasked(self.mask.extent())

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self._unmasked(self.mask.locate(address, earlier))

    def literal(self, address: Address) -> str | None:
        return self.mask.literal(address)

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        if len(edits) == 1 and COMPUTED in (edits[0].field.text or ""):
            return self._quoting(edits[0])
        spelled = self.mask.spell(edits, earlier) or []
        splices = [Splice(self._unmasked(splice.span), splice.text) for splice in spelled]
        # Writing over an action would fix one render, and take the choice from every other.
        return None if any("{{" in splice.span.text for splice in splices) else splices or None

    def _quoting(self, edit: FieldEdit) -> list[Splice] | None:
        """The one edit that keeps a computed value computed."""
        if edit.action is not Action.SET or not isinstance(edit.value, str):
            return None
        span = self.locate(edit.field.address)
        actions = list(actions_in(span.text))
        if len(actions) != 1 or actions[0].end != len(span.text):
            return None
        end = span.start + span.text.rindex(actions[0].code) + len(actions[0].code)
        return [Splice(self.file.at(end), " | quote")]

    def _unmasked(self, span: Span) -> Span:
        return Span(self.file, span.start, span.end)


def writings_in(file: TextFile, body: Any, target: Target) -> list[Writing]:
    """The document of a template that is likeliest to have rendered an object."""
    documents = []
    for part in parts_of(TextFile(file.path, masked(file.text), file.has_bom)):
        try:
            documents += [
                document for document in load_part(part) if isinstance(document.data, dict)
            ]
        except Unreadable:
            continue
    fitting = [
        document for document in documents if _fits(document.data.get("kind"), body.get("kind"))
    ]
    name = ["metadata", "name"]
    ranked = sorted(
        fitting,
        key=lambda document: (
            _fits(dig(document.data, name), dig(body, name)),
            len(str(dig(document.data, name)).replace(COMPUTED, "")),
        ),
        reverse=True,
    )
    sources = (
        (document.data, TemplateSource(file, YamlSource(document))) for document in ranked[:1]
    )
    return [
        Writing(Resource("File", file.path, data, source, target).root) for data, source in sources
    ]


def _fits(written: Any, rendered: Any) -> bool:
    if not isinstance(written, str) or COMPUTED not in written:
        return written is not None and written == rendered
    return all(word in str(rendered) for word in re.findall(rf"[^\s{COMPUTED}]+", written))
