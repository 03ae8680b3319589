import asyncio
import itertools
import random
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import click

from scripts.conformance.cluster import RELEASE, Cluster, refusal_in, running
from scripts.conformance.discovery import Json, Kind, schema_of, served_kinds
from scripts.conformance.mutations import Mutator
from scripts.conformance.product_verdicts import predict
from scripts.conformance.scoreboard import Scoreboard
from scripts.conformance.server_verdicts import Judge, prepared
from scripts.conformance.trials import Mode, Trial, load, load_seeds


@dataclass(frozen=True)
class Run:
    release: str
    only: str
    share: float
    seed: int

    async def passes(self) -> bool:
        prerequisites, board = load("prerequisites.yaml"), Scoreboard()
        with tempfile.TemporaryDirectory() as folder:
            async with running(self.release, Path(folder)) as cluster:
                kinds = await _prepared(cluster, prerequisites)
                for kind, seeds in _seeds_by_kind(kinds).items():
                    if not re.search(self.only, kind.type):
                        continue
                    judge, tried = Judge(cluster, kind), 0
                    judged: list[Trial] = []
                    for trials in await self._trials(judge, seeds, await schema_of(cluster, kind)):
                        verdicts = await judge.judge(trials)
                        await asyncio.to_thread(predict, verdicts, prerequisites, self.release)
                        judged, tried = judged + verdicts, tried + len(trials)
                    board.add(f"{kind.api_version} {kind.name}", judged, tried - len(judged))
        return board.passes()

    async def _trials(self, judge: Judge, seeds: list[Json], schema: Json) -> list[list[Trial]]:
        """In batches: each seed to and from its mutants, and then each seed to every other."""
        chance, mutator, batches = random.Random(self.seed), Mutator(load("hints.yaml")), []
        for number, seed in enumerate(seeds):
            stored = await judge.as_created(seed)
            if refusal := refusal_in(stored):
                print(f"  seed {number} is refused: {refusal[:300]}")
                continue
            mutants = mutator.mutants(seed, schema, stored)
            mutants = [it for it in mutants if chance.random() < self.share]
            # What is refused even as a new object is a schema validator's business.
            modes = await asyncio.gather(*(judge.valid_modes(it.obj) for it in mutants))
            valid = [(it, mode) for it, some in zip(mutants, modes, strict=True) for mode in some]
            batches += [
                [Trial(f"seed {number} to {it.edit}", seed, it.obj, mode) for it, mode in valid],
                [Trial(f"seed {number} from {it.edit}", it.obj, seed, mode) for it, mode in valid],
            ]
        pairs = itertools.product(itertools.permutations(enumerate(seeds), 2), Mode)
        batches.append(
            [Trial(f"seed {a[0]} to {b[0]}", a[1], b[1], mode) for (a, b), mode in pairs]
        )
        return list(filter(None, batches))


async def _prepared(cluster: Cluster, prerequisites: list[Json]) -> dict[tuple[str, str], Kind]:
    await prepared(cluster, prerequisites)
    # A CRD's schema is published a moment after it is established.
    while "example.com/v1" not in str(await cluster.call("GET", "/openapi/v3")):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    return await served_kinds(cluster)


def _seeds_by_kind(kinds: dict[tuple[str, str], Kind]) -> dict[Kind, list[Json]]:
    seeds = defaultdict(list)
    for seed in load_seeds():
        if kind := kinds.get((seed["apiVersion"], seed["kind"])):
            seeds[kind].append({"metadata": {}, **seed})
            seeds[kind][-1]["metadata"] = {"name": "it-$N"} | seed.get("metadata", {})
    if missing := {it.type for it in kinds.values()} - {it.type for it in seeds}:
        raise SystemExit(
            f"add a seed to fixtures/conformance/seeds for {', '.join(sorted(missing))}"
        )
    return seeds


@click.command()
@click.option("--release", default=RELEASE, show_default=True, help="Of Kubernetes.")
@click.option("--only", default="", help="A regular expression on types, such as Job.batch.")
@click.option("--share", default=1.0, show_default=True, help="Of the mutants to try.")
@click.option("--seed", default=0, show_default=True, help="For choosing that share.")
def main(release: str, only: str, share: float, seed: int) -> None:
    """Fails if under 99% of refusals are predicted, or if an accepted update is blocked."""
    raise SystemExit(not asyncio.run(Run(release, only, share, seed).passes()))


main()
