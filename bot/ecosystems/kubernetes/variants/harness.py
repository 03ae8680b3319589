"""Renders many Variants in one run of helm, each only in the templates that matter to it."""

import json
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bot.ecosystems.kubernetes.helm import running
from bot.ecosystems.kubernetes.helm.language.syntax import Block
from bot.ecosystems.kubernetes.helm.language.terms import ValuePath
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.edits import Edits
from bot.ecosystems.kubernetes.variants.marking import (
    STOPPED,
    UNDEFINED,
    as_definition,
    marked_copy,
    marked_name,
    stand_in,
)
from bot.ecosystems.kubernetes.variants.variant import Variant
from bot.model.kubernetes.objects import RELEASE_NAME, RELEASE_NAMESPACE

MAX_RUNS = 24
"""For one side of a chart. A Variant that fails stops a run, and the others need another."""

_LEFT_OUT = re.compile(r"(charts/[^/]+/)*(templates/.*|crds/.*|values\.schema\.json|\.helmignore)")
_DESCRIPTION = re.compile(r"(charts/[^/]+/)*(Chart|requirements)\.yaml")
_JOB = re.compile(r"templates/variants\.yaml:(\d+)")
_ROOT = re.compile(rf'executing "{marked_name("")}([^"]+)"')


@dataclass
class Outcome:
    texts: Mapping[str, str] = field(default_factory=dict)
    """What each template prints."""
    ran: Collection[Block] = ()
    failure: NotRendered | None = None


