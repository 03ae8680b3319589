"""A refused update is only a warning where it undoes the base branch's last edit of that field.

That edit was probably refused too, so the cluster may still hold the value that head returns to.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.ecosystems.kubernetes.sources.manifests import read_manifest
from bot.ecosystems.kubernetes.tracing.tracer import Place
from bot.ecosystems.kubernetes.tracing.trials import Trials, counterpart
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.git.repository import Blob, Revision
from bot.git.snapshot import Snapshot
from bot.model import (
    Effect,
    KubernetesObject,
    Problem,
    PulumiResource,
    Resource,
    Review,
    same_value,
)
from bot.review.checks import Result

History = Callable[[], Sequence[Mapping[str, Revision]]]

_MAX_REVISIONS = 10
_MAX_RENDERED_REVISIONS = 2
_NOTE = "It returns to the value before the base branch's last edit, which may never have applied."


@dataclass(frozen=True)
class Reverts:
    review: Review
    base: Snapshot
    history: History
    trials: Trials
    place: Callable[[Problem], Place]

    def soften(self, result: Result) -> Result:
        problem = result.error
        is_refusal = not result.is_condition and result.effect is Effect.REJECTED
        is_programs = problem and isinstance(problem.at.resource, PulumiResource)
        if problem and (
            self._restores_a_line(problem)
            if is_programs
            else is_refusal and self._is_revert(problem)
        ):
            return replace(result, outcome=replace(problem, steps=())).as_warning(_NOTE)
        return result

    def _restores_a_line(self, problem: Problem) -> bool:
        """A program is not followed again at an earlier commit, so its edited line has to tell."""
        span, in_base = self.place(problem)
        path, line = span.file.path, span.file.lines(span.line, span.line).split()
        current = self.review.base.texts([path]).get(path, "")
        earlier = [it.data.decode(errors="replace") for it in self._revisions(path, 1)]
        is_in = [line in map(str.split, it.splitlines()) for it in (current, *earlier)]
        return not in_base and is_in == [False, True]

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
        for blob in self._revisions(path, _MAX_REVISIONS if is_loose else _MAX_RENDERED_REVISIONS):
            try:
                if is_loose:
                    objects = read_manifest(path, blob, before.target)
                    same: Resource | None = next(
                        (it for it in objects if it.identity == before.identity), None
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

    def _revisions(self, path: str, limit: int) -> list[Blob]:
        blob_ids = [self.base.blob_ids.get(path, "")]
        for revision in (commit[path] for commit in self.history() if path in commit):
            if revision.new == blob_ids[-1] and revision.old:
                blob_ids.append(revision.old)
        wanted = blob_ids[1 : limit + 1]
        return [blob for _, blob in self.base.repository.blobs(wanted)] if wanted else []
