"""The API server accepts an edit, and the live object stays as it was.

```diff
 kind: Service
 spec:
-  clusterIP: None  # it stays headless
```

| Edit | What stays |
| --- | --- |
| `clusterIP: None` is removed | The Service stays headless. |
| A key is removed from a Secret's `stringData` | The key stays in `data`. |
| A pod template loses `serviceAccountName` | The old account, through an alias. |
| A NetworkPolicy without `policyTypes` gains or loses `egress` | The types of its creation. |
| A CertificateSigningRequest's `spec` changes | The whole old `spec`. |

**What to do.** Write the value out, or run the command in the rollout note.

**Not reported.** An object that is made anew, one that is replaced whole where that clears the
field, and `stringData` under Flux, which moves it into `data` first.

**Sources.** [kubernetes#89938](https://github.com/kubernetes/kubernetes/issues/89938),
[kubernetes#72519](https://github.com/kubernetes/kubernetes/issues/72519)
"""

import json
from collections.abc import Iterator

from bot.cluster.applier.apply import Apply
from bot.cluster.defaulting.services import HEADLESS
from bot.cluster.values import ASSIGNED, deltas, dig, entries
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
    code_list,
)
from wedgewatch_rules.api_server._updates import update_of
from wedgewatch_rules.shared.commands import kubectl, recreation, reference
from wedgewatch_rules.shared.fates import is_replaced

rule = Rule("update-ignored", __doc__, Severity.WARNING, Effect.IGNORED)

_POD_SPECS = {
    **{
        f"{kind}.apps": "spec.template.spec"
        for kind in ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet")
    },
    "CronJob.batch": "spec.jobTemplate.spec.template.spec",
}


def _applied(change: Change[KubernetesObject], review: Review) -> Apply | None:
    """None where the object is made anew, so that nothing can be left over."""
    return None if is_replaced(change.resource, review) else update_of(change, review)


@rule.on_change(KubernetesObject, "Service")
def stays_headless(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    update = _applied(change, review)
    if not update or dig(update.new, "spec.type") != "ClusterIP":
        return
    if (dig(update.new, "spec.clusterIP"), dig(update.afresh, "spec.clusterIP")) == (
        HEADLESS,
        ASSIGNED,
    ):
        service = update.after
        message = (
            f"{code(service.label)} will stay headless: without `clusterIP`, the server keeps the "
            "old value. Recreate it to get an address."
        )
        yield Problem(service.at("spec.clusterIP"), message, steps=(recreation(service),))


@rule.on_change(KubernetesObject, "Secret")
def key_stays(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    # Flux turns `stringData` into `data` before it applies.
    if not (update := _applied(change, review)) or update.after.target.applier.tool == "flux":
        return
    secret, wanted = update.after, entries(update.afresh.get("data"))
    if left := [key for key in entries(update.new.get("data")) if key not in wanted]:
        patch = json.dumps({"data": dict.fromkeys(left)})
        command = kubectl(secret, "patch", reference(secret), f"--patch={patch}")
        step = Step(
            When.AFTER_APPLY, f"Remove {code_list(left)} from {code(secret.label)}.", command
        )
        message = (
            f"{code_list(left)} will stay in {code(secret.label)}. The server moved `stringData` "
            "into `data`, where an apply does not look. Remove it by hand, or use `data`."
        )
        yield Problem(secret.at(("stringData", left[0])), message, steps=(step,))


@rule.on_change(KubernetesObject, *_POD_SPECS)
def account_stays(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (update := _applied(change, review)):
        return
    path = f"{_POD_SPECS[update.after.type]}.serviceAccountName"
    field = update.after.at(path)
    if field.text or not update.before.at(path).text or dig(update.afresh, path):
        return
    if (account := dig(update.new, path)) not in (None, "default"):
        message = (
            f"The pods of {code(update.after.label)} will keep running as {code(account)}: the "
            "server restores it from the old alias `serviceAccount`. Name the account instead."
        )
        yield Problem(field, message, fix=Fix("Name the `default` account", field.set("default")))


@rule.on_change(KubernetesObject, "NetworkPolicy.networking.k8s.io")
def policy_types_stay(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (update := _applied(change, review)):
        return
    field, wanted = update.after.at("spec.policyTypes"), dig(update.afresh, "spec.policyTypes")
    if field.is_absent and dig(update.new, field.path) != wanted:
        harm = (
            "its `egress` rules will do nothing"
            if "Egress" in wanted
            else "it will deny all egress"
        )
        message = (
            f"{code(update.after.label)} keeps the `policyTypes` that it got on creation, so "
            f"{harm}. Write them out."
        )
        yield Problem(field, message, fix=Fix("Write out `policyTypes`", field.set(wanted)))


@rule.on_change(KubernetesObject, "CertificateSigningRequest.certificates.k8s.io")
def request_stays(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if update := _applied(change, review):
        for delta in list(deltas(update.old.get("spec"), update.afresh.get("spec"), ("spec",)))[:1]:
            request = update.after
            message = f"The server discards edits to the `spec` of {code(request.label)}."
            steps = (recreation(request),)
            yield Problem(request.at(delta.path), f"{message} Recreate it.", steps=steps)
