"""An edit leaves two fields of an object at odds, so the API server refuses it.

Often the other field is not in the manifest at all. The server filled it in when the object was
created, and an apply leaves alone what it never wrote.

```diff
 kind: StatefulSet
 spec:
+  updateStrategy:
+    type: OnDelete  # the live object still has the default rollingUpdate
```

It finds a `rollingUpdate` beside a type that has none, a selector that no longer matches the pod
template, and a headless Service that becomes a NodePort or LoadBalancer.

**What to do.** Under client-side apply, `rollingUpdate: null` clears the leftover. Server-side
apply ignores that: patch the live object once, with the command in the rollout note.

**Not reported.** A Deployment that goes to `Recreate` under client-side apply, which clears
`rollingUpdate` by itself, and a base that wrote `rollingUpdate` where head drops it.

**Sources.** [pulumi-kubernetes#2843](https://github.com/pulumi/pulumi-kubernetes/issues/2843)
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bot.model import (
    Change,
    Effect,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    Step,
    When,
    code,
)
from wedgewatch_rules.api_server.refusals.refusal import Refusal, shown
from wedgewatch_rules.api_server.refusals.verdicts import new_refusals, update_of
from wedgewatch_rules.api_server.simulation.merging import Mode
from wedgewatch_rules.api_server.simulation.services import HEADLESS
from wedgewatch_rules.api_server.simulation.update import Update
from wedgewatch_rules.api_server.simulation.values import (
    ASSIGNED,
    Delta,
    dig,
    entries,
    holds_stand_in,
    items,
)
from wedgewatch_rules.shared.commands import kubectl, recreation, reference

rule = Rule("conflicting-fields", __doc__, Severity.ERROR, Effect.REJECTED)

_STRATEGIES = {"Deployment.apps": "strategy", "StatefulSet.apps": "updateStrategy"}
_WORKLOADS = (
    *_STRATEGIES,
    "DaemonSet.apps",
    "ReplicaSet.apps",
    "ReplicationController",
    "Job.batch",
)


@dataclass(frozen=True)
class _Conflict(Refusal):
    """Its `limit` is a whole clause, and its `remedy` a sentence."""

    fix: Fix | None = None
    steps: tuple[Step, ...] = ()


@rule.on_change(KubernetesObject, "Service", *_WORKLOADS)
def fields_disagree(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (update := update_of(change)):
        return
    after = update.after
    if after.is_forced:
        # A recreate leaves nothing over, so only what head itself says can conflict.
        update = Update(update.before, after, Mode.REPLACE)
    for refusal in new_refusals(_conflicts, update, review.head):
        yield Problem(
            after.at(refusal.path),
            refusal.message(after, refusal.limit, refusal.remedy),
            refusal.evidence,
            refusal.fix,
            refusal.severity,
            steps=refusal.steps,
        )


def _conflicts(update: Update, _: Side) -> Iterator[_Conflict]:
    spec = entries(update.new.get("spec"))
    if key := _STRATEGIES.get(update.after.type):
        yield from _strategy(update, key, entries(spec.get(key)))
    yield from (_headless if update.after.type == "Service" else _selector)(update, spec)


def _headless(update: Update, spec: dict[str, Any]) -> Iterator[_Conflict]:
    is_headless = spec.get("clusterIP") == dig(update.old, "spec.clusterIP") == HEADLESS
    if (
        is_headless
        and spec.get("type") in ("NodePort", "LoadBalancer")
        and not update.after.is_forced
    ):
        delta = Delta(("spec", "type"), None, spec["type"])
        limit = f"it stays headless, which a {code(spec['type'])} Service cannot be"
        advice, steps = "Recreate it, or add a second Service.", (recreation(update.after),)
        yield _Conflict(delta.path, limit, [delta], advice, steps=steps)


def _strategy(update: Update, key: str, strategy: dict[str, Any]) -> Iterator[_Conflict]:
    if strategy.get("type") not in ("Recreate", "OnDelete") or "rollingUpdate" not in strategy:
        return
    obj, type_ = update.after, strategy["type"]
    field = obj.at(("spec", key, "rollingUpdate"))
    deltas = [Delta(("spec", key, "type"), None, type_)]
    limit = f"{code(type_)} allows no `rollingUpdate`"
    if field.is_written:
        fix = Fix("Remove `rollingUpdate`", field.remove())
        yield _Conflict(field.path, limit, deltas, "Remove it.", fix=fix)
        return
    limit += ", and the live object keeps the default one"
    patch = json.dumps({"spec": {key: {"type": type_, "rollingUpdate": None}}})
    command = kubectl(obj, "patch", reference(obj), f"--patch={patch}")
    if update.mode is Mode.CLIENT_SIDE:
        fix = Fix("Set `rollingUpdate: null`", field.set(None))
        yield _Conflict(field.path, limit, deltas, "Set it to `null`.", fix=fix)
    else:
        step = Step(
            When.BEFORE_APPLY, f"Switch {code(obj.label)} to {code(type_)} by hand.", command
        )
        yield _Conflict(field.path, limit, deltas, "Patch the live object first.", steps=(step,))


def _selector(update: Update, spec: dict[str, Any]) -> Iterator[_Conflict]:
    labels, selector = entries(dig(spec, "template.metadata.labels")), spec.get("selector")
    if holds_stand_in([spec.get("template", {}), selector]):
        return
    is_plain = update.after.type == "ReplicationController"
    wanted = entries(selector if is_plain else dig(selector, "matchLabels"))
    requirements = [{"key": key, "operator": "In", "values": [it]} for key, it in wanted.items()]
    requirements += map(entries, [] if is_plain else items(dig(selector, "matchExpressions")))
    for key in [str(it.get("key")) for it in requirements if not _meets(labels, it)][:1]:
        path = ("spec", "template", "metadata", "labels", key)
        limit = (
            f"its selector does not match the pod template, whose label {code(key)} is "
            f"{shown(labels.get(key))}"
        )
        advice = "Keep the label, and add another one if you need it."
        if wanted.get(key) is ASSIGNED:
            advice = "Keep `labels`, to which the server added that one."
        yield _Conflict(path, limit, [Delta(path, None, labels.get(key))], advice)


def _meets(labels: dict[str, Any], requirement: dict[str, Any]) -> bool:
    key, values = str(requirement.get("key")), items(requirement.get("values"))
    is_listed = key in labels and labels[key] in values
    verdicts = {"In": is_listed, "NotIn": not is_listed, "Exists": key in labels}
    return (verdicts | {"DoesNotExist": key not in labels}).get(
        str(requirement.get("operator")), True
    )
