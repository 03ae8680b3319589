"""Write the rule pack's config_connector/kinds.json from a clone of Config Connector, read as text.

    python -m scripts.config_connector PATH/TO/k8s-config-connector

\b
Each kind has its `apiVersion` and its default `controller`. Paths are below `spec`.
    id          whether `resourceID` defaults to the `name` or is `generated`
    immutable   each path's mode, which docs/config-connector.md explains
    references  the kind that each path refers to
    defaults    the CRD's
    required    the CRD's, at the top of `spec`
    opaque      free maps, references and secret values, whose keys are no fields of their own
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import click
import yaml

from bot.files.decoding import read_texts
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from scripts.config_connector.rows import Json, TerraformFacts, row
from scripts.config_connector.terraform import PROVIDER, Provider

TABLE = Path(__file__).parents[2] / "bot/cluster/config_connector/kinds.json"
CONTROLLERS = "pkg/controller/resourceconfig/static_config.go"
EXTERNAL_KINDS = "pkg/gvks/externalonlygvks/externalonlygvks.go"
VERSION = "version/VERSION"

_CRD = re.compile(r"config/crds/resources/.*\.yaml")
_MAPPING = re.compile(r"(config|scripts/resource-autogen/generated)/servicemappings/.*\.yaml")
_SCHEMA = re.compile(rf"{PROVIDER}(services/.*|provider/provider\w*)(?<!_test)\.go")
_CONTROLLER = re.compile(r'Kind: "(\w+)"\}: +\{DefaultController: k8s.ReconcilerType(IAM|\w+)')
_EXTERNAL = re.compile(r'Group: +"(.+)",\s+Version: "(.+)",\s+Kind: +"(.+)"')


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
def main(clone: Path) -> None:
    repository = Repository(clone)
    snapshot = Snapshot.of_commit(repository, repository.commit("HEAD"))

    def texts(pattern: re.Pattern[str]) -> dict[str, str]:
        paths = sorted(filter(pattern.fullmatch, snapshot.blob_ids))
        return {it.path: it.text for it in read_texts(snapshot, paths)}

    sources = texts(re.compile("|".join([CONTROLLERS, EXTERNAL_KINDS, VERSION])))
    controllers = {kind: it.lower() for kind, it in _CONTROLLER.findall(sources[CONTROLLERS])}
    terraform = _terraform_facts(Provider(texts(_SCHEMA)), texts(_MAPPING))
    loaded = (yaml.load(it, yaml.CSafeLoader) for it in texts(_CRD).values())
    crds = {it["spec"]["names"]["kind"]: it for it in loaded}
    kinds: dict[str, Json] = {
        kind: {"apiVersion": f"{group}/{version}"}
        for group, version, kind in _EXTERNAL.findall(sources[EXTERNAL_KINDS])
    }
    for kind, crd in crds.items():
        kinds[kind] = row(crd, controllers.get(kind, "direct"), terraform[kind], crds)
    rows = ",\n".join(
        f"{json.dumps(it)}:{json.dumps(kinds[it], separators=(',', ':'))}" for it in sorted(kinds)
    )
    TABLE.write_text(f'{{"release": "{sources[VERSION].strip()}", "kinds": {{\n{rows}\n}}}}\n')


def _terraform_facts(provider: Provider, mappings: dict[str, str]) -> dict[str, TerraformFacts]:
    """A kind that has a resource for each sort of location takes the facts of all."""
    by_name: dict[str, Json] = {}
    for path in sorted(mappings):
        for resource in yaml.load(mappings[path], yaml.CSafeLoader)["spec"]["resources"] or ():
            # The mappings in config/ are written by hand, and outrank the generated ones.
            by_name.setdefault(resource["name"], resource)
    facts: dict[str, TerraformFacts] = defaultdict(TerraformFacts)
    for name, mapping in by_name.items():
        facts[mapping["kind"]].add(mapping, provider.force_new(name))
    return facts


if __name__ == "__main__":
    main()
