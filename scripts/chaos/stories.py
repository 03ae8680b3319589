"""What happens to each pull request, drawn from a seed, and what must come of it."""

import random
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tests.support.samples import BARE_MEMBER, FIXED_POOL, MEMBER, POOL

ERROR_PATH, WARNING_PATH = "iam/member.yaml", "gke/pool.yaml"
BASE = {ERROR_PATH: MEMBER, WARNING_PATH: POOL}
DELIVERIES_A_PULL = 5

_EVENTS_A_PULL = 4


@dataclass(frozen=True)
class Push:
    has_error: bool
    has_warning: bool

    def files(self, note: str) -> dict[str, str]:
        return {
            ERROR_PATH: BARE_MEMBER if self.has_error else MEMBER,
            WARNING_PATH: FIXED_POOL if self.has_warning else POOL,
            "NOTES.md": note,
        }


class Say(Enum):
    RECHECK = "/recheck"
    HELP = "/wedgewatch help"
    OVERRIDE = "/wedgewatch override It is recreated by hand."


@dataclass
class Event:
    action: Push | Say
    pause_s: float
    """Before it happens."""
    delays_s: list[float]
    """Until each of its deliveries is sent."""


@dataclass
class Story:
    events: list[Event] = field(default_factory=list)
    pull: Any = None

    @property
    def head(self) -> Push:
        return [it.action for it in self.events if isinstance(it.action, Push)][-1]

    def count(self, command: Say) -> int:
        return sum(it.action is command for it in self.events)

    @property
    def conclusion(self) -> str:
        return "failure" if self.head.has_error and not self.count(Say.OVERRIDE) else "success"

    @property
    def commented_paths(self) -> list[str]:
        return [WARNING_PATH] * self.head.has_warning + [ERROR_PATH] * self.head.has_error


def draw_stories(dice: random.Random, pulls: int, span_s: float) -> list[Story]:
    """The pull requests open within `span_s`. Delays outlast pauses, which reorders deliveries."""

    def push() -> Push:
        return Push(dice.random() < 0.5, dice.random() < 0.3)

    def delay_s() -> float:
        return dice.uniform(0, span_s / 15 if dice.random() < 0.2 else 0.5)

    stories = [Story([Event(push(), dice.uniform(0, span_s), [delay_s()])]) for _ in range(pulls)]
    for story in dice.choices(stories, k=pulls * (_EVENTS_A_PULL - 1)):
        may_override = story.head.has_error and not story.count(Say.OVERRIDE)
        actions: list[Push | Say] = [push(), Say.RECHECK, Say.HELP, Say.OVERRIDE]
        (action,) = dice.choices(actions, [70, 15, 5, 15 * may_override])
        pause_s = dice.uniform(0, 0.2 if dice.random() < 0.4 else span_s / 10)
        story.events.append(Event(action, pause_s, [delay_s()]))
    events = [event for story in stories for event in story.events]
    for event in dice.choices(events, k=pulls * (DELIVERIES_A_PULL - _EVENTS_A_PULL)):
        event.delays_s.append(delay_s())
    return stories
