"""Asks the server. Base is created for real, and head is applied to it as a dry run."""

import asyncio
import itertools
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from scripts.conformance.cluster import Cluster, refusal_in
from scripts.conformance.discovery import Json, Kind, served_kinds
from scripts.conformance.trials import Mode, Trial, numbered

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_APPLY = "fieldManager=judge&force=true"
_FAILURE = re.compile(r'for: "[^"]*/(\d+)\.json": (?:error when patching "[^"]*": )?(.*)')
_numbers = itertools.count(1)


class Judge:
    def __init__(self, cluster: Cluster, kind: Kind) -> None:
        self._cluster = cluster
        self._kind = kind
        self._live: list[Json] = []

    async def as_created(self, obj: Json) -> Json:
        """What the server would store, or its refusal."""
        path = f"{self._kind.collection(obj)}?dryRun=All&fieldValidation=Strict"
        answer: Json = await self._cluster.call("POST", path, numbered(obj, 0))
        return answer

    async def refusal_of_new(self, obj: Json, mode: Mode) -> str | None:
        is_patch = mode is Mode.SERVER_SIDE
        return refusal_in(
            await (self._send(numbered(obj, 0), mode) if is_patch else self.as_created(obj))
        )

    async def valid_modes(self, obj: Json) -> list[Mode]:
        """Those in which the server takes it as a new object."""
        if refusal_in(await self.as_created(obj)):
            return []
        # Server-side apply is stricter about `null` and about duplicates.
        is_refused = refusal_in(await self._send(numbered(obj, 0), Mode.SERVER_SIDE))
        return [it for it in Mode if not (is_refused and it is Mode.SERVER_SIDE)]

    async def judge(self, trials: list[Trial]) -> list[Trial]:
        """Those that got a verdict. A base that cannot be applied twice gives none."""
        by_base = defaultdict(list)
        for trial in trials:
            by_base[id(trial.base), trial.mode].append(trial)
        numbers = {key: next(_numbers) for key in by_base}
        exist = await asyncio.gather(
            *(
                self._create(numbered(it[0].base, numbers[key]), key[1])
                for key, it in by_base.items()
            )
        )
        ready = [key for key, exists in zip(by_base, exist, strict=True) if exists]
        heads = [(numbered(it.head, numbers[key]), it.mode) for key in ready for it in by_base[key]]
        judged = (trial for key in ready for trial in by_base[key])
        for trial, refusal in zip(judged, await self._apply(heads), strict=True):
            trial.refusal = refusal
        doubted = [key for key in ready if any(it.refusal for it in by_base[key])]
        bases = [(numbered(by_base[key][0].base, numbers[key]), key[1]) for key in doubted]
        stuck = {key for key, it in zip(doubted, await self._apply(bases), strict=True) if it}
        await asyncio.gather(*map(self._delete, self._live))
        self._live.clear()
        return [trial for key in ready if key not in stuck for trial in by_base[key]]

    async def _create(self, obj: Json, mode: Mode) -> bool:
        if mode is Mode.SERVER_SIDE:
            path = f"{self._kind.address(obj)}?{_APPLY}"
            live = await self._cluster.call("PATCH", path, obj, "apply-patch+yaml")
        else:
            annotations = obj["metadata"].get("annotations") or {}
            noted = obj | {"metadata": obj["metadata"] | {"annotations": annotations}}
            record = {_LAST_APPLIED: json.dumps(noted)} if mode is Mode.CLIENT_SIDE else {}
            sent = obj | {"metadata": obj["metadata"] | {"annotations": annotations | record}}
            live = await self._cluster.call("POST", self._kind.collection(obj), sent)
        if refusal_in(live):
            return False
        self._live.append(obj)
        await self.settle(live)
        return True

    async def settle(self, live: Json) -> None:
        """As controllers would: bind a claim, count for a quota, and establish a CRD."""
        address, call = self._kind.address(live), self._cluster.call
        if self._kind.name == "PersistentVolumeClaim":
            binding = {"spec": {"volumeName": live["spec"].get("volumeName", "provisioned")}}
            status = {"phase": "Bound", "capacity": live["spec"]["resources"]["requests"]}
            await call("PATCH", address, binding, "merge-patch+json")
            await call("PATCH", f"{address}/status", {"status": status}, "merge-patch+json")
        elif self._kind.name == "ResourceQuota":
            status = {
                "hard": live["spec"]["hard"],
                "used": dict.fromkeys(live["spec"]["hard"], "0"),
            }
            await call("PATCH", f"{address}/status", {"status": status}, "merge-patch+json")
        elif self._kind.name == "CustomResourceDefinition":
            for _ in range(1200):
                conditions = (await call("GET", address))["status"].get("conditions") or []
                if ("Established", "True") in [(it["type"], it["status"]) for it in conditions]:
                    return
                await asyncio.sleep(0.1)
            raise SystemExit(f"{address} was never established")

    async def _delete(self, obj: Json) -> None:
        await self._cluster.call("DELETE", f"{self._kind.address(obj)}?gracePeriodSeconds=0")

    async def _apply(self, objects: list[tuple[Json, Mode]]) -> list[str | None]:
        client_side = {n: obj for n, (obj, mode) in enumerate(objects) if mode is Mode.CLIENT_SIDE}
        others = {n: it for n, it in enumerate(objects) if n not in client_side}
        refusals, *answers = await asyncio.gather(
            self._kubectl_apply(client_side), *(self._send(*it) for it in others.values())
        )
        by_number = dict(zip(others, answers, strict=True))
        return [refusals.get(n) or refusal_in(by_number.get(n, {})) for n in range(len(objects))]

    async def _send(self, obj: Json, mode: Mode) -> Json:
        address, call = self._kind.address(obj), self._cluster.call
        if mode is Mode.SERVER_SIDE:
            return dict(
                await call("PATCH", f"{address}?dryRun=All&{_APPLY}", obj, "apply-patch+yaml")
            )
        version = {"resourceVersion": (await call("GET", address))["metadata"]["resourceVersion"]}
        whole = obj | {"metadata": obj["metadata"] | version}
        return dict(await call("PUT", f"{address}?dryRun=All", whole))

    async def _kubectl_apply(self, objects: dict[int, Json]) -> Any:
        """The real kubectl, since its three-way merge is part of what is predicted."""
        if not objects:
            return {}
        with tempfile.TemporaryDirectory() as folder:
            for number, obj in objects.items():
                Path(folder, f"{number}.json").write_text(json.dumps(obj))  # noqa: ASYNC240
            # kubectl names the file of a refusal only when it has several errors to print.
            for name in ("a.json", "b.json"):
                Path(folder, name).write_text("{}")  # noqa: ASYNC240
            options = ("--dry-run=server", "--validate=false", "--openapi-patch=false", "-oname")
            process = await asyncio.create_subprocess_exec(
                *(*self._cluster.kubectl, "apply", *options, "--filename", folder),
                env={},
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )
            accepted, errors = await process.communicate()
        refusals = {int(number): text for number, text in _FAILURE.findall(errors.decode())}
        if len(accepted.splitlines()) + len(refusals) != len(objects):
            raise SystemExit(f"kubectl left objects without a verdict:\n{errors.decode()[-3000:]}")
        return refusals


async def prepared(cluster: Cluster, prerequisites: list[Json]) -> None:
    kinds = await served_kinds(cluster)
    for obj in prerequisites:
        kind = kinds[obj["apiVersion"], obj["kind"]]
        live = await cluster.call("POST", kind.collection(obj), obj)
        if refusal := refusal_in(live):
            raise SystemExit(f"a prerequisite is refused: {refusal}")
        await Judge(cluster, kind).settle(live)
