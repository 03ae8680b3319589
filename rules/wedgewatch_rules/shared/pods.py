"""What a workload's pods are: their template, labels and count, and the objects that they name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bot.cluster.admission.pods import TEMPLATES
from bot.model import Field, KubernetesObject, OpenMap, Side, Unknown

SCALED = ("Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "Rollout.argoproj.io")
LONG_RUNNING = (*SCALED, "DaemonSet.apps")
WORKLOADS = (*LONG_RUNNING, "ReplicationController", "Job.batch", "CronJob.batch", "Pod")
AUTOSCALERS = ("HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh")
CLAIM = "PersistentVolumeClaim"

_SOURCES = {"configMap": "ConfigMap", "secret": "Secret"}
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


class Reference(NamedTuple):
    type: str
    name: Field
    key: Field | None = None
    is_optional: bool = False
    is_read_once: bool = False
    """A running pod never sees a later value."""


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


def near(obj: KubernetesObject, side: Side, *types: str) -> list[KubernetesObject]:
    """What is deployed with an object, into its namespace."""
    return [other for other in side.beside(obj, *types) if other.may_be_in(obj.namespace)]


def autoscaler_of(workload: KubernetesObject, side: Side) -> KubernetesObject | None:
    def is_its(target: Field) -> bool:
        return (target["kind"].text or "Deployment", target["name"].text) == (
            workload.kind,
            workload.name,
        )

    return next(
        (
            autoscaler
            for autoscaler in near(workload, side, *AUTOSCALERS)
            if is_its(autoscaler.at("spec.scaleTargetRef"))
        ),
        None,
    )


def references_of(workload: KubernetesObject) -> Iterator[Reference]:
    spec, containers = template_of(workload)["spec"], containers_of(workload)
    yield Reference("ServiceAccount", spec["serviceAccountName"])
    for word, type_ in _SOURCES.items():
        whole = (
            entry[f"{word}Ref"]
            for container in containers
            for entry in container["envFrom"].children()
        )
        keyed = (
            variable["valueFrom"][f"{word}KeyRef"]
            for container in containers
            for variable in container["env"].children()
        )
        for source in (selector for selector in (*whole, *keyed) if selector.is_set):
            key = source["key"] if source["key"].is_set else None
            yield Reference(type_, source["name"], key, source["optional"].value is True, True)
    mounts = [mount for container in containers for mount in container["volumeMounts"].children()]
    for volume in spec["volumes"].children():
        yield Reference(CLAIM, volume.at("persistentVolumeClaim.claimName"))
        sub_paths = [
            mount["subPath"]
            for mount in mounts
            if mount["name"].raw == volume["name"].raw and mount["subPath"].text
        ]
        for holder in (volume, *volume.at("projected.sources").children()):
            for word, type_ in _SOURCES.items():
                if holder[word].is_set:
                    yield from _in_volume(type_, holder[word], sub_paths)


def _in_volume(type_: str, source: Field, sub_paths: list[Field]) -> Iterator[Reference]:
    name = source["secretName"] if source["secretName"].is_set else source["name"]
    is_optional, items = source["optional"].value is True, source["items"].children()
    yield Reference(type_, name, None, is_optional)
    for item in items:
        is_pinned = any(sub_path.text == item["path"].text for sub_path in sub_paths)
        yield Reference(type_, name, item["key"], is_optional, is_pinned)
    # A subPath that names no key gives an empty folder, and no error.
    yield from (Reference(type_, name, sub_path, True, True) for sub_path in sub_paths if not items)


def references_to(obj: KubernetesObject, workload: KubernetesObject) -> list[Reference]:
    return [
        reference
        for reference in references_of(workload)
        if (reference.type, reference.name.text) == (obj.type, obj.name)
    ]


def entries_of(config: KubernetesObject) -> dict[str, Field]:
    """Those of a ConfigMap or a Secret, by key."""
    sections = ("data", "binaryData", "stringData")
    return {
        str(entry.path[-1]): entry
        for section in sections
        for entry in config.at(section).children()
    }
