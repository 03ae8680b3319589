"""Makes a Rule of a team rule. It judges each Change as an admission policy judges a request."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from bot.model import (
    Change,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Unchecked,
    code,
    format_path,
    same_value,
)
from bot.model.kubernetes.cel.language import CelError, NotInstalled
from bot.model.selectors import names_type, steps_of
from bot.model.team_settings import TeamRule, Validation
from bot.model.wording import printable
from bot.team_rules.admission import Admission, Sight
from bot.team_rules.cel_process import CelProcess, RanAway
from bot.team_rules.expressions import OBJECT, OLD_OBJECT, Expression
from bot.team_rules.pointing import fields_at, first_edit, likeliest

_ON_NULL = re.compile("null_type|SELECT to non-message")


class _Verdict(Enum):
    HOLDS = auto()
    BROKEN = auto()
    UNKNOWN = auto()


def rule_of(stated: TeamRule, cel_process: CelProcess) -> Rule:
    rule = Rule(stated.id, _page(stated), stated.severity, stated.effect)
    conditions = [
        Expression(condition.expression, stated.variables) for condition in stated.match_conditions
    ]
    tests = [
        _Test(
            stated.id,
            validation,
            conditions,
            Expression(validation.expression, stated.variables),
            Expression(validation.message_expression, stated.variables)
            if validation.message_expression
            else None,
            cel_process,
        )
        for validation in stated.validations
    ]

    @rule.on_change(KubernetesObject)
    def judge(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
        obj = change.resource
        if not any(names_type(kind, obj.type) for kind in stated.kinds):
            return
        if (now := _admission(change)) and now.operation in stated.operations:
            try:
                yield from filter(None, (test.judge(now, change, review) for test in tests))
            except NotInstalled as error:
                yield Unchecked(obj.source.path, f"{code(stated.id)} cannot run: {error}", False)

    return rule


def _page(stated: TeamRule) -> str:
    """A page is shown as Markdown, so the team's words go in code spans."""
    items = "".join(f"\n- {code(_wording(validation))}" for validation in stated.validations)
    return f"A rule of this repository, under `team-rules` in its settings, is broken.\n{items}"


def _wording(validation: Validation) -> str:
    return " ".join((validation.message or validation.expression).split())


def _admission(change: Change[KubernetesObject]) -> Admission | None:
    """The request that the applier sends, if any."""
    before, after = change.before, change.after
    if after is None:
        return Admission("DELETE", None, before) if change.resource.is_pruned else None
    if after.is_never_applied:
        return None
    if before is None or after.is_always_recreated or after.at("metadata.name").is_absent:
        return Admission("CREATE", after, None)
    return Admission("UPDATE", after, before)


def _in_base(now: Admission, change: Change[KubernetesObject], review: Review) -> list[Admission]:
    """The same request as base would send it."""
    earlier = review.predecessors(change) if now.new else []
    olds = (old for old in earlier if isinstance(old, KubernetesObject))
    return [Admission(now.operation, old, now.old and old) for old in olds]


