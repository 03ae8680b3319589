"""The limits on an update that tie several fields, or objects, together."""

from collections.abc import Callable, Iterator
from typing import Any

from bot.model import Depth, FieldPath, Severity, Side, code
from bot.model.kubernetes.quantity import Quantity
from wedgewatch_rules.api_server.refusals.refusal import Refusal
from wedgewatch_rules.api_server.simulation import services
from wedgewatch_rules.api_server.simulation.update import Update
from wedgewatch_rules.api_server.simulation.values import (
    ASSIGNED,
    Delta,
    deltas,
    dig,
    entries,
    items,
)

_CLASS_ANNOTATION = ("metadata", "annotations", "volume.beta.kubernetes.io/storage-class")
_CLASS = ("spec", "storageClassName")
_SIZE = ("spec", "resources", "requests", "storage")
_KUBELET_ANNOTATIONS = (
    "container.apparmor.security.beta.kubernetes.io/",
    "kubernetes.io/config.mirror",
)
_MAY_BE_THE_SAME = "It is accepted if the live object already has this value."


def _delta(update: Update, path: FieldPath) -> Delta:
    return Delta(path, dig(update.old, path), dig(update.new, path))


def _refusal(delta: Delta, limit: str, remedy: str, **details: Any) -> Iterator[Refusal]:
    if found := list(deltas(delta.old, delta.new, delta.path)):
        yield Refusal(delta.path, limit, found, remedy, **details)


def _job(update: Update, _: Side) -> Iterator[Refusal]:
    spec = entries(update.new.get("spec"))
    is_in_step = not any(deltas(spec.get("completions"), spec.get("parallelism")))
    if spec.get("completionMode") == "Indexed" and not is_in_step:
        limit = "can only change together with `parallelism`, to the same value"
        yield from _refusal(_delta(update, ("spec", "completions")), limit, "rerun_job")


def _pod(update: Update, _: Side) -> Iterator[Refusal]:
    path, old, new = _delta(update, ("metadata", "annotations"))
    for key in entries(new) | entries(old):
        if key.startswith(_KUBELET_ANNOTATIONS):
            yield from _refusal(_delta(update, (*path, key)), "cannot change", "recreate")


def _claim(update: Update, side: Side) -> Iterator[Refusal]:
    annotation, named = _delta(update, _CLASS_ANNOTATION), _delta(update, _CLASS)
    moves_to_field = named.old is None and named.new is not None and named.new == annotation.old
    if not (moves_to_field and annotation.new is None):
        yield from _refusal(annotation, "cannot change", "copy_to_new_claim")
    if named.old is None and annotation.old is None:
        doubt = "That holds only if the cluster gave the claim another class, as its default."
        limit = "cannot change once it is set"
        yield from _refusal(
            named, limit, "copy_to_new_claim", doubt=doubt, severity_in_doubt=Severity.NOTICE
        )
    elif named.old is None and not moves_to_field:
        yield from _refusal(named, "must match the old annotation", "copy_to_new_claim")
    attributes = _delta(update, ("spec", "volumeAttributesClassName"))
    if attributes.old and not attributes.new:
        doubt = "That holds only once the driver has applied the class."
        yield from _refusal(
            attributes,
            "cannot be removed",
            "restore",
            doubt=doubt,
            severity_in_doubt=Severity.NOTICE,
        )
    yield from _claim_growth(update, side, annotation.old or named.old)


def _claim_growth(update: Update, side: Side, class_name: Any) -> Iterator[Refusal]:
    size = _delta(update, _SIZE)
    if not (
        isinstance(size.old, Quantity) and isinstance(size.new, Quantity) and size.new > size.old
    ):
        return
    is_static = dig(update.old, "spec.volumeName") is not ASSIGNED
    if class_name == "" or (class_name is None and is_static):
        doubt = "" if class_name == "" else "It is accepted if the cluster gave it a default class."
        limit = "cannot grow without a StorageClass"
        yield from _refusal(size, limit, "copy_to_new_claim", doubt=doubt, is_from_admission=True)
        return
    if not isinstance(class_name, str):
        return
    environment = side.environment_of(update.after)
    classes = environment.find(
        "StorageClass.storage.k8s.io", name=class_name, depth=Depth.OWN_FILES
    )
    expansions = [copy.at("allowVolumeExpansion") for copy in classes.resources]
    is_fixed = [it.is_absent or it.value is False for it in expansions]
    if is_fixed and is_fixed[0]:
        doubt = "" if all(is_fixed) else "Another copy of the class allows it."
        limit = f"cannot grow while the class {code(class_name)} lacks `allowVolumeExpansion`"
        yield from _refusal(size, limit, "allow_expansion", doubt=doubt, is_from_admission=True)


def _service(update: Update, _: Side) -> Iterator[Refusal]:
    old, new = entries(update.old.get("spec")), entries(update.new.get("spec"))
    if services.has_health_port(old) and services.has_health_port(new):
        port = _delta(update, ("spec", "healthCheckNodePort"))
        doubt = _MAY_BE_THE_SAME if port.old is ASSIGNED else ""
        yield from _refusal(port, "cannot change", "recreate_service", doubt=doubt)
    if services.has_address(old) and services.has_address(new):
        # Each of these brings the next with it, so the first is enough.
        yield from [*_addresses(update), *_families(update, old, new)][:1]


def _addresses(update: Update) -> Iterator[Refusal]:
    first, every = (_delta(update, ("spec", key)) for key in ("clusterIP", "clusterIPs"))
    pairs = zip(items(every.old), items(every.new), strict=False)
    changed = [it for it in [*pairs, (first.old, first.new)] if it[0] != it[1]]
    if changed:
        is_certain = any(old is not ASSIGNED or new == services.HEADLESS for old, new in changed)
        is_listed = update.after.at(every.path).is_written or first.old == first.new
        doubt = "" if is_certain else _MAY_BE_THE_SAME
        delta = every if is_listed and every.old != every.new else first
        yield from _refusal(delta, "cannot change", "recreate_service", doubt=doubt)


def _families(update: Update, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Refusal]:
    families = _delta(update, ("spec", "ipFamilies"))
    written = update.before.at("spec")
    is_stated = any(written[key].is_written for key in ("ipFamilies", "clusterIPs", "clusterIP"))
    has_moved = families.new and items(families.new)[:1] != items(families.old)[:1]
    if has_moved and old.get("clusterIP") != services.HEADLESS:
        doubt = "" if is_stated else "It is accepted if that is the cluster's first family."
        yield from _refusal(families, "must keep its first item", "recreate_service", doubt=doubt)
    for key in ("ipFamilies", "clusterIPs"):
        before, after = len(items(old.get(key))), len(items(new.get(key)))
        is_single = new.get("ipFamilyPolicy") == "SingleStack"
        if (after > 1) if is_single else (0 < after < before):
            policy = Delta(("spec", "ipFamilyPolicy"), old.get("ipFamilyPolicy"), None)
            is_sure = is_single or old.get("ipFamilyPolicy") == "RequireDualStack"
            doubt = "" if is_sure else "It is accepted on a single-stack cluster."
            limit = f"keeps its value unless another is written, which {code(key)} now needs"
            yield Refusal(policy.path, limit, [policy], "state_family_policy", doubt)


LINKED_LIMITS: dict[str, Callable[[Update, Side], Iterator[Refusal]]] = {
    "Job.batch": _job,
    "PersistentVolumeClaim": _claim,
    "Pod": _pod,
    "Service": _service,
}
