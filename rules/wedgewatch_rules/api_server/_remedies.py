"""The safe way past each limit: a sentence for the finding, and steps for the rollout note."""

import json
from collections.abc import Callable
from typing import NamedTuple

from bot.cluster.applier.apply import Apply
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import dig, entries, items
from bot.model import CRD, Step, When, code, format_path
from bot.model.kubernetes.quantity import Quantity
from wedgewatch_rules.shared.commands import kubectl, recreation, reference

_MAX_CLAIM_COMMANDS = 20


class Remedy(NamedTuple):
    advice: str
    steps: tuple[Step, ...] = ()


_Remedier = Callable[[Apply, Refusal], Remedy]


def remedy_for(update: Apply, refusal: Refusal) -> Remedy:
    type_ = update.after.type
    remedy = (
        _BY_CAUSE.get(refusal.cause)
        or _BY_FIELD.get((type_, format_path(refusal.path)))
        or _BY_TYPE.get(type_, _recreate)
    )
    return remedy(update, refusal)


def _restore(update: Apply, _: Refusal) -> Remedy:
    return Remedy("Keep the field, and name another value if you need one.")


def _keep_or_add(update: Apply, _: Refusal) -> Remedy:
    return Remedy("Keep the value, or add an object with a new name.")


def _state_family_policy(update: Apply, _: Refusal) -> Remedy:
    return Remedy("Write `SingleStack` for one address family, or `RequireDualStack` for two.")


def _recreate(update: Apply, _: Refusal) -> Remedy:
    has_pods = update.after.kind in ("DaemonSet", "ReplicaSet")
    step = recreation(update.after, "Its pods stop until then." if has_pods else "")
    return Remedy("Delete it just before the apply, or give it a new name.", (step,))


def _recreate_binding(update: Apply, _: Refusal) -> Remedy:
    step = recreation(update.after, "Its subjects lack the role until then.")
    return Remedy("Recreate the binding, or give it a new name so that access has no gap.", (step,))


def _recreate_class(update: Apply, _: Refusal) -> Remedy:
    step = recreation(update.after, "Existing volumes keep working, with their old settings.")
    return Remedy("Recreate the class, or add one with a new name.", (step,))


def _recreate_service(update: Apply, _: Refusal) -> Remedy:
    step = recreation(update.after, "Traffic stops until then, and its addresses change.")
    return Remedy("Add a Service with a new name and move clients to it, or recreate it.", (step,))


def _rename(update: Apply, _: Refusal) -> Remedy:
    text = f"Give {code(update.after.label)} a new name, and point what uses it to that name."
    return Remedy("Give it a new name.", (Step(When.BEFORE_MERGE, text),))


def _rerun_job(update: Apply, _: Refusal) -> Remedy:
    job = update.after
    text = f"Rename {code(job.label)}, or delete the old Job as below. Either way it runs again."
    step = Step(When.BEFORE_APPLY, text, kubectl(job, "delete", reference(job)))
    return Remedy("Give the Job a new name, or make it a hook.", (step,))


def _orphan_replica_sets(update: Apply, _: Refusal) -> Remedy:
    obj = update.after
    text = f"Once the new pods of {code(obj.label)} are ready, delete its orphaned ReplicaSets."
    listing = kubectl(obj, "get", "replicasets", f"--selector={_old_selector(update)}")
    steps = (
        recreation(obj, "Its pods keep serving.", "--cascade=orphan"),
        Step(When.AFTER_APPLY, text, listing if _old_selector(update) else None),
    )
    return Remedy("Keep the selector, or orphan-delete the Deployment before the apply.", steps)


def _orphan_pods(update: Apply, refusal: Refusal) -> Remedy:
    obj = update.after
    steps = [recreation(obj, "Its pods and claims stay.", "--cascade=orphan")]
    advice = "Orphan-delete the StatefulSet before the apply."
    if refusal.path[-1] == "volumeClaimTemplates":
        advice += " Existing claims will not follow the new template."
        if patches := _claim_patches(update):
            text = f"Grow each claim of {code(obj.label)}. Its class must allow expansion."
            steps.insert(0, Step(When.BEFORE_APPLY, text, "\n".join(patches)))
            advice = "Grow each claim, and orphan-delete the StatefulSet before the apply."
    wanted = entries(dig(update.new, "spec.selector.matchLabels"))
    present = entries(dig(update.old, "spec.template.metadata.labels"))
    labels = [f"{key}={value}" for key, value in wanted.items() if present.get(key) != value]
    if labels and _old_selector(update):
        selector = f"--selector={_old_selector(update)}"
        command = kubectl(obj, "label", "pods", selector, "--overwrite", *labels)
        text = f"Label the pods of {code(obj.label)}, so that the new StatefulSet adopts them."
        steps.append(Step(When.BEFORE_APPLY, text, command))
    return Remedy(advice, tuple(steps))


