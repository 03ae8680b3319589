"""What runs pods, and what scales it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.cluster.refusal import Refusal, invalid
from bot.cluster.validation.linked.pods import unmounted
from bot.cluster.values import dig, each, entries, holds_open, items, known

_Struct = dict[str, Any]


def _with_template(spec: _Struct) -> Iterator[Refusal]:
    claims = [dig(claim, "metadata.name") for claim in items(spec.get("volumeClaimTemplates"))]
    if not holds_open(spec.get("volumeClaimTemplates")):
        for found in unmounted(entries(dig(spec, "template.spec")), claims):
            yield found.below("template", "spec")


def _workload(spec: _Struct) -> Iterator[Refusal]:
    yield from _with_template(spec)
    if spec.get("selector") == {}:
        yield invalid(("selector",), "must not be empty")


def _deployment(spec: _Struct) -> Iterator[Refusal]:
    yield from _workload(spec)
    deadline = known(spec.get("progressDeadlineSeconds"), int)
    least = known(spec.get("minReadySeconds", 0), int)
    if deadline is not None and least is not None and deadline <= least:
        yield invalid(("progressDeadlineSeconds",), "must be more than `minReadySeconds`")


def _is_zero(count: Any) -> bool:
    return count in (0, "0%")


def _rolling_deployment(update: _Struct) -> Iterator[Refusal]:
    if _is_zero(update.get("maxSurge")) and _is_zero(update.get("maxUnavailable")):
        yield invalid(("maxUnavailable",), "cannot be 0 where `maxSurge` is 0")


def _rolling_daemons(update: _Struct) -> Iterator[Refusal]:
    surge, unavailable = update.get("maxSurge", 0), update.get("maxUnavailable", 1)
    if not holds_open(update) and _is_zero(surge) == _is_zero(unavailable):
        key = "maxSurge" if "maxSurge" in update else "maxUnavailable"
        yield invalid((key,), "must leave exactly one of `maxSurge` and `maxUnavailable` at 0")


def _autoscaler(spec: _Struct) -> Iterator[Refusal]:
    least, most = (known(spec.get(key), int) for key in ("minReplicas", "maxReplicas"))
    if least and most and most < least:
        yield invalid(("maxReplicas",), "must not be less than `minReplicas`")
    sorts = {metric.get("type") for _, metric in each(spec, "metrics")}
    if least == 0 and not (sorts & {"Object", "External"} or holds_open(spec.get("metrics"))):
        yield invalid(("minReplicas",), "must be at least 1")
    target = entries(spec.get("scaleTargetRef"))
    version = known(target.get("apiVersion", ""), str)
    is_grouped = version is None or re.fullmatch(r"[^/]+/[^/]*", version)
    if target and not is_grouped and target.get("kind") != "ReplicationController":
        refusal = invalid(("scaleTargetRef", "apiVersion"), "must name a group, as `apps/v1` does")
        yield replace(refusal, doubt="Before Kubernetes 1.34 it is accepted, and scales nothing.")


CHECKS = {
    "apps/v1.DaemonSetSpec": _workload,
    "apps/v1.DeploymentSpec": _deployment,
    "apps/v1.ReplicaSetSpec": _workload,
    "apps/v1.RollingUpdateDaemonSet": _rolling_daemons,
    "apps/v1.RollingUpdateDeployment": _rolling_deployment,
    "apps/v1.StatefulSetSpec": _workload,
    "autoscaling/v1.HorizontalPodAutoscalerSpec": _autoscaler,
    "autoscaling/v2.HorizontalPodAutoscalerSpec": _autoscaler,
    "batch/v1.JobSpec": _with_template,
    "core/v1.PodTemplate": _with_template,
    "core/v1.ReplicationControllerSpec": _with_template,
}
