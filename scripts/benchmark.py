"""Times the command line against importing its two main libraries, on generated repositories."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.reviews import Change
from tests.support.samples import BARE_MEMBER, DEPLOYMENT, FIXED_POOL, MEMBER, POOL
from tests.support.server import WEDGEWATCH

RUNS = 15
BASELINE = "import yaml, deepdiff"

_Files = dict[str, str]


def _deployments(label: str) -> _Files:
    text = DEPLOYMENT.replace("web", label)
    return {f"app-{it}/api.yaml": text.replace(": api", f": api-{it}") for it in range(400)}


def _pull_requests() -> dict[str, tuple[_Files, _Files]]:
    return {
        "one IAM manifest": ({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER}),
        "one manifest, with a field diff": ({"a.yaml": POOL}, {"a.yaml": FIXED_POOL}),
        "400 refused updates": (_deployments("old"), _deployments("new")),
    }


def _seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.stderr:
        raise SystemExit(run.stderr)
    return time.perf_counter() - start


def main(scratch: Path) -> None:
    commands = {BASELINE: ([sys.executable, "-c", BASELINE], scratch)}
    for name, (base, head) in _pull_requests().items():
        Change(scratch / name, base, head)
        commands[name] = [WEDGEWATCH, "review", "--base=main", "--head=change"], scratch / name
    # Taking turns spreads the machine's noise evenly.
    rounds = [{name: _seconds(*it) for name, it in commands.items()} for _ in range(RUNS)]
    medians = {name: statistics.median(it[name] for it in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:<40}{median * 1000:6.0f} ms{median / medians[BASELINE]:6.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
