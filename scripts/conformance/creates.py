"""Compares wedgewatch's verdict on new objects with a real API server's."""

import asyncio
import random
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import click

from bot.cluster.admission.pods import TEMPLATES
from bot.model.values import dig
from scripts.conformance.cluster import FOR_CREATES, RELEASE, Cluster, refusal_in, running
from scripts.conformance.discovery import Json, Kind, served_kinds
from scripts.conformance.product_verdicts import predict
from scripts.conformance.samples import objects_in
from scripts.conformance.scoreboard import Scoreboard
from scripts.conformance.server_verdicts import Judge, prepared
from scripts.conformance.slips import slips
from scripts.conformance.trials import FIXTURES, Mode, Trial, load

_CRD = "CustomResourceDefinition"
_BATCH = 400
# These come after validation, or depend on how the one cluster is set up.
_NO_VERDICT = re.compile(
    r"already (exists|allocated)|failed to allocate|not configured on this cluster"
)


@dataclass
class Run:
    release: str
    only: str
    chance: random.Random
    counts: dict[str, int]
    """How many objects of each group get slips."""
    boards: dict[str, Scoreboard] = field(default_factory=lambda: defaultdict(Scoreboard))

    async def passes(self, objects: list[Json]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            async with running(self.release, Path(folder), FOR_CREATES) as cluster:
                policies = load("admission.yaml")
                await prepared(cluster, policies)
                crds = await _installed(cluster, objects)
                kinds = await served_kinds(cluster)
                groups = _grouped(objects, kinds, crds)
                for name, members in groups.items():
                    await self._try(name, members, cluster, crds)
                await self._admit(groups["built-in"], cluster, policies)
        verdicts = [
            print(f"\n{name}:", end="") or board.passes() for name, board in self.boards.items()
        ]
        return all(verdicts)

    async def _try(
        self, group: str, members: dict[Kind, list[Json]], cluster: Cluster, crds: dict[str, Json]
    ) -> None:
        left = self.counts[group]
        # The rare kinds come first, and leave what they do not use to the common ones.
        for done, kind in enumerate(sorted(members, key=lambda kind: len(members[kind]))):
            share = max(left // (len(members) - done), 1)
            if not re.search(self.only, kind.type):
                continue
            judge, trials = Judge(cluster, kind), list[Trial]()
            for obj in self.chance.sample(members[kind], min(share, len(members[kind]))):
                mode = self.chance.choice([Mode.CLIENT_SIDE, Mode.SERVER_SIDE])
                trials.append(whole := await _judged(judge, "as it is", obj, mode))
                for slip in () if whole.refusal else slips(obj, self.chance):
                    trials.append(await _judged(judge, slip.edit, slip.obj, mode))
                left -= not whole.refusal
            await self._score(group, kind, trials, [crds[kind.type]] if kind.type in crds else [])
        print(f"{group}: {self.counts[group] - left} objects got slips")

    async def _admit(
        self, members: dict[Kind, list[Json]], cluster: Cluster, policies: list[Json]
    ) -> None:
        """Each pod of a workload goes to every namespace, and what judges it there."""
        kind = Kind("v1", "Pod", "pods", is_namespaced=True)
        templates = [
            dig(obj, TEMPLATES[one.type])
            for one in members
            if one.type in TEMPLATES
            for obj in members[one]
        ]
        namespaces = [obj["metadata"]["name"] for obj in policies if obj["kind"] == "Namespace"]
        judge, trials = Judge(cluster, kind), []
        templates = [
            template
            for template in templates
            if re.search(self.only, "admission") and dig(template, ["spec"])
        ]
        for template in self.chance.sample(
            templates, min(self.counts["admission"], len(templates))
        ):
            metadata = {"name": "it-$N", "labels": dig(template, ("metadata", "labels"))}
            pod = {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": metadata,
                "spec": template["spec"],
            }
            if not refusal_in(await judge.as_created(pod)):
                for name in namespaces:
                    placed = pod | {"metadata": metadata | {"namespace": name}}
                    trials.append(await _judged(judge, f"in {name}", placed, Mode.CLIENT_SIDE))
        await self._score("admission", kind, trials, policies)

    async def _score(self, group: str, kind: Kind, trials: list[Trial], beside: list[Json]) -> None:
        kept = [trial for trial in trials if not _NO_VERDICT.search(trial.refusal or "")]
        for start in range(0, len(kept), _BATCH):
            await asyncio.to_thread(predict, kept[start : start + _BATCH], beside, self.release)
        if trials:
            self.boards[group].add(f"{kind.api_version} {kind.name}", kept, len(trials) - len(kept))


async def _judged(judge: Judge, edit: str, obj: Json, mode: Mode) -> Trial:
    return Trial(edit, None, obj, mode, await judge.refusal_of_new(obj, mode))


async def _installed(cluster: Cluster, objects: list[Json]) -> dict[str, Json]:
    """The longest CRD of each type that has objects, without a webhook to call."""
    used = {f"{obj['kind']}.{obj['apiVersion'].partition('/')[0]}" for obj in objects}
    kind, crds = Kind("apiextensions.k8s.io/v1", _CRD, "customresourcedefinitions", False), {}
    for crd in sorted(
        (obj for obj in objects if obj["kind"] == _CRD), key=lambda crd: -len(str(crd))
    ):
        type_ = f"{dig(crd, ('spec', 'names', 'kind'))}.{dig(crd, ('spec', 'group'))}"
        if type_ in used and type_ not in crds:
            crd["spec"].pop("conversion", None)
            if not refusal_in(live := await cluster.call("POST", kind.collection(crd), crd)):
                await Judge(cluster, kind).settle(live)
                crds[type_] = crd
    return crds


def _grouped(
    objects: list[Json], kinds: dict[tuple[str, str], Kind], crds: dict[str, Json]
) -> dict[str, dict[Kind, list[Json]]]:
    groups: dict[str, dict[Kind, list[Json]]] = {
        name: defaultdict(list) for name in ("built-in", "custom")
    }
    for obj in objects:
        # A CRD is a schema, and slips within one would be nearly all of its trials.
        if (kind := kinds.get((obj["apiVersion"], obj["kind"]))) and kind.name != _CRD:
            metadata = {
                key: value
                for key, value in obj["metadata"].items()
                if key not in ("namespace", "resourceVersion", "uid")
            }
            groups["custom" if kind.type in crds else "built-in"][kind].append(
                obj | {"metadata": metadata}
            )
    return groups


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--release", default=RELEASE, show_default=True, help="Of Kubernetes.")
@click.option("--only", default="", help="A regular expression on types, or `admission`.")
@click.option("--built-in", default=5000, show_default=True, help="How many objects get slips.")
@click.option("--custom", default=2000, show_default=True, help="The same, for custom kinds.")
@click.option("--pods", default=300, show_default=True, help="How many go through admission.")
@click.option("--seed", default=0, show_default=True, help="For choosing objects and slips.")
def main(
    folders: tuple[Path, ...],
    release: str,
    only: str,
    built_in: int,
    custom: int,
    pods: int,
    seed: int,
) -> None:
    """Takes the objects in FOLDERS of charts and manifests, or else the project's own samples.

    Fails if under 99% of refusals are predicted, or if an accepted object is blocked.
    """
    run = Run(
        release,
        only,
        random.Random(seed),
        {"built-in": built_in, "custom": custom, "admission": pods},
    )
    raise SystemExit(not asyncio.run(run.passes(objects_in(folders or [FIXTURES / "samples"]))))


if __name__ == "__main__":
    main()
