"""Finds the installed rule packs."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from types import ModuleType

from bot.model import Rule
from bot.review.own_rules import OWN_RULES

ENTRY_POINT_GROUP = "wedgewatch.rules"
_BUILT_IN_PACK = "wedgewatch_rules"


class PackError(Exception):
    """A rule pack cannot be used. Reviewing without it would pass what it should stop."""


@cache
def load_rules() -> dict[str, Rule]:
    """Every rule by its id, in alphabetical order."""
    rules = {rule.id: rule for rule in OWN_RULES}
    packs = entry_points(group=ENTRY_POINT_GROUP)
    if not any(pack.module == _BUILT_IN_PACK for pack in packs):
        raise PackError("the built-in rules are not installed: install wedgewatch again with pip")
    for pack in packs:
        try:
            found = list(_rules_in(pack.load()))
        except Exception as error:
            raise PackError(f"the rule pack {pack.name!r} does not load: {error!r}") from error
        if not found:
            raise PackError(
                f"the rule pack {pack.name!r} holds no rule. "
                f"Another package called {pack.module!r} may hide it"
            )
        for rule in found:
            if rules.setdefault(rule.id, rule) is not rule:
                raise PackError(f"the rule pack {pack.name!r} reuses the rule id {rule.id!r}")
    return dict(sorted(rules.items()))


def _rules_in(module: ModuleType) -> Iterator[Rule]:
    yield from (value for value in vars(module).values() if isinstance(value, Rule))
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module.__name__}."):
        yield from _rules_in(import_module(child.name))
