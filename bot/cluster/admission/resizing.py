"""The PersistentVolumeClaimResize plugin, which lets a claim grow only where its class can."""

from collections.abc import Iterator

from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import ASSIGNED, dig
from bot.cluster.write import Update
from bot.model import Depth, code
from bot.model.kubernetes.quantity import Quantity

CLASS_ANNOTATION = ("metadata", "annotations", "volume.beta.kubernetes.io/storage-class")
CLASS_NAME = ("spec", "storageClassName")

_SIZE = ("spec", "resources", "requests", "storage")


def check(update: Update) -> Iterator[Refusal]:
    size = update.delta(_SIZE)
    are_sizes = isinstance(size.old, Quantity) and isinstance(size.new, Quantity)
    if not (update.manifest.type == "PersistentVolumeClaim" and are_sizes and size.new > size.old):
        return
    class_name = dig(update.old, CLASS_ANNOTATION) or dig(update.old, CLASS_NAME)
    is_static = dig(update.old, "spec.volumeName") is not ASSIGNED
    if class_name == "" or (class_name is None and is_static):
        doubt = "" if class_name == "" else "It is accepted if the cluster gave it a default class."
        limit = "cannot grow without a StorageClass"
        yield Refusal(Cause.NO_STORAGE_CLASS, _SIZE, limit, [size], doubt)
    elif isinstance(class_name, str):
        classes = update.side.environment_of(update.manifest).find(
            "StorageClass.storage.k8s.io", name=class_name, depth=Depth.OWN_FILES
        )
        switches = [copy.at("allowVolumeExpansion") for copy in classes.resources]
        is_fixed = [switch.is_absent or switch.value is False for switch in switches]
        if is_fixed and is_fixed[0]:
            doubt = "" if all(is_fixed) else "Another copy of the class allows it."
            limit = f"cannot grow while the class {code(class_name)} lacks `allowVolumeExpansion`"
            yield Refusal(Cause.CLASS_CANNOT_EXPAND, _SIZE, limit, [size], doubt)
