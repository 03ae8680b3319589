"""A refused update is only a warning where it undoes the base branch's last edit of that field.

That edit was probably refused too, so the cluster may still hold the value that head returns to.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.ecosystems.kubernetes.sources.manifests import read_manifest
from bot.ecosystems.kubernetes.tracing.trials import Trials, counterpart
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.model import Effect, KubernetesObject, Problem, Resource, Review, same_value
from bot.review.proposal import Proposal
from bot.review.verdict import Placer, Verdict

_MAX_REVISIONS = 10
_MAX_RENDERED_REVISIONS = 2


@dataclass(frozen=True)
class Reverts:
    review: Review
    proposal: Proposal
    trials: Trials
    place: Placer

    def is_undoing(self, verdict: Verdict) -> bool:
        problem = verdict.error
        is_refusal = not verdict.is_condition and verdict.effect is Effect.REJECTED
        is_own = problem and not problem.at.resource.target.is_program
        return bool(problem and is_own and is_refusal and self._is_revert(problem))

    def _is_revert(self, problem: Problem) -> bool:
        path, change = problem.at.path, self.review.change_of(problem.at.resource)
        if not (isinstance(change.before, KubernetesObject) and change.after):
            return False
        for earlier in self._earlier_versions(change.before, problem):
            if not same_value(earlier.at(path).raw, change.before.at(path).raw):
                return same_value(earlier.at(path).raw, problem.at.raw)
        return False

    def _earlier_versions(self, before: Resource, problem: Problem) -> Iterator[Resource]:
        """Newest first, for as long as its file held it."""
        is_loose = problem.at.resource.target.is_loose
        path = before.source.path if is_loose else self.place(problem).span.file.path
        limit = _MAX_REVISIONS if is_loose else _MAX_RENDERED_REVISIONS
        for blob in self.proposal.earlier_versions(path, limit):
            try:
                if is_loose:
                    objects = read_manifest(path, blob, before.target)
                    same: Resource | None = next(
                        (obj for obj in objects if obj.identity == before.identity), None
                    )
                else:
                    same = self._rendered_with(before, {path: decode(path, blob).text})
            except Unreadable:
                continue
            if same is None:
                return
            yield same

    def _rendered_with(self, before: Resource, texts: Mapping[str, str]) -> Resource | None:
        rendering = self.trials.render(before.target.name, texts, in_base=True)
        return counterpart(before, rendering) if rendering else None
