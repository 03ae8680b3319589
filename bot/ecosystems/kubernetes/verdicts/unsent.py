"""A verdict on an update is void where the applier never sends that update."""

from bot.model import Effect, KubernetesObject, Problem, Review
from bot.review.verdict import Verdict

_OF_UPDATES = (Effect.REJECTED, Effect.IGNORED)


def is_never_sent(verdict: Verdict, review: Review) -> bool:
    problem = verdict.outcome
    if (
        not isinstance(problem, Problem)
        or verdict.is_condition
        or verdict.effect not in _OF_UPDATES
    ):
        return False
    change = review.change_of(problem.at.resource)
    before, after = change.before, change.after
    return (
        isinstance(before, KubernetesObject)
        and isinstance(after, KubernetesObject)
        and (
            before.is_reinstalled_as(after)
            or (verdict.effect is Effect.REJECTED and after.is_ignored_at(problem.at.address))
        )
    )