class Harness:
    def __init__(self, chart: ChartVersion, edits: Edits | None = None) -> None:
        """With `edits`, it notes which of their blocks run."""
        self._chart, self._program = chart, chart.program
        self._notes = {
            block: str(number) for number, block in enumerate(edits.blocks if edits else ())
        }
        self._marked = (edits.holders if edits else set()) - self._program.texts.keys()
        self._runs = 0

    def run(self, jobs: Mapping[Variant, Collection[str]]) -> dict[Variant, Outcome]:
        """A Variant is missing where the runs are used up, or where others like it have failed."""
        groups: dict[object, dict[Variant, set[str]]] = defaultdict(dict)
        for variant in sorted(jobs, key=lambda variant: len(variant.choices)):
            groups[bool(variant.apis), variant.is_upgrade][variant] = set(jobs[variant])
        files = self._files({root for roots in jobs.values() for root in roots})
        outcomes: dict[Variant, Outcome] = {}
        for waiting in groups.values():
            while waiting and not self.is_spent:
                try:
                    outcomes |= self._run(waiting, files)
                    break
                except NotRendered as failure:
                    self._get_past(failure, waiting, outcomes)
        return outcomes

    def _get_past(
        self,
        failure: NotRendered,
        waiting: dict[Variant, set[str]],
        outcomes: dict[Variant, Outcome],
    ) -> None:
        if not (line := _JOB.search(failure.complaint)):
            raise failure
        *passed, failed = list(waiting)[: int(line[1])]
        root = "".join(_ROOT.findall(failure.complaint)[:1])
        is_of_subchart = self._chart.package.lacks_a_subchart and not failure.is_the_charts_own
        if is_of_subchart and failure.is_for_want_of_a_name and root in waiting[failed]:
            for variant in (one for one in waiting if one.choices.keys() >= failed.choices.keys()):
                waiting[variant].discard(root)
            return
        alike = [one for one, it in outcomes.items() if _is_same_failure(it.failure, failure)]
        outcomes[failed], roots = Outcome(failure=failure), waiting.pop(failed)
        # What two Variants with one failure share is its likely cause.
        cause = {path for path in failed.choices if alike and path in alike[-1].choices}
        if any(cause <= one.choices.keys() and roots <= waiting[one] for one in passed):
            return
        for variant in [one for one in waiting if cause and cause <= one.choices.keys()]:
            if roots & waiting[variant] and not _may_mend(variant, failed, failure):
                del waiting[variant]

    @property
    def is_spent(self) -> bool:
        return self._runs >= MAX_RUNS

    def _run(
        self, jobs: Mapping[Variant, Collection[str]], files: dict[str, bytes]
    ) -> dict[Variant, Outcome]:
        self._runs += 1
        variants = list(jobs)
        lines = (self._driver(number, one, jobs[one]) for number, one in enumerate(variants))
        drivers = {"templates/variants.yaml": b"\n".join(lines)}
        arguments = ["--is-upgrade"] * variants[0].is_upgrade + [
            f"--namespace={RELEASE_NAMESPACE}",
            RELEASE_NAME,
        ]
        cluster = running.Cluster(apis=tuple(sorted({api for one in variants for api in one.apis})))
        package = replace(self._chart.package, files=files | drivers)
        printed = running.template(
            self._chart.workspace, package, [], arguments, cluster, lambda *_: False
        )
        results = ((one.body["metadata"]["name"], b64decode(one.body["result"])) for one in printed)
        return {variants[int(number)]: self._outcome(json.loads(text)) for number, text in results}

    def _outcome(self, result: dict[str, Any]) -> Outcome:
        notes = set(result["ran"])
        ran = {block for block, note in self._notes.items() if note in notes}
        if UNDEFINED in notes and not self._chart.package.lacks_a_subchart:
            return Outcome(
                ran=ran, failure=NotRendered("", is_verdict=True, complaint="no template")
            )
        if STOPPED in notes:
            return Outcome(ran=ran, failure=NotRendered("it calls `fail`", is_guard=True))
        return Outcome(
            {path: text.replace("<no value>", "") for path, text in result["texts"].items()}, ran
        )

    def _driver(self, number: int, variant: Variant, roots: Collection[str]) -> bytes:
        job = {
            "number": str(number),
            "settings": [
                {"path": path, "value": value} for path, value in _flat(variant.layer, ())
            ],
            "roots": [
                {
                    "path": root,
                    "name": (name := self._printed_name(root)),
                    "base": name[: name.rfind("templates/")] + "templates",
                    "marked": marked_name(root),
                    "above": self._program.top_of(root).above,
                }
                for root in sorted(roots)
                if root in self._program.texts
            ],
        }
        return b'{{ include "wedgewatch.variant" (list . "%s") }}' % b64encode(
            as_json(job).encode()
        )

    def _files(self, roots: set[str]) -> dict[str, bytes]:
        program, package = self._program, self._chart.package
        texts = {path: text for path, text in program.texts.items() if path not in program.roots}
        roots = roots & program.texts.keys()
        defining = {root for root in program.roots if "define" in program.texts[root]}
        mentions = "".join([*texts.values(), *(program.texts[root] for root in roots | defining)])
        for number, root in enumerate(program.roots):
            stem = root.rpartition("/")[2].partition(".")[0]
            if root in defining or f"/{stem}." in mentions:
                place = f"{root[: root.rfind('templates/')]}templates/_file-{number}.tpl"
                texts[place] = as_definition(program.file(root), self._printed_name(root))
        outers = [(root, root, program.file(root).top) for root in sorted(roots)]
        outers += [
            (name, *found) for name in sorted(self._marked) if (found := program.definition(name))
        ]
        copies = (
            marked_copy(
                program.file(path), outer, name, self._notes, {*self._marked, *program.undefined}
            )
            for name, path, outer in outers
        )
        texts["templates/_marked.tpl"] = "\n".join(
            [_harness(), *map(stand_in, sorted(program.undefined)), *copies]
        )
        kept = {path: data for path, data in package.files.items() if not _LEFT_OUT.fullmatch(path)}
        return kept | self._descriptions | {path: text.encode() for path, text in texts.items()}

    @cached_property
    def _descriptions(self) -> dict[str, bytes]:
        """With every subchart on, since a Variant may need its helpers."""
        package, found = self._chart.package, {}
        for path in filter(_DESCRIPTION.fullmatch, package.files):
            data = package.data(path)
            listed = data.get("dependencies")
            if isinstance(listed, list) and all(isinstance(one, dict) for one in listed):
                bare = [
                    {key: one[key] for key in one.keys() - {"condition", "tags", "enabled"}}
                    for one in listed
                ]
                known = {key: data[key] for key in data.keys() - {"deprecated"}}
                found[path] = as_json(known | {"dependencies": bare}).encode()
        return found

    def _printed_name(self, root: str) -> str:
        name, above = (
            self._chart.package.data(CHART_FILE).get("name"),
            self._program.top_of(root).above,
        )
        return "/charts/".join([str(name), *above]) + "/" + root[root.rfind("templates/") :]


def _harness() -> str:
    return Path(__file__).with_name("harness.tpl").read_text()


def _flat(values: Mapping[str, Any], above: ValuePath) -> Iterator[tuple[ValuePath, Any]]:
    for key, value in values.items():
        yield from (
            _flat(value, (*above, key))
            if isinstance(value, dict) and value
            else [((*above, key), value)]
        )


def _is_same_failure(one: NotRendered | None, other: NotRendered) -> bool:
    return bool(one and one.complaint[-80:] == other.complaint[-80:])


def _may_mend(variant: Variant, failed: Variant, failure: NotRendered) -> bool:
    """Whether it differs in a value that the complaint names."""
    words = set(re.findall(r"\w+", failure.complaint[-200:]))
    differing = (path for path, one in variant.choices.items() if failed.choices.get(path) != one)
    return any(path[-1] in words for path in differing)
