"""A workload is still written, and no longer deployed, so the applier deletes it.

Its line has left the kustomization, or the value that switches it on has another name now.

```diff
 # values.yaml; the template still asks for .Values.worker.enabled
-worker:
+workers:
   enabled: true
```

**What to do.** Deploy it again. If it is to go, delete its file or switch it off by name.

**Not reported.** A workload whose file goes, that another takes the place of, that another Target
still uses, or that the change switches off with `false`, `0`, a comment or `$patch: delete`. One
that a Service selects is for `service-loses-pods`.

**Sources.** [Flux: prune](https://fluxcd.io/flux/components/kustomize/kustomizations/#prune)
"""

import re
from collections import Counter
from collections.abc import Iterator

from bot.cluster.selectors import has_labels
from bot.model import (
    Change,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
)
from wedgewatch_rules.shared.fates import is_deleted_by_itself
from wedgewatch_rules.shared.pods import LONG_RUNNING, near, pod_labels

rule = Rule("workload-dropped", __doc__, Severity.WARNING, Effect.DESTROYS)

_RUNNING = (*LONG_RUNNING, "CronJob.batch")
_SWITCH = re.compile(r"""(?i)["']?(false|0|no|off|none|null|delete|disabled)["']?\s*(#.*)?$""")


@rule.on_change(KubernetesObject, *_RUNNING)
def leaves_unasked(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj, head = change.resource, review.head
    if change.after or obj.target.is_loose or not is_deleted_by_itself(obj, review):
        return
    has_heir = any(new.target == obj.target for new in review.added(*_RUNNING))
    selectors = (service.at("spec.selector") for service in near(obj, head, "Service"))
    is_served = any(one.children() and has_labels(one, pod_labels(obj)) for one in selectors)
    if has_heir or is_served or not _is_left_over(obj, review) or _is_switched_off(obj, review):
        return
    message = (
        f"{code(obj.label)} will be deleted, because {code(obj.target.name)} no longer renders it, "
        f"though {code(obj.source.path)} still holds it. Deploy it again, or delete that too."
    )
    yield Problem(obj.at("metadata.name"), message)


def _is_left_over(obj: KubernetesObject, review: Review) -> bool:
    path, kubernetes = obj.source.path, review.head.part(Kubernetes)
    old, new = (side.texts([path]).get(path, "") for side in (review.base, review.head))
    declares = re.compile(rf"(?m)^kind: *[\"']?{obj.kind}\b")
    is_written = 0 < len(declares.findall(old)) <= len(declares.findall(new))
    is_unused = obj.provenance.chart or kubernetes.kustomization_above(path)
    return is_written and bool(is_unused) and review.head.has_target(obj.target)


def _is_switched_off(obj: KubernetesObject, review: Review) -> bool:
    kubernetes = review.head.part(Kubernetes)
    owner = kubernetes.owner_of(obj.target)
    paths = {*kubernetes.files_of(obj.target), *([owner.source.path] if owner else [])}
    old, new = (
        Counter(line.strip() for text in side.texts(paths).values() for line in text.splitlines())
        for side in (review.base, review.head)
    )
    return any(
        _SWITCH.fullmatch(line.partition(": ")[2]) or line.lstrip("# ") in old - new
        for line in new - old
    )
