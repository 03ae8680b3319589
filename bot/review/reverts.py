"""A refused update is only a warning where it undoes the base branch's last edit of that field.

That edit was probably refused too, so the cluster may still hold the value that head returns to.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from bot.git.repository import Revision
from bot.git.snapshot import Snapshot
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Resource,
    Rule,
    Severity,
    same_value,
)
from bot.readers.manifests import read_manifest
from bot.readers.reading import Unreadable

History = Callable[[], Sequence[Mapping[str, Revision]]]

_MAX_REVISIONS = 10
_NOTE = "It returns to the value before the base branch's last edit, which may never have applied."


def soften_reverts(
    problems: list[tuple[Rule, Problem]],
    changes: Sequence[Change[Resource]],
    base: Snapshot,
    history: History,
) -> list[tuple[Rule, Problem]]:
    originals = {it.after: it.before for it in changes}
    softened = []
    for rule, problem in problems:
        verdict = problem.severity or rule.severity, problem.effect or rule.effect
        before = originals.get(problem.at.resource)
        # A condition holds whatever the cluster has, so only a judged Change can be in doubt.
        is_about_update = not any(check.is_condition for check in rule.checks)
        is_refusal = is_about_update and verdict == (Severity.ERROR, Effect.REJECTED)
        if is_refusal and before and _is_revert(problem, before, base, history):
            message = f"{problem.message} {_NOTE}"
            problem = replace(problem, message=message, severity=Severity.WARNING, steps=())
        softened.append((rule, problem))
    return softened


def _is_revert(problem: Problem, before: Resource, base: Snapshot, history: History) -> bool:
    path = problem.at.path
    for earlier in _earlier_versions(before, base, history):
        if not same_value(earlier.at(path).raw, before.at(path).raw):
            return same_value(earlier.at(path).raw, problem.at.raw)
    return False


def _earlier_versions(resource: Resource, base: Snapshot, history: History) -> Iterator[Resource]:
    """Newest first, for as long as its file held it."""
    if not isinstance(resource, KubernetesObject):
        return
    path = resource.source.path
    blob_ids = [base.blob_ids[path]]
    for revision in (commit[path] for commit in history() if path in commit):
        if revision.new == blob_ids[-1] and revision.old:
            blob_ids.append(revision.old)
    wanted = blob_ids[1 : _MAX_REVISIONS + 1]
    for _, blob in base.repository.blobs(wanted) if wanted else ():
        try:
            objects = read_manifest(path, blob, resource.target)
        except Unreadable:
            continue
        if not (same := [it for it in objects if it.identity == resource.identity]):
            return
        yield same[0]
