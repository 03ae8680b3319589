"""The steps of the rollout note."""

from collections.abc import Iterable

from bot.files.paths import path_matcher
from bot.model import Change, Resource, Settings, Step, When, same_value

_ROLLING = ("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps")


def team_steps(settings: Settings, changed: list[str]) -> list[Step]:
    return [
        Step(step.when, step.text, step.command)
        for step in settings.rollout_steps
        if any(map(path_matcher(step.paths), changed))
    ]


def in_order(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Each step once, by when it is due, and otherwise as given."""
    return tuple(sorted(dict.fromkeys(steps), key=lambda step: list(When).index(step.when)))


def restarts(changes: Iterable[Change[Resource]]) -> tuple[str, ...]:
    """The workloads whose pods are replaced, because their template changes."""
    labels = {
        after.label
        for before, after in ((it.before, it.after) for it in changes if it.is_edit)
        if before and after and after.type in _ROLLING and _rolls(after)
        if not same_value(before.at("spec.template").raw, after.at("spec.template").raw)
    }
    return tuple(sorted(labels))


def _rolls(workload: Resource) -> bool:
    spec = workload.at("spec")
    is_held = spec.at("updateStrategy.type").text == "OnDelete" or spec["paused"].value is True
    return not is_held and spec["replicas"].value != 0
