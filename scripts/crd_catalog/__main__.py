"""Write bot/cluster/schemas/catalog.zip from clones of the repositories in sources.yaml.

    python -m scripts.crd_catalog CLONES    # holds each as OWNER/NAME

The clones are read as text. Each kind is a member of its own, such as `Issuer.cert-manager.io`,
so a review unpacks only the kinds that it meets. Clusters run releases of every age, so a kind also
takes the API versions, fields and values that it had one, two and three years before.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import click
import yaml

from bot.files.decoding import read_texts
from bot.files.failures import Unreadable
from bot.files.paths import path_matcher
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.languages.yaml.documents import load_documents
from bot.model import load_table
from bot.model.text import TextFile
from bot.model.values import dig
from scripts.crd_catalog.schemas import Schema, bare, widen, with_flux_operators_kinds

CATALOG = Path(__file__).parents[2] / "bot/cluster/schemas/catalog.zip"
YEARS = 3

_Kinds = dict[str, dict[str, Any]]
_JSON_SCHEMA = re.compile(r"(?P<group>[^/]+)/(?P<kind>\w+)_(?P<version>v\w+)\.json")


def _revisions(repository: Repository) -> Iterator[str]:
    """The newest first."""
    newest = datetime.fromisoformat(repository.run("log", "-1", "--format=%cI").decode().strip())
    for years in range(YEARS + 1):
        before = newest - timedelta(days=365 * years)
        listed = repository.run("log", "-1", "--first-parent", "--format=%H", f"--until={before}")
        yield from listed.decode().split()


def _crds_in(file: TextFile) -> Iterator[Any]:
    if named := _JSON_SCHEMA.fullmatch(file.path):
        yield _as_crd(named, json.loads(file.text))
        return
    try:
        documents = load_documents(file)
    except Unreadable:
        return
    for document in documents:
        if dig(document.data, ["kind"]) == "CustomResourceDefinition":
            yield document.data


def _as_crd(named: re.Match[str], schema: Schema) -> Any:
    """Its file's name has the kind in lower case."""
    spellings = load_table(__file__, "spellings.yaml")
    kind = next((kind for kind in spellings if kind.lower() == named["kind"]), None)
    version = {"name": named["version"], "schema": {"openAPIV3Schema": schema}}
    version["subresources"] = {"status": {}}
    spec = {"group": named["group"], "names": {"kind": kind}, "scope": spellings.get(kind)}
    return {"spec": spec | {"versions": [version] if kind else []}}


def _kinds_at(snapshot: Snapshot, patterns: list[str]) -> _Kinds:
    kinds: _Kinds = {}
    paths = filter(path_matcher(tuple(patterns)), snapshot.blob_ids)
    files = read_texts(snapshot, [path for path in paths if re.search(r"\.(ya?ml|json)$", path)])
    # Of a CRD's copies, the longest has the fields of every feature.
    for file in sorted(files, key=lambda file: len(file.text)):
        for spec in (crd["spec"] for crd in _crds_in(file)):
            for version in spec.get("versions", ()):
                schema = dig(version, ("schema", "openAPIV3Schema"))
                if schema and version.get("served", True):
                    row = {"scope": spec["scope"], "versions": {}}
                    row = kinds.setdefault(f"{spec['names']['kind']}.{spec['group']}", row)
                    row["versions"][version["name"]] = _without_status(bare(schema))
    return kinds


def _without_status(schema: Schema) -> Schema:
    if "status" in schema.get("properties", {}):
        schema["properties"]["status"] = {"x-kubernetes-preserve-unknown-fields": True}
        schema["required"] = [name for name in schema.get("required", ()) if name != "status"]
    return schema


def _kinds_of(repository: Repository, patterns: list[str]) -> _Kinds:
    kinds: _Kinds = {}
    for commit in _revisions(repository):
        for type_, row in _kinds_at(Snapshot.of_commit(repository, commit), patterns).items():
            versions = kinds.setdefault(type_, row)["versions"]
            for name, schema in row["versions"].items():
                if versions.setdefault(name, schema) is not schema:
                    widen(versions[name], schema)
    return kinds


@click.command()
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
def main(clones: Path) -> None:
    sources = yaml.safe_load(Path(__file__).with_name("sources.yaml").read_text())
    kinds: _Kinds = {}
    for name, patterns in sources.items():
        repository = Repository(clones / name)
        day = repository.run("log", "-1", "--format=%cs").decode().strip()
        found = _kinds_of(repository, patterns)
        print(f"{len(found):>4} kinds from {name} of {day}", flush=True)
        kinds = {type_: row | {"source": name, "day": day} for type_, row in found.items()} | kinds
    with ZipFile(CATALOG, "w") as catalog:
        for type_, row in sorted(kinds.items()):
            if type_.endswith(".notification.toolkit.fluxcd.io"):
                with_flux_operators_kinds(row["versions"])
            text = json.dumps(row, separators=(",", ":"), sort_keys=True)
            catalog.writestr(ZipInfo(type_), text, ZIP_DEFLATED, compresslevel=9)
    print(f"{len(kinds)} kinds in {CATALOG.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
