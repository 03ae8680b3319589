"""How many of a repository's resource constructors are read with their type.

    python -m scripts.pulumi_census CHECKOUT [--misses]

The constructors are counted with patterns that share nothing with the readers. Every file of the
checkout's last commit is then read as if a change added it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename

import click

from bot.ecosystems.pulumi.discovery.programs import language_of
from bot.ecosystems.pulumi.reading.reader import read_programs
from bot.ecosystems.pulumi.reading.source import ProgramSource
from bot.files.contents import BlobStore, Contents
from bot.files.scope import Scope
from bot.files.workspace import Workspace
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import Settings
from bot.model.text import TextFile
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox

_IMPORTS = {
    "go": r'(?m)^\s*(?:import )?(\w+ )?"github\.com/[\w-]+/pulumi-[^"]*?(?:/(\w+))?(?:/v\d)?"',
    "python": r"(?m)^(?:import (pulumi_(?!policy)[\w., ]+)"
    r"|from pulumi_(?!policy)\S+ import (\([^)]*\)|.*))",
    "typescript": r"""(?:import|const|let|var) ([^;"'=]*?)"""
    r"""(?: from | = require\()["']@pulumi(?:verse)?/(?!pulumi|policy)""",
}
_CALLS = {
    "go": r"\b(?:{})\.New[A-Z]\w*\(",
    "python": r"(?<![\w.])(?=(?:{})\b)(?:[a-z_]\w*\.)*[A-Z]\w*(?<!Args)(?<!Opts)(?<!Dict)\(",
    "typescript": r"\bnew (?:{})\b(?!\.sdk\.)[\w.]*(?:<[^(]*>)?\(",
}
_NAMED_OBJECT = re.compile(
    r"\bnew (?:\w+\.)*(?!\w*(Config|Exception|Asset|Archive|Uri|File|Client|Reader|Header)\w*\()"
    r'\w+\(\s*\$?"'
)
"""In C# and Java, where an import does not say which names it brings."""
_YAML_RESOURCE = re.compile(r"(?m)^  (\S+):.*\n(?:(?:    .*|\s*#.*)?\n)*?    type: *\S+:")


def constructor_lines(file: TextFile, language: str) -> Iterator[int]:
    if language == "yaml":
        section = re.search(r"(?ms)^resources:.*?(?=^\w|\Z)", file.text)
        found = _YAML_RESOURCE.finditer(file.text, *section.span()) if section else []
        yield from (file.line_of(match.start()) for match in found)
        return
    if language in ("csharp", "java"):
        own = _NAMED_OBJECT.finditer(file.text) if re.search("(?i)pulumi", file.text) else ()
        yield from (file.line_of(match.start()) for match in own)
        return
    imported = (
        " ".join(filter(None, match.groups()))
        for match in re.finditer(_IMPORTS[language], file.text)
    )
    names = {word for names in imported for word in re.findall(r"\w+", names)} - {"as"}
    for call in re.finditer(_CALLS[language].format("|".join(names)), file.text) if names else ():
        line = file.line_of(call.start())
        if not file.lines(line, line).lstrip().startswith(("#", "//", "*")):
            yield line


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--misses", is_flag=True, help="List the constructors that were not read.")
def main(checkout: Path, misses: bool) -> None:
    repository, store, settings = Repository(checkout), BlobStore(), Settings()
    empty, full = Snapshot(repository, None), Snapshot.of_commit(repository, "HEAD")
    old = Workspace(Contents(empty, store), settings, Scope(settings), Toolbox(RenderOptions()))
    new = old.on(Contents(full, store))
    languages = {
        path: "yaml" if basename(path) == "Pulumi.yaml" else language_of(path)
        for path in full.blob_ids
    }
    paths = [path for path, language in languages.items() if language]
    declared = read_programs(old, new, set(paths)).head
    sources = (
        resource.source for stack in declared.stacks.values() for resource in stack.resources
    )
    read = {
        (source.path, source.made.span.line)
        for source in sources
        if isinstance(source, ProgramSource)
    }
    written, seen = Counter[str](), Counter[str]()
    for path, file in sorted(new.contents.texts(paths).items()):
        language = languages[path] or ""
        for line in constructor_lines(file, language):
            written[language] += 1
            seen[language] += (path, line) in read
            if misses and (path, line) not in read:
                click.echo(f"{path}:{line}: {file.lines(line, line).strip()[:80]}")
    for language, count in [*sorted(written.items()), ("all", written.total())]:
        found = seen.get(language, seen.total())
        click.echo(f"{language}: {found} of {count} ({found / max(count, 1):.1%})")
    for path, failure in declared.failures.items():
        click.echo(f"unchecked: {path}: {failure}")


if __name__ == "__main__":
    main()
