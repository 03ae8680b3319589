"""A Flux source that a patch changes, away from the owners that take it.

An owner sees a source as rendered only where its own parents deploy it, and otherwise as written.
"""

from collections.abc import Iterable, Iterator

from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.model import Change, KubernetesObject, Resource, Unchecked, code, code_list, same_value

_GROUP = ".source.toolkit.fluxcd.io"
_CHOOSES_CONTENT = ("spec.url", "spec.ref", "spec.chart", "spec.version")
_REFERENCES = ("spec.sourceRef", "spec.chartRef", "spec.chart.spec.sourceRef")


def unfollowed(changes: Iterable[Change[Resource]], comparison: Comparison) -> Iterator[Unchecked]:
    reviewed = [pair.sides[-1].unit.owner for pair in comparison.affected]
    for source in _repointed(changes):
        if source.source.path in comparison.changed:
            continue
        owners = filter(None, (unit.owner for unit in comparison.head.written.units))
        missed = [
            owner.label
            for owner in owners
            if _takes(owner, source)
            if not any(
                other and other.name == owner.name and _takes(other, source) for other in reviewed
            )
        ]
        if missed:
            reason = (
                f"a patch or a variable changes {code(source.label)}, "
                f"and what that does to {code_list(missed)} is not followed"
            )
            yield Unchecked(source.source.path, reason, is_new=False)


def _repointed(changes: Iterable[Change[Resource]]) -> Iterator[KubernetesObject]:
    for change in changes:
        old, new = change.before, change.after
        if not (old and isinstance(new, KubernetesObject) and new.type.endswith(_GROUP)):
            continue
        if not all(same_value(old.at(path).raw, new.at(path).raw) for path in _CHOOSES_CONTENT):
            yield new


def _takes(owner: KubernetesObject, source: KubernetesObject) -> bool:
    return owner.may_meet(source) and any(
        (reference["kind"].text, reference["name"].text) == (source.kind, source.name)
        and source.may_be_in(reference["namespace"].text or owner.namespace)
        for reference in map(owner.at, _REFERENCES)
    )
