"""A ConfigMap or a Secret changes, and the pods that read it once at start are not restarted.

Environment variables and `subPath` mounts keep their first value. The change then takes effect
pod by pod, whenever each happens to restart.

```diff
 kind: ConfigMap  # a Deployment has it in envFrom
 data:
-  LOG_LEVEL: info
+  LOG_LEVEL: debug
```

**What to do.** Restart the workload after the apply, as the rollout note says. For good, put a
checksum of the object in the pod template, or let a Kustomize generator hash its name.

**Not reported.** A pod template that changes too, or that holds the chart's version. Reloader and
Wave, Jobs and CronJobs, a volume that is mounted whole, and values that are encrypted or unknown.

**Sources.** [Helm: automatically roll Deployments](https://helm.sh/docs/howto/charts_tips_and_tricks/#automatically-roll-deployments)
"""

from base64 import b64encode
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
    Step,
    Unknown,
    When,
    code,
    code_list,
    same_value,
    walk,
)
from wedgewatch_rules.shared.commands import kubectl, reference
from wedgewatch_rules.shared.pods import LONG_RUNNING, containers_of, entries_of, near, template_of
from wedgewatch_rules.shared.references import references_to

rule = Rule("config-without-restart", __doc__, Severity.WARNING, Effect.IGNORED)

_RELOADERS = ("reloader.stakater.com/", "wave.pusher.com/")


@rule.on_change(KubernetesObject, "ConfigMap", "Secret")
def pods_keep_old_value(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or before.at("immutable").value is True or after.is_never_updated:
        return
    if after.provenance.declared_by:
        # Pulumi replaces it, and with it the pods that refer to it.
        return
    old, new = entries_of(before), entries_of(after)
    keys = [key for key in new | old if _differs(old.get(key), new.get(key))]
    stale = {}
    for workload in near(after, review.head, *LONG_RUNNING, holding=[after.name]) if keys else ():
        once = set(_keys_read_once(after, workload))
        read = [key for key in keys if None in once or (key in once and key in new)]
        if read and not _restarts(review.change_of(workload)):
            stale[workload] = read[0]
    if not stale:
        return
    key = next(iter(stale.values()))
    message = (
        f"The running pods of {code_list(workload.label for workload in stale)} will not see "
        f"this change to {code(after.label)}, because they read it only at start. Restart them, or "
        "put a checksum of it in their template."
    )
    steps = tuple(
        Step(
            When.AFTER_APPLY,
            f"Restart {code(workload.label)}.",
            kubectl(workload, "rollout", "restart", reference(workload)),
        )
        for workload in stale
    )
    at = after.at((old | new)[key].path)
    yield Problem(after.at(at.path[:1]), message, steps=steps, written_at=at)


def _differs(old: Field | None, new: Field | None) -> bool:
    texts = [_stored(version) if version else "" for version in (old, new)]
    return None not in texts and texts[0] != texts[1]


def _stored(entry: Field) -> str | None:
    """None where it cannot be told. SOPS encrypts an unchanged value anew."""
    if entry.text is None or entry.text.startswith("ENC["):
        return None
    is_plain = entry.path[0] == "stringData"
    return b64encode(entry.text.encode(errors="replace")).decode() if is_plain else entry.text


def _restarts(change: Change[KubernetesObject]) -> bool:
    workload = change.resource
    template = template_of(workload)
    if not (change.before and same_value(template_of(change.before).raw, template.raw)):
        return True
    annotations = [
        *workload.at("metadata.annotations").children(),
        *template.at("metadata.annotations").children(),
    ]
    if any(
        name in str(annotation.path[-1]) and annotation.raw != "false"
        for annotation in annotations
        for name in _RELOADERS
    ):
        return True
    # Others install only a new version of the chart.
    versions = () if workload.target.is_declared else workload.provenance.versions[:1]
    values = [value for _, value in walk(template["metadata"].raw)]
    return workload.at("spec.replicas").raw == 0 or any(
        isinstance(value, Unknown) or (isinstance(value, str) and value.endswith(versions))
        for value in values
    )


def _keys_read_once(config: KubernetesObject, workload: KubernetesObject) -> Iterator[str | None]:
    """Those of which a running pod never sees a later value. None stands for all."""
    mounts = [mount for one in containers_of(workload) for mount in one["volumeMounts"].children()]
    for use in references_to(config, workload):
        path = use.name.path
        if "volumes" not in path:
            yield from [None] if "envFrom" in path else (key.text or "" for key in use.parts)
            continue
        volume = workload.at(path[: path.index("volumes") + 2])["name"].raw
        pinned = {mount["subPath"].text or "" for mount in mounts if mount["name"].raw == volume}
        items = workload.at(path[:-1])["items"].children()
        listed = (item["key"].text or "" for item in items if item["path"].text in pinned)
        yield from listed if items else pinned
