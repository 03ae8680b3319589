"""The denials that a change brings about, by editing an object or by editing what judges it."""

from collections.abc import Iterable, Iterator

from bot.cluster.admission.pods import TEMPLATES
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.server import denials, submit
from bot.model import Change, Depth, Effect, KubernetesObject, Problem, Review, Severity, Side, code
from wedgewatch_rules.shared.fields import field_at
from wedgewatch_rules.shared.owners import are_surely_together

_MUTATORS = (
    *("MutatingAdmissionPolicy.admissionregistration.k8s.io", "Assign.mutations.gatekeeper.sh"),
    *("MutatingPolicy.policies.kyverno.io", "ClusterPolicy.kyverno.io", "Policy.kyverno.io"),
)
_MAY_BE_MUTATED = "It is accepted if a policy of this repository changes it first."
_IF_TOGETHER = "That holds if both go to one cluster."
_RUNS_ON = "What runs now is left alone until it is next replaced."


def judged_by(
    policy: KubernetesObject, review: Review, namespace: str | None, *types: str
) -> list[KubernetesObject]:
    """The untouched objects, since the edited ones are judged anyway."""
    environment = review.head.environment_of(policy)
    found = environment.find(*types, namespace=namespace, depth=Depth.OWN_FILES)
    certain = (obj for obj in found.resources if obj not in found.guesses)
    return [obj for obj in certain if not review.change_of(obj).is_edit]


def new_denials(
    cause: Cause, objects: Iterable[KubernetesObject | None], review: Review, advice: str
) -> Iterator[Problem]:
    for obj in filter(None, objects):
        change = review.change_of(obj)
        if obj.is_never_applied or obj.target.applier.tool == "operator":
            continue
        live = (
            submit(change.before, review.base).write
            if change.before and cause is Cause.POLICY
            else None
        )
        refusals = denials(cause, obj, review.head, live)
        earlier = review.predecessors(change) if refusals else []
        known = {
            _essence(one, old) for old in earlier for one in denials(cause, old, review.base, live)
        }
        new = (refusal for refusal in refusals if _essence(refusal, obj) not in known)
        yield from (_problem(refusal, change, review.head, advice) for refusal in new)


def _essence(refusal: Refusal, obj: KubernetesObject) -> object:
    return field_at(obj, refusal.path).path, refusal.by and refusal.by.path[-1:]


def _problem(
    refusal: Refusal, change: Change[KubernetesObject], side: Side, advice: str
) -> Problem:
    obj, by = change.resource, refusal.by
    assert by
    field = field_at(obj, refusal.path)
    is_for_pods = bool(TEMPLATES.get(obj.type)) and (
        bool(refusal.path) or refusal.cause is not Cause.POLICY
    )
    assert isinstance(by.resource, KubernetesObject)
    doubts = (
        refusal.doubt,
        _mutation(obj, side),
        "" if are_surely_together(obj, by.resource, side) else _IF_TOGETHER,
        "" if change.is_edit else _RUNS_ON,
    )
    doubt = next(filter(None, doubts), "")
    is_whole = refusal.cause is Cause.POLICY or refusal.path == ("spec",)
    sentences = [
        f"{code(by.resource.label)} will deny {'the pods of ' * is_for_pods}{code(obj.label)}: "
        f"{'it' if is_whole else code(field.name)} {refusal.limit}.",
        doubt,
        advice,
    ]
    differences = [
        one.after for one in change.differences if one.after.path[: len(field.path)] == field.path
    ]
    return Problem(
        field,
        " ".join(filter(None, sentences)),
        (by.resource.name, by.name),
        severity=Severity.WARNING if doubt else None,
        effect=Effect.BREAKS if is_for_pods else Effect.REJECTED,
        written_at=next(iter(differences), None) if is_whole else None,
        cause=by,
    )


def _mutation(obj: KubernetesObject, side: Side) -> str:
    policies = obj.neighbours_among(side.at_hand(*_MUTATORS))
    mutates = (
        policy.group != "kyverno.io"
        or any(rule["mutate"].is_set for rule in policy.at("spec.rules").children())
        for policy in policies
    )
    return _MAY_BE_MUTATED if any(mutates) else ""