def _old_selector(update: Apply) -> str:
    labels = entries(dig(update.old, "spec.selector.matchLabels"))
    return ",".join(f"{key}={value}" for key, value in labels.items())


def _claim_patches(update: Apply) -> list[str]:
    old, new = (
        {
            str(dig(template, "metadata.name")): size
            for template in items(dig(side, "spec.volumeClaimTemplates"))
            if isinstance(size := dig(template, "spec.resources.requests.storage"), Quantity)
        }
        for side in (update.old, update.new)
    )
    replicas, start = (
        dig(update.old, path) or 0 for path in ("spec.replicas", "spec.ordinals.start")
    )
    if not (isinstance(replicas, int) and isinstance(start, int)):
        return []
    commands = []
    for name in (name for name in new if name in old and new[name] > old[name]):
        ordinals = range(start, start + max(replicas, 1))
        claims = [
            f"pvc/{name}-{update.after.name}-{ordinal}"
            for ordinal in ordinals[:_MAX_CLAIM_COMMANDS]
        ]
        patch = json.dumps({"spec": {"resources": {"requests": {"storage": new[name].text}}}})
        commands += [kubectl(update.after, "patch", claim, f"--patch={patch}") for claim in claims]
        if rest := ordinals[_MAX_CLAIM_COMMANDS:]:
            commands.append(f"# and so on, up to ordinal {rest[-1]}")
    return commands


def _copy_to_new_claim(update: Apply, _: Refusal) -> Remedy:
    text = (
        f"Keep {code(update.after.label)} as it is. Add a claim with a new name, copy the data, "
        "and remove the old claim in a later change."
    )
    advice = "Copy the data to a new claim. Deleting this one can delete its volume."
    return Remedy(advice, (Step(When.BEFORE_MERGE, text),))


def _allow_expansion(update: Apply, _: Refusal) -> Remedy:
    text = f"Set `allowVolumeExpansion: true` on the StorageClass of {code(update.after.label)}."
    return Remedy(
        "Allow expansion first, if the driver can do it.", (Step(When.BEFORE_MERGE, text),)
    )


def _rebind_volume(update: Apply, _: Refusal) -> Remedy:
    obj = update.after
    patch = json.dumps({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
    retain = kubectl(obj, "patch", reference(obj), f"--patch={patch}")
    steps = (
        Step(When.BEFORE_APPLY, f"Make sure that {code(obj.label)} keeps its disk.", retain),
        recreation(obj, "That waits until its pods are stopped and its claim is deleted."),
    )
    return Remedy("Add a volume with a new name, or retain the disk and recreate this one.", steps)


def _migrate_to_new_crd(update: Apply, _: Refusal) -> Remedy:
    text = (
        f"Keep {code(update.after.name)} as it is, and move its objects to a CRD with a new name. "
        "Start from this export."
    )
    export = kubectl(
        update.after, "get", "--all-namespaces", "--output=yaml", "--", update.after.name
    )
    advice = "Add a CRD with a new name. Deleting this one deletes all its objects."
    return Remedy(advice, (Step(When.BEFORE_MERGE, text, export),))


_BY_CAUSE: dict[Cause, _Remedier] = {
    Cause.TEAM_LIMIT: _keep_or_add,
    Cause.CLASS_CANNOT_EXPAND: _allow_expansion,
}
_BY_FIELD: dict[tuple[str, str], _Remedier] = {
    ("PersistentVolume", "spec.volumeAttributesClassName"): _restore,
    ("PersistentVolumeClaim", "spec.volumeAttributesClassName"): _restore,
    ("Secret", "type"): _recreate,
    ("Service", "spec.ipFamilyPolicy"): _state_family_policy,
}
_BY_TYPE: dict[str, _Remedier] = {
    CRD: _migrate_to_new_crd,
    "ClusterRoleBinding.rbac.authorization.k8s.io": _recreate_binding,
    "ConfigMap": _rename,
    "Deployment.apps": _orphan_replica_sets,
    "Job.batch": _rerun_job,
    "PersistentVolume": _rebind_volume,
    "PersistentVolumeClaim": _copy_to_new_claim,
    "ResourceClaim.resource.k8s.io": _rename,
    "ResourceClaimTemplate.resource.k8s.io": _rename,
    "RoleBinding.rbac.authorization.k8s.io": _recreate_binding,
    "Secret": _rename,
    "Service": _recreate_service,
    "ServiceCIDR.networking.k8s.io": _rename,
    "StatefulSet.apps": _orphan_pods,
    "StorageClass.storage.k8s.io": _recreate_class,
    "VolumeAttributesClass.storage.k8s.io": _rename,
}
