"""The providers' SDKs that a package manifest asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import Any

from bot.ecosystems.pulumi.programs import Side
from bot.files.paths import folder_of, folders_above, join
from bot.model import Applier, FieldEdit, ProviderPackage, Target
from bot.model.paths import Address
from bot.model.text import Span, Splice, TextFile

_NODE = re.compile(r'"@pulumi/(?!pulumi"|policy")([\w-]+)"\s*:\s*"[\^~=>v ]*(\d{1,4})\b')
_GO = re.compile(
    r"(?m)^(?:require)?\s*github\.com/pulumi/pulumi-([\w-]+?)(?:/sdk|-sdk)\S* v(\d{1,4})\.\S*\s*$"
)
_PYTHON = re.compile(
    r"""(?m)^[^#\n]*?\bpulumi[-_](?!policy)([\w-]+)["']?\s*\(?\s*(?:<[^,\n]*,\s*)?(?:[=>~]=|=\s*["'][\^~=>]*)\s*(\d{1,4})\b"""
)


@dataclass(frozen=True)
class Line:
    """The Source of a fact that stands at one place, and that no fix edits."""

    span: Span

    @property
    def path(self) -> str:
        return self.span.file.path

    def extent(self) -> Span:
        return self.span

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self.span

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        return None


def read_packages(file: TextFile, side: Side) -> Iterator[ProviderPackage]:
    folder = folder_of(file.path)
    pattern = {"package.json": _NODE, "go.mod": _GO}.get(basename(file.path), _PYTHON)
    below = (it for it in side.project_files if folder in folders_above(join(it, "_")))
    stacks = tuple(
        (it.folder, name) for it in map(side.project, below) if it for name in it.stack_files
    )
    # A Go module can hold two major versions.
    rising = sorted(pattern.finditer(file.text), key=lambda it: int(it[2]))
    for name, found in {it[1].replace("_", "-"): it for it in rising}.items():
        source = Line(Span(file, found.start(1), found.end(2)))
        yield ProviderPackage(
            "provider",
            name,
            {"major": int(found[2])},
            source,
            Target(file.path, Applier("pulumi"), is_program=True),
            stacks,
        )
