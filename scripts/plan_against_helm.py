"""Does the Plan name exactly the objects that differ between two bare `helm template` runs?

    python -m scripts.plan_against_helm CLONE [--commits 30]

It takes the newest commits that change a chart's templates or values, and that helm can render
offline on both sides. All are chosen before the first review, and none of the product's code takes
part in rendering or comparing them.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import yaml

from bot.model.kubernetes.api_versions import DEFAULT_MINOR
from bot.tools import programs
from scripts.clones import checked_out, git, reviewed

_CHART_INPUT = re.compile(r"(.+?)/(templates/.+|values\.yaml)")
_RELEASE, _NAMESPACE = "release-name", "release-namespace"

Objects = dict[str, Any]
"""By kind and name, as in `Service release-name-web`."""


class Expected(NamedTuple):
    chart: str
    actions: dict[str, str]
    left_to_chance: set[str]


def _label(body: Any) -> str:
    namespace = body["metadata"].get("namespace") or _NAMESPACE
    prefix = "" if namespace == _NAMESPACE else f"{namespace}/"
    return f"{body['kind']} {prefix}{body['metadata']['name']}"


def _template(chart: Path) -> Objects:
    command = [
        *(str(programs.find("helm")), "template", _RELEASE, str(chart), "--namespace", _NAMESPACE),
        *("--include-crds", "--is-upgrade", "--skip-tests", f"--kube-version=1.{DEFAULT_MINOR}.0"),
    ]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    # Every scalar stays text, so that no dialect of YAML has a say.
    documents = filter(None, yaml.load_all(output, yaml.CBaseLoader))
    bodies = (body for document in documents for body in document.get("items", [document]))
    return {_label(body): body for body in bodies}


def _render(clone: Path, commit: str, chart: str) -> tuple[Objects, set[str]]:
    """The objects, and those of them that a second render gives otherwise."""
    with checked_out(clone, commit, chart) as folder:
        first, second = _template(folder / chart), _template(folder / chart)
    return first, set(_actions(first, second))


def _actions(before: Objects, after: Objects) -> dict[str, str]:
    return {
        label: "create" if label not in before else "update" if label in after else "delete"
        for label in before | after
        if before.get(label) != after.get(label)
    }


def _expected(clone: Path, commit: str) -> Iterator[Expected]:
    paths = git(clone, "diff", "--name-only", f"{commit}^", commit).decode().splitlines()
    for chart in sorted({match[1] for match in map(_CHART_INPUT.fullmatch, paths) if match}):
        try:
            before, random_before = _render(clone, f"{commit}^", chart)
            after, random_after = _render(clone, commit, chart)
        except subprocess.CalledProcessError:
            continue
        yield Expected(chart, _actions(before, after), random_before | random_after)


def _candidates(clone: Path) -> Iterator[tuple[str, list[Expected]]]:
    for commit in git(clone, "rev-list", "--first-parent", "--min-parents=1", "HEAD").split():
        if charts := list(_expected(clone, commit.decode())):
            yield commit.decode(), charts


def disagreements(expected: Expected, plan: Any) -> list[str]:
    """A render cannot tell a replacement from an update."""
    planned = {
        entry["resource"]: "update" if entry["action"] == "replace" else entry["action"]
        for entry in plan
        if expected.chart in entry["targets"]
    }
    return [
        f"{label}: helm says {expected.actions.get(label)}, the Plan {planned.get(label)}"
        for label in sorted((planned | expected.actions).keys() - expected.left_to_chance)
        if planned.get(label) != expected.actions.get(label)
    ]


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--commits", default=30, show_default=True, help="How many to compare.")
def main(clone: Path, commits: int) -> None:
    chosen = dict(islice(_candidates(clone), commits))
    agreeing = objects = left_out = 0
    for commit, charts in chosen.items():
        plan, faults = reviewed(clone, commit)["plan"], list[str]()
        for expected in charts:
            count = len(expected.actions.keys() - expected.left_to_chance)
            objects, left_out = objects + count, left_out + len(expected.left_to_chance)
            found = disagreements(expected, plan)
            click.echo("\n  ".join([f"{commit[:8]} {expected.chart}: {count} differ", *found]))
            faults += found
        agreeing += not faults
    click.echo(
        f"{agreeing} of {len(chosen)} commits agree. "
        f"Objects that differ: {objects}. Left out as random: {left_out}."
    )
    sys.exit(agreeing < commits)


if __name__ == "__main__":
    main()
