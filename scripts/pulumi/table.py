"""Builds one provider's table and writes it out, a type to a line."""

from collections.abc import Iterable, Mapping

import msgspec

from scripts.pulumi.bridged import bridged_rows
from scripts.pulumi.corrections import Correction, correct
from scripts.pulumi.native import aws_native_rows, azure_native_rows, kubernetes_rows
from scripts.pulumi.registrations import LAYOUTS, terraform_resources
from scripts.pulumi.resources import Package, SourceError
from scripts.pulumi.rows import Row, complete


def build(
    package: Package, go_texts: Mapping[str, str] | None, corrections: Iterable[Correction]
) -> dict[str, Row]:
    if not package.resources:
        raise SourceError(f"there is no table for {package.name}, which has no resources")
    rows = _first_rows(package, go_texts)
    correct(rows, package, corrections)
    completed = {
        resource.token: complete(rows.get(resource.token, Row()), resource)
        for resource in package.resources
    }
    return {token: row for token, row in completed.items() if row != Row()}


def render(sources: Mapping[str, str], maps: set[str], rows: Mapping[str, Row]) -> str:
    def compact(value: object) -> str:
        return msgspec.json.encode(value, order="deterministic").decode()

    lines = ",\n".join(f"{compact(token)}:{compact(rows[token])}" for token in sorted(rows))
    return f'{{"sources":{compact(sources)},\n"maps":{compact(maps)},\n"types":{{\n{lines}\n}}}}\n'


def _first_rows(package: Package, go_texts: Mapping[str, str] | None) -> dict[str, Row]:
    match package.name:
        case "aws-native":
            return aws_native_rows(package)
        case "azure-native":
            return azure_native_rows(package)
        case "kubernetes" if go_texts is not None:
            return kubernetes_rows(package, go_texts)
        case name if name in LAYOUTS and go_texts is not None:
            return bridged_rows(package, terraform_resources(name, go_texts))
        case name if name != "kubernetes" and package.has_flags:
            return bridged_rows(package, [])
        case name if name in (*LAYOUTS, "kubernetes"):
            raise SourceError(
                f"the flags of {name} are in its Go source: name a clone with --source"
            )
    raise SourceError(f"the SDK of {package.name} has no flags: give its schema.json")
