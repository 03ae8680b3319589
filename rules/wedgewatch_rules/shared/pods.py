"""What a workload's pods are: their template, labels and count."""

from collections.abc import Collection
from typing import Any

from bot.cluster.admission.pods import TEMPLATES
from bot.model import Field, KubernetesObject, OpenMap, Side, Unknown

_ROLLOUT = "Rollout.argoproj.io"
SCALED = ("Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", _ROLLOUT)
LONG_RUNNING = (*SCALED, "DaemonSet.apps")
WORKLOADS = (*LONG_RUNNING, "ReplicationController", "Job.batch", "CronJob.batch", "Pod")
AUTOSCALERS = ("HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh")
CLAIM = "PersistentVolumeClaim"

_JOB_LABELS = (
    *("job-name", "controller-uid", "batch.kubernetes.io/job-name"),
    *("batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-completion-index"),
)
_CONTROLLER_LABELS = {
    "Deployment": ("pod-template-hash",),
    "Rollout": ("rollouts-pod-template-hash",),
    "DaemonSet": ("controller-revision-hash", "pod-template-generation"),
    "StatefulSet": (
        "controller-revision-hash",
        "statefulset.kubernetes.io/pod-name",
        "apps.kubernetes.io/pod-index",
    ),
    "Job": _JOB_LABELS,
    "CronJob": _JOB_LABELS,
}
_ROLLOUT_METADATA = (
    *("canary.canaryMetadata", "canary.stableMetadata"),
    *("blueGreen.activeMetadata", "blueGreen.previewMetadata"),
)


def template_of(workload: KubernetesObject) -> Field:
    return workload.at(TEMPLATES.get(workload.type, ("spec", "template")))


def labels_of(workload: KubernetesObject) -> Field:
    return template_of(workload).at("metadata.labels")


def pod_labels(workload: KubernetesObject) -> Any:
    """The template's, and those that the workload's controller adds, whose values are unknown."""
    written = labels_of(workload).raw or {}
    if not isinstance(written, dict):
        return written
    strategy = workload.at("spec.strategy")
    staged = (
        label for path in _ROLLOUT_METADATA for label in strategy.at(path)["labels"].children()
    )
    added = [*_CONTROLLER_LABELS.get(workload.kind, ()), *(str(label.path[-1]) for label in staged)]
    labels = written | dict.fromkeys(added, Unknown())
    return OpenMap(labels) if isinstance(written, OpenMap) else labels


def containers_of(workload: KubernetesObject) -> list[Field]:
    spec = template_of(workload)["spec"]
    return [*spec["containers"].children(), *spec["initContainers"].children()]


def near(
    obj: KubernetesObject, side: Side, *types: str, holding: Collection[str] = ()
) -> list[KubernetesObject]:
    """What is deployed with an object, into its namespace."""
    beside = side.beside(obj, *types, holding=holding)
    return [other for other in beside if other.may_be_in(obj.namespace)]


def may_be_selected(
    selector: Field, obj: KubernetesObject, side: Side, *types: str
) -> list[KubernetesObject]:
    """At least those beside an object that have the labels, which are a plain map."""
    added = {label for labels in _CONTROLLER_LABELS.values() for label in labels}
    values = [one.text for one in selector.children() if one.text and one.path[-1] not in added]
    # A Rollout adds labels of any name.
    usual = [type_ for type_ in types if type_ != _ROLLOUT]
    rollouts = side.beside(obj, _ROLLOUT) if _ROLLOUT in types else []
    return [*side.beside(obj, *usual, holding=values), *rollouts]


def autoscaler_of(workload: KubernetesObject, side: Side) -> KubernetesObject | None:
    def is_its(target: Field) -> bool:
        return (target["kind"].text or "Deployment", target["name"].text) == (
            workload.kind,
            workload.name,
        )

    return next(
        (
            autoscaler
            for autoscaler in near(workload, side, *AUTOSCALERS, holding=[workload.name])
            if is_its(autoscaler.at("spec.scaleTargetRef"))
        ),
        None,
    )


def entries_of(config: KubernetesObject) -> dict[str, Field]:
    """Those of a ConfigMap or a Secret, by key."""
    sections = ("data", "binaryData", "stringData")
    return {
        str(entry.path[-1]): entry
        for section in sections
        for entry in config.at(section).children()
    }
