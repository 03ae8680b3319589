"""A team's own pitfalls, from its settings. Settings that state none load nothing of this."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

from bot.model import Rule, Settings
from bot.model.paths import Address


@contextmanager
def team_rules(settings: Settings) -> Iterator[dict[str, Rule]]:
    """By id. They can be run until the block ends."""
    if not settings.team_rules:
        yield {}
        return
    from bot.team_rules.cel_process import CelProcess
    from bot.team_rules.rules import rule_of

    with closing(CelProcess()) as cel_process:
        yield {stated.id: rule_of(stated, cel_process) for stated in settings.team_rules}


def team_mistakes(settings: Settings, rule_ids: Collection[str]) -> list[tuple[Address, str]]:
    """What is wrong beyond the settings' types."""
    if not (settings.team_rules or settings.perpetual_diffs):
        return []
    from bot.team_rules.mistakes import mistakes_in

    return list(mistakes_in(settings, rule_ids))
