"""The steps of the rollout note."""

from collections.abc import Iterable

from bot.files.paths import path_matcher
from bot.model import Settings, Step, When


def team_steps(settings: Settings, changed: list[str]) -> list[Step]:
    return [
        Step(step.when, step.text, step.command)
        for step in settings.rollout_steps
        if any(map(path_matcher(step.paths), changed))
    ]


def in_order(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Each step once, by when it is due, and otherwise as given."""
    return tuple(sorted(dict.fromkeys(steps), key=lambda step: list(When).index(step.when)))
