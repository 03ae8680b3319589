"""Reviews the newest commits that edit a repository's Pulumi code, and prints all that is said.

python -m scripts.pulumi_replays CLONE FOLDER [--commits 100]
"""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import click

from scripts.clones import account_of, git, reviewed

_CODE = ("*.py", "*.ts", "*.go", "*.cs", "*.java", "*Pulumi.*.yaml")


def _replay(clone: Path, commit: str) -> tuple[Counter[str], float]:
    started = time.monotonic()
    report = reviewed(clone, commit)
    seconds = time.monotonic() - started
    click.echo("\n  ".join([f"{commit[:12]} {seconds:.1f} s", *account_of(report)]))
    is_warned = any(one["severity"] == "warning" for one in report["findings"])
    facts = {
        "blocked": report["conclusion"] == "failure",
        "with a warning": is_warned,
        "fully checked": not report["unchecked"],
    }
    return Counter(name for name in facts if facts[name]), seconds


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder")
@click.option("--commits", default=100, show_default=True, help="How many to review.")
def main(clone: Path, folder: str, commits: int) -> None:
    walk = ("--first-parent", "--min-parents=1", f"--max-count={commits}", "HEAD")
    chosen = git(clone, "rev-list", *walk, "--", *(f"{folder}/{one}" for one in _CODE))
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda commit: _replay(clone, commit), chosen.decode().split()))
    totals = sum((counts for counts, _ in results), Counter[str]())
    times = [seconds for _, seconds in results]
    click.echo(f"{len(results)} changes, median {median(times):.1f} s, at most {max(times):.0f} s")
    click.echo(", ".join(f"{name}: {count}" for name, count in sorted(totals.items())))


if __name__ == "__main__":
    main()
