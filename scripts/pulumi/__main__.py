"""Write a provider's table for the rule pack from its Python SDK or its schema.json.

    python -m scripts.pulumi pulumi_gcp-*.whl --source PATH/TO/terraform-provider-google-beta

docs/pulumi-tables.md names the sources of each provider.
"""

import re
from pathlib import Path

import click

from bot.files.decoding import read_texts
from bot.git.repository import GitError, Repository
from bot.git.snapshot import Snapshot
from scripts.pulumi.corrections import read_corrections
from scripts.pulumi.native import KUBERNETES_TABLE
from scripts.pulumi.registrations import LAYOUTS
from scripts.pulumi.resources import SourceError
from scripts.pulumi.schema_json import read_schema
from scripts.pulumi.sdk import read_sdk
from scripts.pulumi.table import build, render

TABLES = Path(__file__).parents[2] / "bot/providers/tables"

_GO_FILES = {"kubernetes": KUBERNETES_TABLE} | {
    name: layout.files for name, layout in LAYOUTS.items()
}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("wheel_or_schema", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--source", type=_FOLDER, help="A clone of the provider's Go source.")
@click.option("--revision", default="HEAD", help="The tag or commit to read in that clone.")
@click.option("--release", default="", help="The version of a schema.json that names none.")
@click.option("--output", type=_FOLDER, default=TABLES, help="The folder to write to.")
def main(
    wheel_or_schema: Path, source: Path | None, revision: str, release: str, output: Path
) -> None:
    try:
        is_schema = wheel_or_schema.suffix == ".json"
        package = read_schema(wheel_or_schema, release) if is_schema else read_sdk(wheel_or_schema)
        sources, go_texts = package.source, None
        if source and package.name in _GO_FILES:
            repository = Repository(source)
            snapshot = Snapshot.of_commit(repository, repository.commit(revision))
            go_texts = _texts(snapshot, _GO_FILES[package.name])
            version = repository.run("describe", "--tags", "--always", "--match=v*", revision)
            sources |= {_module_name(snapshot): version.decode().strip()}
        rows = build(package, go_texts, read_corrections())
    except (SourceError, GitError) as error:
        raise click.ClickException(str(error)) from None
    (output / f"{package.name}.json").write_text(render(sources, package.maps, rows))
    certain = sum(len(row.certain) for row in rows.values())
    likely = sum(len(row.likely) for row in rows.values())
    click.echo(f"{package.name}: {len(rows)} types, {certain} certain paths, {likely} likely")


def _texts(snapshot: Snapshot, pattern: re.Pattern[str]) -> dict[str, str]:
    paths = filter(pattern.fullmatch, snapshot.blob_ids)
    return {read.path: read.text for read in read_texts(snapshot, paths)}


def _module_name(snapshot: Snapshot) -> str:
    for file in read_texts(snapshot, ["go.mod", "provider/go.mod"]):
        if name := re.search(
            r"^module (?:github\.com/)?([^/\s]+/[^/\s]+)", file.text, re.MULTILINE
        ):
            return name[1]
    raise SourceError(f"{snapshot.repository.folder} has no go.mod that names its module")


if __name__ == "__main__":
    main()
