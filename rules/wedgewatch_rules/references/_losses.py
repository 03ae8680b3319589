"""The references that a change breaks by taking a referent, or a part of one, away."""

from collections.abc import Iterator

from bot.model import Change, Fix, KubernetesObject, Problem, Review, Severity, Side, code
from wedgewatch_rules.references._referents import (
    Referent,
    deployed,
    may_come_of,
    mentioning,
    part_word,
    referents,
    types_given_by,
)
from wedgewatch_rules.shared.fates import is_deleted
from wedgewatch_rules.shared.owners import heir_of
from wedgewatch_rules.shared.pods import CLAIM
from wedgewatch_rules.shared.references import IN_VALUES, Reference, references_of, referrer_types


def losses(change: Change[KubernetesObject], review: Review, rule_id: str) -> list[Problem]:
    if losses not in change.kept:
        change.kept[losses] = list(_losses(change, review))
    return [problem for rule, problem in change.kept[losses] if rule == rule_id]


def _losses(change: Change[KubernetesObject], review: Review) -> Iterator[tuple[str, Problem]]:
    if not (before := change.before):
        return
    # `data-object-pruned` tells of a claim that goes, and of what still mounts it.
    for type_ in filter(referrer_types, (one for one in types_given_by(before) if one != CLAIM)):
        for old in referents(type_, [before]):
            if new := _continuation(old, change, review):
                yield from _lost_parts(old, new, review)
            elif change.after or is_deleted(before, review):
                yield from _lost_whole(old, change, review)


def _continuation(
    old: Referent, change: Change[KubernetesObject], review: Review
) -> Referent | None:
    """It may be made in another way now, or by the same generator under a new hash."""
    successors = [change.after] if change.after else _added_with(old, review)
    return next(
        (
            new
            for new in referents(old.type, successors)
            if (new.unhashed, new.namespace) == (old.unhashed, old.namespace)
        ),
        None,
    )


def _added_with(old: Referent, review: Review) -> list[KubernetesObject]:
    return [new for new in review.added() if new.target == old.object.target]


def _lost_parts(old: Referent, new: Referent, review: Review) -> Iterator[tuple[str, Problem]]:
    if old.parts is None or new.parts is None or old.parts <= new.parts:
        return
    is_certain = old.type in ("ConfigMap", "Secret") and new.object.type == old.type
    for reference in _needs(new, review.head, new.name):
        for part in (part for part in reference.parts if new.lacks(part) and not old.lacks(part)):
            if any(not other.lacks(part) for other in deployed(reference, review.head)):
                continue
            message = (
                f"{harm_of(reference)}, because {code(new.object.label)} no longer has the "
                f"{part_word(new.type)} {part.shown}. Update the reference."
            )
            is_beside = reference.referrer in review.head.beside(new.object)
            edits = review.change_of(new.object).differences
            telling = (
                one.after for one in edits if str(part.raw) in f"{one.name} {one.before.raw}"
            )
            problem = Problem(
                part,
                message,
                (old.name, part.raw),
                severity=Severity.ERROR if is_certain and is_beside else None,
                effect=reference.bond.effect,
                cause=next(telling, new.object.at(("data", str(part.raw)))),
            )
            yield reference.bond.rule, problem


def _lost_whole(
    old: Referent, change: Change[KubernetesObject], review: Review
) -> Iterator[tuple[str, Problem]]:
    edited = [one.after for one in review.plan.edits if isinstance(one.after, KubernetesObject)]
    makers = [obj for obj in edited if obj.is_custom and obj.may_meet(old.object)]
    broken = [
        reference
        for reference in _needs(old, review.head, old.name, old.unhashed)
        if not deployed(reference, review.head)
        if not any(may_come_of(reference, maker) for maker in makers if maker is not change.after)
    ]
    heir = _heir(old, change, review) if broken else None
    is_shown_by_render = any(reference.referrer.provenance.chart for reference in broken)
    for reference in broken:
        if reference.bond is IN_VALUES and is_shown_by_render:
            continue
        gone = f"which {code(old.object.label)} will no longer make"
        if old.object.type == old.type:
            gone = "which is no longer deployed"
        message = (
            f"{harm_of(reference)}, because it needs the {reference.kind} "
            f"{code(reference.wanted)}, {gone}. "
        )
        fix = None
        if reference.referrer.group.endswith("cnrm.cloud.google.com"):
            message += "Keep that object, or remove what refers to it too."
        else:
            message += "Update the reference."
            if heir and heir.namespace == old.namespace and not reference.referrer.provenance.chart:
                fix = Fix(f"Name {code(heir.unhashed)}", reference.name.set(heir.unhashed))
        cause = (heir or old).by
        effect = reference.bond.effect
        yield (
            reference.bond.rule,
            Problem(reference.name, message, old.name, fix, None, effect, cause=cause),
        )


def _heir(old: Referent, change: Change[KubernetesObject], review: Review) -> Referent | None:
    gone = old.object
    in_its_file = [new for new in _added_with(old, review) if new.source.path == gone.source.path]
    known = change.after or heir_of(gone, review)
    heirs = list(referents(old.type, [known] if known else in_its_file))
    return heirs[0] if len(heirs) == 1 else None


def harm_of(reference: Reference) -> str:
    return reference.bond.harm.format(code(reference.referrer.label))


def _needs(referent: Referent, head: Side, *names: str) -> Iterator[Reference]:
    obj, types = referent.object, referrer_types(referent.type)
    beside = dict.fromkeys(head.beside(obj, *types))
    further = (
        one for one in mentioning(referent.unhashed, obj, head, types) if not one.target.alternative
    )
    for referrer in beside | dict.fromkeys(further):
        for reference in references_of(referrer):
            # Far apart, a namespace that is not known is too little to go by.
            is_near = referent.namespace == reference.namespace or (
                referrer in beside and referent.may_be_in(reference.namespace)
            )
            is_named = reference.type == referent.type and reference.wanted in names
            if is_near and is_named and not reference.is_optional:
                yield reference
