"""Write rules/config_connector/kinds.json from a clone of Config Connector, read as text.

    python scripts/config_connector_table.py PATH/TO/k8s-config-connector

Each kind has its `apiVersion` and its default `controller`. A kind that runs on Terraform or DCL
also has these paths below `spec`:

    immutable  described as immutable, held by a CEL rule, or part of the resource's address
    defaults   given a default, or required, by the CRD
    opaque     free maps, references and secret values, whose keys are no fields of their own
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import yaml

from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.readers.files import read_texts

TABLE = Path(__file__).parent.parent / "rules/config_connector/kinds.json"
CRDS = "config/crds/resources/"
CONTROLLERS = "pkg/controller/resourceconfig/static_config.go"
EXTERNAL_KINDS = "pkg/gvks/externalonlygvks/externalonlygvks.go"
VERSION = "version/VERSION"
FIXED_AT_CREATION = ("resourceID", "location", "region", "zone")


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
def main(clone: Path) -> None:
    repository = Repository(clone)
    snapshot = Snapshot.of_commit(repository, repository.commit("HEAD"))
    crd_paths = [path for path in snapshot.blob_ids if path.startswith(CRDS)]
    files = read_texts(snapshot, [*crd_paths, CONTROLLERS, EXTERNAL_KINDS, VERSION])
    texts = {file.path: file.text for file in files}
    controller_pattern = r'Kind: "(\w+)"\}: +\{DefaultController: k8s.ReconcilerType(\w+)'
    controllers = dict(re.findall(controller_pattern, texts[CONTROLLERS]))
    external_pattern = r'Group: +"(.+)",\s+Version: "(.+)",\s+Kind: +"(.+)"'
    kinds: dict[str, dict[str, Any]] = {
        kind: {"apiVersion": f"{group}/{version}"}
        for group, version, kind in re.findall(external_pattern, texts[EXTERNAL_KINDS])
    }
    for path in crd_paths:
        spec = yaml.load(texts[path], yaml.CSafeLoader)["spec"]
        kind = spec["names"]["kind"]
        kinds[kind] = row(spec, controllers.get(kind, "direct").lower())
    rows = ",\n".join(f"{json.dumps(kind)}: {json.dumps(kinds[kind])}" for kind in sorted(kinds))
    TABLE.write_text(f'{{"release": "{texts[VERSION].strip()}", "kinds": {{\n{rows}\n}}}}\n')


def row(spec: dict[str, Any], controller: str) -> dict[str, Any]:
    versions = {it["name"]: it for it in spec["versions"] if it["served"]}
    version = "v1beta1" if "v1beta1" in versions else min(versions)
    paths = defaultdict(list)
    if controller in ("terraform", "dcl"):
        schema = versions[version]["schema"]["openAPIV3Schema"]["properties"].get("spec", {})
        for sort, path in special_paths(schema, ""):
            paths[sort].append(path)
    controller = "iam" if controller.startswith("iam") else controller
    return {"apiVersion": f"{spec['group']}/{version}", "controller": controller, **paths}


def special_paths(schema: dict[str, Any], above: str) -> Iterator[tuple[str, str]]:
    for name, child in schema.get("properties", {}).items():
        path, inner = above + name, child.get("properties", {})
        is_reference = name.endswith("Ref") and "external" in inner
        rules = [it["rule"] for it in child.get("x-kubernetes-validations", [])]
        is_marked = (
            child.get("description", "").startswith("Immutable") or "self == oldSelf" in rules
        )
        if is_marked or path in FIXED_AT_CREATION:
            yield "immutable", path
        elif "default" in child or (not above and name in schema.get("required", [])):
            yield "defaults", path
        if is_reference or "valueFrom" in inner or (child.get("type") == "object" and not inner):
            yield "opaque", path
        else:
            yield from special_paths(child, f"{path}.")


if __name__ == "__main__":
    main()
