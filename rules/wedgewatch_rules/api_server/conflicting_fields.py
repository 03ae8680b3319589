"""Two fields of an object are at odds, so the API server refuses it.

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
from dataclasses import replace
from typing import NamedTuple

from bot.cluster.applier.apply import Apply
from bot.cluster.applier.merging import Mode
from bot.cluster.refusal import CONFLICTS, Cause, Refusal
from bot.cluster.validation import conflicts
from bot.cluster.values import ASSIGNED, dig
from bot.model import (
    Change,
    Effect,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from wedgewatch_rules.api_server._creates import create_of
from wedgewatch_rules.api_server._updates import update_of
from wedgewatch_rules.shared.commands import kubectl, recreation, reference
from wedgewatch_rules.shared.refusals import evidence_of, explained, refused, severity_of

rule = Rule("conflicting-fields", __doc__, Severity.ERROR, Effect.REJECTED)


class _Way(NamedTuple):
    advice: str
    fix: Fix | None = None
    steps: tuple[Step, ...] = ()


@rule.on_change(KubernetesObject, *conflicts.TYPES)
def fields_disagree(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (update := update_of(change, review)):
        return
    after, causes = update.after, set(CONFLICTS)
    if after.is_forced:
        # A recreate leaves nothing over, so only what head itself says can conflict.
        update = replace(update, mode=Mode.REPLACE)
        causes.remove(Cause.STAYS_HEADLESS)
    for refusal in update.refusals(*causes):
        way = _way_out(update, refusal)
        yield Problem(
            after.at(refusal.path),
            refused(refusal, after, way.advice),
            evidence_of(refusal),
            way.fix,
            severity_of(refusal),
            steps=way.steps,
        )


@rule.on_change(KubernetesObject, *conflicts.TYPES)
def new_fields_disagree(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (obj := change.after) or update_of(change, review):
        return
    earlier = (create_of(old, review.base) for old in review.predecessors(change))
    known = {refusal.path for create in earlier for refusal in create.refusals(*CONFLICTS)}
    for refusal in create_of(obj, review.head).refusals(*CONFLICTS):
        field = obj.at(refusal.path)
        message = f"The API server will refuse {code(obj.label)}: {explained(refusal, obj)}."
        is_stray = refusal.cause is Cause.STRAY_ROLLING_UPDATE
        fix = Fix("Remove `rollingUpdate`", field.remove()) if is_stray else None
        if refusal.path not in known:
            yield Problem(field, message, evidence_of(refusal), fix, severity_of(refusal))


def _way_out(update: Apply, refusal: Refusal) -> _Way:
    if refusal.cause is Cause.STRAY_ROLLING_UPDATE:
        return _clear_rolling_update(update, refusal)
    if refusal.cause is Cause.STAYS_HEADLESS:
        return _Way("Recreate it, or add a second Service.", steps=(recreation(update.after),))
    if dig(update.new, ("spec", "selector", "matchLabels", refusal.path[-1])) is ASSIGNED:
        return _Way("Keep `labels`, to which the server added that one.")
    return _Way("Keep the label, and add another one if you need it.")


def _clear_rolling_update(update: Apply, refusal: Refusal) -> _Way:
    obj, field = update.after, update.after.at(refusal.path)
    if field.is_written:
        return _Way("Remove it.", Fix("Remove `rollingUpdate`", field.remove()))
    if update.mode is Mode.CLIENT_SIDE:
        return _Way("Set it to `null`.", Fix("Set `rollingUpdate: null`", field.set(None)))
    key, type_ = refusal.path[1], refusal.deltas[0].new
    patch = json.dumps({"spec": {key: {"type": type_, "rollingUpdate": None}}})
    command = kubectl(obj, "patch", reference(obj), f"--patch={patch}")
    step = Step(When.BEFORE_APPLY, f"Switch {code(obj.label)} to {code(type_)} by hand.", command)
    return _Way("Patch the live object first.", steps=(step,))
