"""The `+kubebuilder:webhook` markers from which controller-gen writes webhook manifests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.files.contents import Contents
from bot.files.paths import folder_of
from bot.files.sorts import is_shipped_code
from bot.model import Applier, FieldEdit, Resource, Target
from bot.model.paths import Address
from bot.model.resource import Action
from bot.model.text import Span, Splice

_MARKER = re.compile(r"//[ \t]*\+kubebuilder:webhook:(\S+)")
_OPTION = re.compile(r"""(\w+)=("[^"]*"|\{[^}]*\}|[^,]*)""")


def read_markers(contents: Contents) -> list[Resource]:
    """Each has its webhook's name, and its options as its body."""
    paths = filter(is_shipped_code, contents.ending_in((".go",)))
    markers = []
    for file in contents.texts(paths).values():
        for found in _MARKER.finditer(file.text):
            options = {key: value.strip('"') for key, value in _OPTION.findall(found[1])}
            source = _MarkerSource(Span(file, *found.span(1)))
            target = Target(folder_of(file.path), Applier("operator"))
            markers.append(
                Resource("WebhookMarker", options.get("name", ""), options, source, target)
            )
    return markers


@dataclass(frozen=True)
class _MarkerSource:
    options: Span

    @property
    def path(self) -> str:
        return self.options.file.path

    def extent(self) -> Span:
        return self.options

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self.options

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        file, start, splices = self.options.file, self.options.start, []
        written = {option[1]: option.span(2) for option in _OPTION.finditer(self.options.text)}
        for edit in edits:
            key = str(edit.field.address[-1])
            if edit.action is not Action.SET or not re.fullmatch(r"\w+", str(edit.value)):
                return None
            if key in written:
                splices.append(
                    Splice(Span(file, *(start + offset for offset in written[key])), edit.value)
                )
            else:
                splices.append(Splice(file.at(self.options.end), f",{key}={edit.value}"))
        return splices
