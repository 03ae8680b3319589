"""Counts and prints how the two verdicts compare."""

from collections import Counter
from dataclasses import dataclass, field

from scripts.conformance.trials import Trial

LEAST_PREDICTED = 0.99


@dataclass
class Scoreboard:
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, name: str, trials: list[Trial], set_aside: int = 0) -> None:
        counts = Counter(map(_outcome, trials))
        refused = sum(bool(it.refusal) for it in trials)
        print(f"{name:<64}{len(trials):>6} writes{refused:>6} refused", flush=True)
        for trial in trials:
            if _outcome(trial) in ("missed", "blocked", "warned"):
                said = trial.refusal or (trial.finding or ("", ""))[1]
                print(f"  {_outcome(trial).upper()} {trial.mode}, {trial.edit}: {said[:300]}")
        self.counts += counts + Counter({"set aside": set_aside})

    def passes(self) -> bool:
        count = self.counts
        predicted, accepted = count["error"] + count["warning"], count["silent"] + count["warned"]
        refused, accepted = predicted + count["missed"], accepted + count["blocked"]
        share = predicted / max(refused, 1)
        print(
            f"\nRefused by the server: {refused}. Predicted: {predicted} ({share:.2%}), "
            f"{count['error']} of them as errors.\n"
            f"Accepted by the server: {accepted}. Blocked: {count['blocked']}. "
            f"Warned of: {count['warned']}.\nSet aside: {count['set aside']}."
        )
        return share >= LEAST_PREDICTED and not count["blocked"]


def _outcome(trial: Trial) -> str:
    severity = trial.finding[0] if trial.finding else ""
    if trial.refusal:
        return str(severity) if severity in ("error", "warning") else "missed"
    return {"error": "blocked", "warning": "warned"}.get(severity, "silent")
