"""Asks wedgewatch, with all trials in one pull request."""

import json
import tempfile
from pathlib import Path

from bot.model import Effect
from bot.model.settings import SETTINGS_PATH
from scripts.conformance.discovery import Json
from scripts.conformance.trials import Mode, Trial, numbered
from tests.support.reviews import Change


def predict(trials: list[Trial], prerequisites: list[Json], release: str) -> None:
    targets = [
        {
            "path": mode,
            "applier": "kubectl",
            "server-side": mode is Mode.SERVER_SIDE,
            "replace": mode is Mode.REPLACE,
        }
        for mode in Mode
    ]
    base = {SETTINGS_PATH: {"kubernetes-version": release, "targets": targets}}
    base |= {f"cluster-wide/{number}.json": it for number, it in enumerate(prerequisites)}
    by_path = {f"{trial.mode}/{number}.json": trial for number, trial in enumerate(trials)}
    head = {}
    for number, (path, trial) in enumerate(by_path.items()):
        head[path] = numbered(trial.head, number)
        base |= {path: numbered(trial.base, number)} if trial.base else {}
    with tempfile.TemporaryDirectory() as folder:
        sides = ({path: json.dumps(it) for path, it in side.items()} for side in (base, head))
        report = Change(Path(folder), *sides).review()
    for unchecked in report.unchecked:
        if unchecked.path in by_path:
            by_path[unchecked.path].finding = "unchecked", unchecked.reason
    for finding in reversed(report.findings):
        # The real server runs without Config Connector's webhooks.
        is_of_server = not finding.rule.startswith("kcc-")
        if is_of_server and (finding.effect is Effect.REJECTED or finding.severity == "error"):
            for path in by_path.keys() & {finding.path, *(path for path, _ in finding.reach)}:
                by_path[path].finding = finding.severity, finding.message
