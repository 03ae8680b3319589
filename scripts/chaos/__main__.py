import asyncio
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import click

from scripts.chaos.load import load
from scripts.chaos.storm import storm
from tests.support.postgresql import running_postgresql

_REPLICAS = {"sqlite": 1, "postgresql": 3}
_PARTS = ("storm", "load")


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--pulls", type=click.IntRange(1, 1000), default=200, show_default=True)
@click.option("--lease", type=click.IntRange(1), default=30, show_default=True, help="In seconds.")
@click.option("--part", "parts", type=click.Choice(_PARTS), multiple=True, default=_PARTS)
@click.option(
    "--database", "databases", type=click.Choice(_REPLICAS), multiple=True, default=list(_REPLICAS)
)
def main(seed: int, pulls: int, lease: int, parts: list[str], databases: list[str]) -> None:
    """Run the real server under faults and kills (storm), and under a steady load."""
    failed = False
    for part, database in product(parts, databases):
        replicas = _REPLICAS[database]
        folder = Path(tempfile.mkdtemp(prefix="chaos-"))
        with _database(database) as variables:
            variables["WEDGEWATCH_LEASE_S"] = str(lease)
            if part == "storm":
                variables["WEDGEWATCH_CATCH_UP_INTERVAL_S"] = str(lease / 3)
                figures, complaints = asyncio.run(storm(folder, seed, pulls, replicas, variables))
            else:
                figures, complaints = asyncio.run(load(folder, pulls, replicas, variables))
        click.secho(f"{part} on {database}, replicas: {replicas}, seed: {seed}", bold=True)
        for name, value in figures.items():
            click.echo(f"  {name:<42}{round(value, 1):>8,}")
        if complaints:
            failed = True
            click.secho("\n".join([*complaints, f"The logs are in {folder}"]), fg="red")
        else:
            click.secho("  All is as it must be.", fg="green")
            shutil.rmtree(folder, ignore_errors=True)
    raise SystemExit(failed)


@contextmanager
def _database(name: str) -> Iterator[dict[str, str]]:
    if name == "sqlite":
        yield {}
        return
    with running_postgresql() as server:
        yield {"WEDGEWATCH_DATABASE_URL": server.new_database()}


if __name__ == "__main__":
    main()
