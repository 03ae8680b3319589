"""How many edited template lines do past reviews run, and does each finding's command show it?

    python -m scripts.chart_replays CLONE [--commits 100]

It takes the newest commits that add lines to a chart's templates. A chart that is unchecked as a
whole, as for a dependency that is not at hand, has its lines counted apart.
"""

import re
import shlex
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import click
import yaml

from bot.model.kubernetes.api_versions import DEFAULT_MINOR
from bot.tools import programs
from scripts.clones import account_of, checked_out, git, reviewed

_COMMAND = re.compile(r"To see it, run (`+) ?helm (.+?) ?\1\.")
_NOT_RUN = re.compile(r"no values were found that run lines? (.+)")


def _added_lines(clone: Path, commit: str) -> dict[str, int]:
    paths = ("*templates/*.yaml", "*templates/*.tpl", ":!*templates/tests/*")
    rows = git(clone, "diff", "--numstat", "--no-renames", f"{commit}^", commit, "--", *paths)
    cells = (row.split("\t") for row in rows.decode().splitlines())
    return {path: int(added) for added, _, path in cells if int(added)}


def _candidates(clone: Path) -> Iterator[tuple[str, dict[str, int]]]:
    commits = git(
        clone, "rev-list", "--first-parent", "--min-parents=1", "HEAD", "--", "*templates/*"
    )
    for commit in commits.decode().split():
        if added := _added_lines(clone, commit):
            yield commit, added


def _coverage(added: dict[str, int], unchecked: Any) -> Counter[str]:
    counts = Counter[str]()
    for path, lines in added.items():
        gaps = [
            one
            for one in unchecked
            if one["path"] in (".", path) or path.startswith(f"{one['path']}/")
        ]
        if any(one["path"] != path and "options" not in one["reason"] for one in gaps):
            counts["lines apart"] += lines
            continue
        if any("options are not tried" in one["reason"] for one in gaps):
            counts.update({"lines": lines, "lines not run": lines})
            continue
        spans = (match[1] for one in gaps if (match := _NOT_RUN.search(one["reason"])))
        ends = (re.findall(r"\d+", span) for text in spans for span in text.split(","))
        counts["lines"] += lines
        counts["lines not run"] += sum(int(end[-1]) - int(end[0]) + 1 for end in ends)
    return counts


def _add_sibling_charts(chart: Path) -> None:
    """In place of `helm dependency build`, which needs the network."""
    described = yaml.safe_load((chart / "Chart.yaml").read_bytes())
    for name in (one["name"] for one in described.get("dependencies", ())):
        if (chart.parent / name).is_dir():
            shutil.copytree(chart.parent / name, chart / "charts" / name, dirs_exist_ok=True)


def _reproduces(clone: Path, commit: str, finding: Any, arguments: str) -> bool:
    """A failure must fail. Any other finding's object must be in what helm prints."""
    with checked_out(clone, commit) as folder:
        _add_sibling_charts(folder / shlex.split(arguments)[1])
        version = f"--kube-version=1.{DEFAULT_MINOR}.0"
        command = [str(programs.find("helm")), *shlex.split(arguments), version]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if finding["rule"] == "render-failed":
        return run.returncode != 0
    words = re.split(r"[ /]", finding["resource"] or "")
    return run.returncode == 0 and all(word in run.stdout for word in words)


def _replay(clone: Path, commit: str, added: dict[str, int]) -> tuple[Counter[str], float]:
    started = time.monotonic()
    report = reviewed(clone, commit)
    seconds = time.monotonic() - started
    counts = _coverage(added, report["unchecked"])
    said = list(account_of(report))
    for one in report["findings"]:
        if command := _COMMAND.search(one["message"]):
            is_shown = _reproduces(clone, commit, one, command[2])
            counts["commands that show their finding" if is_shown else "commands that do not"] += 1
            said += [] if is_shown else [f"not shown by helm {command[2]}"]
    counts["blocked"] += report["conclusion"] == "failure"
    click.echo("\n  ".join([f"{commit[:12]} {seconds:.1f} s", *said]))
    return counts, seconds


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--commits", default=100, show_default=True, help="How many to review.")
def main(clone: Path, commits: int) -> None:
    with ThreadPoolExecutor(2) as pool:
        chosen = islice(_candidates(clone), commits)
        results = list(pool.map(lambda one: _replay(clone, *one), chosen))
    totals = sum((counts for counts, _ in results), Counter[str]())
    click.echo(f"{len(results)} changes, median {median(time for _, time in results):.1f} s")
    click.echo(", ".join(f"{name}: {count}" for name, count in sorted(totals.items())))


if __name__ == "__main__":
    main()
