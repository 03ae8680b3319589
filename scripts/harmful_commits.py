"""Reviews commits that later had to be fixed, and prints each fault beside what the review says.

    python -m scripts.harmful_commits LIST CLONES [--only REGEX]

CLONES holds a clone of each repository, as OWNER+NAME. A reader judges whether a finding names the
fault.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import yaml

from scripts.clones import account_of, reviewed


def _account(entry: Any, clones: Path) -> str:
    report = reviewed(clones / entry["repo"].replace("/", "+"), str(entry["commit"]))
    heading = f"{entry['repo']} {entry['commit']}: {entry['fault']}"
    return "\n  ".join([heading, *account_of(report, entry["path"])])


@click.command(help=__doc__)
@click.argument("commits", metavar="LIST", type=click.Path(exists=True, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Matches a repository, a commit or a path.")
def main(commits: Path, clones: Path, only: str) -> None:
    entries = [
        one
        for one in yaml.safe_load(commits.read_bytes())
        if re.search(only, f"{one['repo']} {one['commit']} {one['path']}")
    ]
    with ThreadPoolExecutor(2) as pool:
        for account in pool.map(lambda entry: _account(entry, clones), entries):
            click.echo(account)


if __name__ == "__main__":
    main()