@dataclass(frozen=True)
class _Test:
    """One validation, behind its rule's match conditions."""

    rule: str
    validation: Validation
    conditions: list[Expression]
    expression: Expression
    message: Expression | None
    cel_process: CelProcess

    def judge(
        self, now: Admission, change: Change[KubernetesObject], review: Review
    ) -> Outcome | None:
        try:
            verdict: _Verdict | CelError = self._verdict(now)
        except NotInstalled:
            raise
        except CelError as error:
            verdict = error
        if verdict is _Verdict.HOLDS:
            return None
        earlier = _in_base(now, change, review)
        is_touched = not any(
            _are_alike(self._sights(admission), self._sights(now)) for admission in earlier
        )
        if isinstance(verdict, CelError):
            return self._failure(now, verdict, is_touched)
        if not is_touched:
            return None
        if verdict is _Verdict.UNKNOWN:
            unknown = next(sight for sight in self._sights(now) if not sight.is_known)
            name = code(format_path((unknown.root, *unknown.path)))
            return self._unchecked(now, f"{name} is not known", is_new=False)
        # A rule on the update itself is broken anew by each edit of what it reads.
        is_transition = now.old and _reads_old_object(self.expression)
        if not is_transition and any(map(self._is_broken, earlier)):
            return None
        return self._problem(now, earlier)

    def _verdict(self, request: Admission) -> _Verdict:
        """As in a policy, a false condition wins over one that fails."""
        failure, is_open = None, False
        for condition in self.conditions:
            try:
                if (is_met := self._truth(condition, request)) is False:
                    return _Verdict.HOLDS
                is_open |= is_met is None
            except CelError as error:
                failure = error
        if failure:
            raise failure
        holds = self._truth(self.expression, request)
        if holds:
            return _Verdict.HOLDS
        return _Verdict.UNKNOWN if is_open or holds is None else _Verdict.BROKEN

    def _is_broken(self, request: Admission) -> bool:
        try:
            return self._verdict(request) is _Verdict.BROKEN
        except CelError:
            return False

    def _truth(self, expression: Expression, request: Admission) -> bool | None:
        if not all(sight.is_known for sight in request.sights(expression)):
            return None
        result = self.cel_process.evaluate(expression.source, request.values(expression))
        if not isinstance(result, bool):
            raise CelError("it gives neither true nor false")
        return result

    def _sights(self, request: Admission) -> list[Sight]:
        return [
            sight
            for tested in (self.expression, *self.conditions)
            for sight in request.sights(tested)
        ]

    def _failure(self, now: Admission, error: CelError, is_touched: bool) -> Unchecked | None:
        if isinstance(error, RanAway):
            return self._unchecked(now, str(error), is_touched)
        sights = self._sights(now)
        # A rule that looks into the old object has nothing to say of a new one.
        if (
            now.old is None
            and any(sight.root == OLD_OBJECT for sight in sights)
            and _ON_NULL.search(str(error))
            and not any(sight.root == OBJECT and sight.is_dead_end for sight in sights)
        ):
            return None
        is_shown = not any(sight.is_secret for sight in sights) and self._is_harmless(error, now)
        return self._unchecked(now, f"it fails{f' with {code(error)}' * is_shown}", is_touched)

    def _is_harmless(self, error: CelError, now: Admission) -> bool:
        """An error may quote a value. It quotes no secret if it reads the same without them."""
        expressions = [*self.conditions, self.expression]
        if all(now.shown_values(each) == now.values(each) for each in expressions):
            return True
        for expression in expressions:
            try:
                self.cel_process.evaluate(expression.source, now.shown_values(expression))
            except CelError as again:
                if str(again) == str(error):
                    return True
        return False

    def _unchecked(self, now: Admission, why: str, is_new: bool) -> Unchecked:
        reason = f"{code(self.rule)} did not judge {code(now.subject.label)}: {why}"
        return Unchecked(now.subject.source.path, reason, is_new)

    def _problem(self, now: Admission, earlier: list[Admission]) -> Problem:
        obj = now.subject
        own = [
            sight
            for sight in self._sights(now)
            if sight.root == (OBJECT if now.new else OLD_OBJECT)
        ]
        before = earlier[0].subject if earlier else None
        if path := self.validation.field_path:
            fields = fields_at(obj.root, steps_of(path))
        else:
            had = self._sights(earlier[0]) if earlier else []
            fields = [obj.at(sight.path) for sight in own if now.new and sight not in had]
        at = likeliest(fields, before) or obj.root
        offence = [(format_path(sight.path), sight.seen) for sight in own if not sight.is_secret]
        return Problem(
            at,
            f"{code(obj.label)}: {self._message(now)}",
            (self.validation.expression, json.dumps(offence, sort_keys=True, default=repr)),
            written_at=first_edit(at, before),
        )

    def _message(self, now: Admission) -> str:
        """The result of `messageExpression` holds the pull request's text, so it is quoted."""
        sights = now.sights(self.message) if self.message else []
        if self.message and all(sight.is_known and not sight.is_secret for sight in sights):
            try:
                text = self.cel_process.evaluate(
                    self.message.source, now.shown_values(self.message)
                )
            except CelError:
                text = None
            if isinstance(text, str) and text.strip():
                return f"{code(text.strip())}."
        wording = _wording(self.validation)
        if not self.validation.message:
            return f"{code(wording)} does not hold."
        return printable(wording) + ("" if wording.endswith((".", "!", "?")) else ".")


def _reads_old_object(expression: Expression) -> bool:
    return any(read.steps[0] == OLD_OBJECT for read in expression.reads)


def _are_alike(one: list[Sight], other: list[Sight]) -> bool:
    first, second = (
        {(sight.read, sight.path): sight.seen for sight in side} for side in (one, other)
    )
    return same_value(first, second)
