"""Counts of pods."""

import math

from bot.model import Field, KubernetesObject


def applies_replicas(workload: KubernetesObject) -> bool:
    """False where Argo CD, Flux or Pulumi is told to leave the live count alone."""
    declared = workload.provenance.declared_by
    if declared and declared.may_ignore("spec.replicas"):
        return False
    return not workload.is_ignored_at(("spec", "replicas"))


def count_in(field: Field, default: int) -> int | None:
    if field.is_absent:
        return default
    return field.raw if type(field.raw) is int else None


def least_replicas(autoscaler: KubernetesObject) -> Field:
    return autoscaler.at(
        "spec.minReplicaCount" if autoscaler.kind == "ScaledObject" else "spec.minReplicas"
    )


def share_of(total: int, amount: object, *, round_up: bool) -> int | None:
    """A number of pods that is given as itself or as a percentage."""
    if (
        isinstance(amount, str)
        and amount.endswith("%")
        and amount[:-1].isdecimal()
        and len(amount) < 9
    ):
        exact = total * int(amount[:-1]) / 100
        return math.ceil(exact) if round_up else math.floor(exact)
    return amount if type(amount) is int else None
