"""Mistakes in a team's rules and rows that their types do not show."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from bot.model import Settings, code, format_path
from bot.model.kubernetes.cel.language import CelError, DoesNotCompile, NotInstalled
from bot.model.kubernetes.cel.patterns import LinearPattern
from bot.model.paths import Address
from bot.model.team_settings import InputFix, PerpetualDiff, TeamRule, ValueTests
from bot.team_rules.expressions import Expression

_Mistakes = Iterator[tuple[Address, str]]

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def mistakes_in(settings: Settings, rule_ids: Collection[str]) -> _Mistakes:
    taken = set(rule_ids)
    for index, rule in enumerate(settings.team_rules):
        if rule.id in taken:
            yield ("team-rules", index, "id"), f"Another rule has the id {code(rule.id)}."
        taken.add(rule.id)
        # Without the cel_process, each object that the rule matches is listed as unchecked.
        with suppress(NotInstalled):
            for address, fault in _rule_faults(rule):
                name = f"{code(format_path(address))} of {code(rule.id)}"
                yield ("team-rules", index, *address), f"{name} {fault}."
    for index, row in enumerate(settings.perpetual_diffs):
        with suppress(NotInstalled):
            for within, fault in _row_faults(row):
                address = ("perpetual-diffs", index, *within)
                yield address, f"{code(format_path(address))} {fault}."


def _rule_faults(rule: TeamRule) -> _Mistakes:
    if not rule.operations:
        yield ("operations",), "is empty, so the rule would never run"
    if fault := next(_variable_faults(rule), None):
        # Each expression that uses the variable would only repeat it.
        yield fault
        return
    for index, condition in enumerate(rule.match_conditions):
        expression = Expression(condition.expression, rule.variables)
        yield from _faults(("matchConditions", index, "expression"), expression, "BOOL")
    for index, validation in enumerate(rule.validations):
        expression = Expression(validation.expression, rule.variables)
        yield from _faults(("validations", index, "expression"), expression, "BOOL")
        if validation.message_expression:
            expression = Expression(validation.message_expression, rule.variables)
            yield from _faults(("validations", index, "messageExpression"), expression, "STRING")


def _variable_faults(rule: TeamRule) -> _Mistakes:
    for index, variable in enumerate(rule.variables):
        earlier = rule.variables[:index]
        if not _IDENTIFIER.fullmatch(variable.name):
            yield ("variables", index, "name"), "is not a CEL identifier"
        if any(other.name == variable.name for other in earlier):
            yield ("variables", index, "name"), "repeats an earlier name"
        expression = Expression(variable.expression, earlier)
        yield from _faults(("variables", index, "expression"), expression, None)


def _faults(address: Address, expression: Expression, wanted: str | None) -> _Mistakes:
    try:
        found = expression.result_type()
    except DoesNotCompile as error:
        yield address, f"does not compile: {code(error)}"
    else:
        if wanted and found not in (wanted, "DYN"):
            yield address, f"gives {code(found.lower())}, and must give {code(wanted.lower())}"


def _row_faults(row: PerpetualDiff) -> _Mistakes:
    if isinstance(row.fix, InputFix) and bool(row.fix.rename) == bool(row.fix.append):
        yield ("fix",), "needs either `rename` or `append`"
    if sum(given is not None for given in (row.named_by, row.mentioned, row.alone_with)) > 1:
        yield (), "may have only one of `named-by`, `mentioned` and `alone-with`"
    sections = {
        ("when",): row.when,
        ("named-by", "when"): row.named_by.when if row.named_by else {},
    }
    for section, conditions in sections.items():
        for path, tests in conditions.items():
            if isinstance(tests, ValueTests):
                yield from _test_faults((*section, path), tests)


def _test_faults(address: Address, tests: ValueTests) -> _Mistakes:
    if tests == ValueTests():
        yield address, "holds no test"
    try:
        if tests.matches:
            LinearPattern(tests.matches).check()
    except NotInstalled:
        raise
    except CelError as error:
        yield (*address, "matches"), f"is not an RE2 pattern: {code(error)}"
