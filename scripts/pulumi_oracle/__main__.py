"""Compares the resources that wedgewatch reads with those that Pulumi's mock runtime registers.

    python -m scripts.pulumi_oracle CHECKOUT RECORDS --python PYTHON --node-modules FOLDER

It runs each TypeScript, JavaScript and Python project in CHECKOUT, in a network namespace of its
own. PYTHON and FOLDER must have the providers' SDKs, and FOLDER ts-node too. What each run gave is
kept in the folder RECORDS, and is not run again. No review ever runs a program.
"""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from scripts.pulumi_oracle.comparing import compare
from scripts.pulumi_oracle.recording import Runtimes, record

_THERE = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("checkout", type=_THERE)
@click.argument("records", type=click.Path(file_okay=False, path_type=Path))
@click.option("--python", type=_THERE, required=True)
@click.option("--node-modules", type=_THERE, required=True)
def main(checkout: Path, records: Path, python: Path, node_modules: Path) -> None:
    runtimes = Runtimes(python.absolute(), node_modules.absolute())

    def recorded(project: Path) -> Any:
        kept = records / f"{'+'.join(project.relative_to(checkout).parts)}.json"
        if not kept.exists():
            kept.write_text(json.dumps(record(project, runtimes)))
        return json.loads(kept.read_bytes())

    records.mkdir(exist_ok=True)
    projects = sorted(path.parent for path in checkout.rglob("Pulumi.yaml"))
    with ThreadPoolExecutor(2) as pool:
        runs = dict(zip(projects, pool.map(recorded, projects), strict=True))
    totals = Counter[str]()
    for project, run in runs.items():
        if run:
            totals["projects that fail" if "failure" in run else "projects that run"] += 1
        for outcome, detail in compare(project, run) if run and "resources" in run else ():
            totals[outcome] += 1
            if detail:
                click.echo(f"{project.relative_to(checkout)}: {outcome}: {detail}")
    click.echo(", ".join(f"{outcome}: {count}" for outcome, count in sorted(totals.items())))


if __name__ == "__main__":
    main()
