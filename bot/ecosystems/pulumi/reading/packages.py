"""The providers' SDKs that a package manifest asks for."""

import re
from collections.abc import Iterator
from posixpath import basename

from bot.ecosystems.pulumi.discovery.programs import Codebase
from bot.files.paths import folder_of, folders_above, join
from bot.languages.fixed_place import FixedPlace
from bot.model import Applier, ProviderPackage, Target
from bot.model.text import Span, TextFile

_NODE = re.compile(r'"@pulumi/(?!pulumi"|policy")([\w-]+)"\s*:\s*"[\^~=>v ]*(\d{1,4})\b')
_GO = re.compile(
    r"(?m)^(?:require)?\s*github\.com/pulumi/pulumi-([\w-]+?)(?:/sdk|-sdk)\S* v(\d{1,4})\.\S*\s*$"
)
_PYTHON = re.compile(
    r"""(?m)^[^#\n]*?\bpulumi[-_](?!policy)([\w-]+)["']?\s*\(?\s*(?:<[^,\n]*,\s*)?(?:[=>~]=|=\s*["'][\^~=>]*)\s*(\d{1,4})\b"""
)


def read_packages(file: TextFile, side: Codebase) -> Iterator[ProviderPackage]:
    folder = folder_of(file.path)
    pattern = {"package.json": _NODE, "go.mod": _GO}.get(basename(file.path), _PYTHON)
    below = (
        project_folder
        for project_folder in side.project_files
        if folder in folders_above(join(project_folder, "_"))
    )
    stacks = tuple(
        (project.folder, name)
        for project in map(side.project, below)
        if project
        for name in project.stack_files
    )
    # A Go module can hold two major versions.
    rising = sorted(pattern.finditer(file.text), key=lambda match: int(match[2]))
    for name, found in {match[1].replace("_", "-"): match for match in rising}.items():
        source = FixedPlace(Span(file, found.start(1), found.end(2)))
        yield ProviderPackage(
            "provider",
            name,
            {"major": int(found[2])},
            source,
            Target(file.path, Applier("pulumi"), is_program=True),
            stacks,
        )
