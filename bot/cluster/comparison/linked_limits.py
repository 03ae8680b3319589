"""The limits on an update that tie several fields together."""

from collections.abc import Callable, Iterator
from typing import Any

from bot.cluster.admission.resizing import CLASS_ANNOTATION, CLASS_NAME
from bot.cluster.defaulting import services
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.crds import versions
from bot.cluster.values import ASSIGNED, deltas, entries, items
from bot.cluster.write import Update
from bot.model import CRD, code
from bot.model.diff import Delta

_KUBELET_ANNOTATIONS = (
    "container.apparmor.security.beta.kubernetes.io/",
    "kubernetes.io/config.mirror",
)
_MAY_BE_THE_SAME = "It is accepted if the live object already has this value."


def check(update: Update) -> Iterator[Refusal]:
    if linked := _LINKED_LIMITS.get(update.manifest.type):
        yield from linked(update)


def _refusal(
    delta: Delta, limit: str, doubt: str = "", is_unlikely: bool = False
) -> Iterator[Refusal]:
    if found := list(deltas(delta.old, delta.new, delta.path)):
        yield Refusal(Cause.UPDATE_LIMIT, delta.path, limit, found, doubt, is_unlikely)


def _crd(update: Update) -> Iterator[Refusal]:
    kept = versions(update.manifest)
    for name, version in versions(update.stored.manifest).items() if kept else ():
        if version["storage"].value is True and name not in kept:
            dropped = Delta(("spec", "versions"), name, None)
            limit = "must keep the version that objects are stored as"
            yield Refusal(Cause.STORED_VERSION, dropped.path, limit, [dropped])


def _job(update: Update) -> Iterator[Refusal]:
    spec = entries(update.new.get("spec"))
    is_in_step = not any(deltas(spec.get("completions"), spec.get("parallelism")))
    if spec.get("completionMode") == "Indexed" and not is_in_step:
        limit = "can only change together with `parallelism`, to the same value"
        yield from _refusal(update.delta(("spec", "completions")), limit)


def _pod(update: Update) -> Iterator[Refusal]:
    whole = update.delta(("metadata", "annotations"))
    path, old, new = whole.path, whole.old, whole.new
    for key in entries(new) | entries(old):
        if key.startswith(_KUBELET_ANNOTATIONS):
            yield from _refusal(update.delta((*path, key)), "cannot change")


def _claim(update: Update) -> Iterator[Refusal]:
    annotation, named = update.delta(CLASS_ANNOTATION), update.delta(CLASS_NAME)
    moves_to_field = named.old is None and named.new is not None and named.new == annotation.old
    if not (moves_to_field and annotation.new is None):
        yield from _refusal(annotation, "cannot change")
    if named.old is None and annotation.old is None:
        doubt = "That holds only if the cluster gave the claim another class, as its default."
        yield from _refusal(named, "cannot change once it is set", doubt, is_unlikely=True)
    elif named.old is None and not moves_to_field:
        yield from _refusal(named, "must match the old annotation")
    attributes = update.delta(("spec", "volumeAttributesClassName"))
    if attributes.old and not attributes.new:
        doubt = "That holds only once the driver has applied the class."
        yield from _refusal(attributes, "cannot be removed", doubt, is_unlikely=True)


def _service(update: Update) -> Iterator[Refusal]:
    old, new = entries(update.old.get("spec")), entries(update.new.get("spec"))
    if services.has_health_port(old) and services.has_health_port(new):
        port = update.delta(("spec", "healthCheckNodePort"))
        doubt = _MAY_BE_THE_SAME if port.old is ASSIGNED else ""
        yield from _refusal(port, "cannot change", doubt)
    if services.has_address(old) and services.has_address(new):
        # Each of these brings the next with it, so the first is enough.
        yield from [*_addresses(update), *_families(update, old, new)][:1]


def _addresses(update: Update) -> Iterator[Refusal]:
    first, every = (update.delta(("spec", key)) for key in ("clusterIP", "clusterIPs"))
    pairs = zip(items(every.old), items(every.new), strict=False)
    changed = [pair for pair in [*pairs, (first.old, first.new)] if pair[0] != pair[1]]
    if changed:
        is_certain = any(old is not ASSIGNED or new == services.HEADLESS for old, new in changed)
        is_listed = update.manifest.at(every.path).is_written or first.old == first.new
        doubt = "" if is_certain else _MAY_BE_THE_SAME
        delta = every if is_listed and every.old != every.new else first
        yield from _refusal(delta, "cannot change", doubt)


def _families(update: Update, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Refusal]:
    families = update.delta(("spec", "ipFamilies"))
    written = update.stored.manifest.at("spec")
    is_stated = any(written[key].is_written for key in ("ipFamilies", "clusterIPs", "clusterIP"))
    has_moved = families.new and items(families.new)[:1] != items(families.old)[:1]
    if has_moved and old.get("clusterIP") != services.HEADLESS:
        doubt = "" if is_stated else "It is accepted if that is the cluster's first family."
        yield from _refusal(families, "must keep its first item", doubt)
    for key in ("ipFamilies", "clusterIPs"):
        before, after = len(items(old.get(key))), len(items(new.get(key)))
        is_single = new.get("ipFamilyPolicy") == "SingleStack"
        if (after > 1) if is_single else (0 < after < before):
            policy = Delta(("spec", "ipFamilyPolicy"), old.get("ipFamilyPolicy"), None)
            is_sure = is_single or old.get("ipFamilyPolicy") == "RequireDualStack"
            doubt = "" if is_sure else "It is accepted on a single-stack cluster."
            limit = f"keeps its value unless another is written, which {code(key)} now needs"
            yield Refusal(Cause.UPDATE_LIMIT, policy.path, limit, [policy], doubt)


_LINKED_LIMITS: dict[str, Callable[[Update], Iterator[Refusal]]] = {
    CRD: _crd,
    "Job.batch": _job,
    "PersistentVolumeClaim": _claim,
    "Pod": _pod,
    "Service": _service,
}
