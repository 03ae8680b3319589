"""Write the catalog of providers' inputs from their Python SDKs.

    python -m scripts.pulumi.inputs pulumi_*.whl

It holds names, which of them are required, and closed enumerations.
"""

import json
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from bot.providers.inputs import CATALOG
from scripts.pulumi.resources import Input, Package, SourceError
from scripts.pulumi.sdk import read_sdk


def modules_of(package: Package) -> dict[str, Any]:
    """By their member's name. Each lists its blocks, and gives each type the number of its own."""
    modules: dict[str, Any] = defaultdict(lambda: {"types": {}, "blocks": []})
    numbers: dict[tuple[str, int], int] = {}

    def number_of(inputs: dict[str, Input], member: str) -> int:
        if (key := (member, id(inputs))) not in numbers:
            blocks = modules[member]["blocks"]
            numbers[key] = len(blocks)
            blocks.append(block := {})
            for name, one in sorted(inputs.items()):
                inner = number_of(one.fields, member) if one.fields else one.choices or None
                block[name + "!" * one.is_required] = inner
        return numbers[key]

    for resource in sorted(package.resources, key=lambda resource: resource.token):
        provider, module, kind = resource.token.split(":")
        member = f"{provider}/{module}.json"
        modules[member]["types"][kind] = number_of(resource.inputs, member)
    return modules


@click.command(help=__doc__)
@click.argument("wheels", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=CATALOG)
def main(wheels: tuple[Path, ...], output: Path) -> None:
    members: dict[str, Any] = {"sources.json": {}}
    for wheel in wheels:
        try:
            package = read_sdk(wheel)
        except SourceError as error:
            raise click.ClickException(str(error)) from None
        members |= modules_of(package)
        members["sources.json"] |= package.source
        click.echo(f"{package.name}: {len(package.resources)} types")
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in sorted(members.items()):
            text = json.dumps(data, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
