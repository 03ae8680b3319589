"""A second StorageClass becomes the default.

The newest one silently wins every claim that names no class. Before Kubernetes 1.26, such claims
are refused.

```diff
+kind: StorageClass
+metadata:
+  annotations: {storageclass.kubernetes.io/is-default-class: "true"}  # so is standard
```

**What to do.** Take the mark off the other class in the same change.

**Not reported.** A handover, and classes that are not deployed together.

**Sources.** [Kubernetes: default StorageClass](https://kubernetes.io/docs/concepts/storage/storage-classes/#default-storageclass)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    code_list,
)

rule = Rule("two-default-storage-classes", __doc__, Severity.WARNING, Effect.BREAKS)

_CLASS = "StorageClass.storage.k8s.io"
_MARKS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)


@rule.on_change(KubernetesObject, _CLASS)
def joins_another_default(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    new = change.after
    if not (new and (mark := _mark(new))) or _mark(change.before):
        return
    others = [
        other
        for other in review.head.beside(new, _CLASS)
        if _mark(other) and other.name != new.name and other.may_meet(new)
    ]
    # Of several new defaults, the last by name speaks for all.
    if others and all(
        _mark(review.change_of(other).before) or other.name < new.name for other in others
    ):
        message = (
            f"{code(new.name)} becomes a default StorageClass beside "
            f"{code_list(other.name for other in others)}, so the newest takes every claim that "
            "names no class. Leave the mark on only one."
        )
        yield Problem(mark, message)


def _mark(class_: KubernetesObject | None) -> Field | None:
    marks = (class_.annotation(mark) for mark in _MARKS) if class_ else iter(())
    return next((mark for mark in marks if mark.text == "true"), None)
