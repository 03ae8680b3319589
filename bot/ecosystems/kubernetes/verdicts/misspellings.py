"""A field that is only misspelt or misplaced is not removed, and no rule may read it so."""

from bot.cluster.server import submit
from bot.model import KubernetesObject, Problem, Review
from bot.review.verdict import Verdict


def takes_a_slip_for_a_removal(verdict: Verdict, review: Review) -> bool:
    problem = verdict.outcome
    if not isinstance(problem, Problem) or verdict.is_condition or not problem.at.is_absent:
        return False
    obj, address = problem.at.resource, problem.at.address
    if not isinstance(obj, KubernetesObject) or review.change_of(obj).after is not obj:
        return False
    places = (refusal.meant for refusal in submit(obj, review.head).refusals)
    return any(place and address[: len(place)] == place for place in places)
