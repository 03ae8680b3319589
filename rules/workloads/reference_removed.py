"""A ConfigMap, a Secret, one of their keys or a backend Service goes, and something still names it.

Running pods carry on. The next one to start does not, perhaps weeks later. A route fails at once.

```diff
 kind: ConfigMap
 data:
-  LOG_LEVEL: info  # a container has a configMapKeyRef to it
```

**What to do.** Update the reference in the same change. A removed key is an error. A removed
object is a warning, since somebody may create it in another way.

**Not reported.** `optional: true`, an object that an ExternalSecret or another custom resource now
names, and one that base did not deploy either.

**Sources.** [concourse-chart#289](https://github.com/concourse/concourse-chart/issues/289)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Unknown,
    code,
    walk,
)
from rules.workloads.pods import WORKLOADS, entries_of, near, references_to

rule = Rule("reference-removed", __doc__, Severity.WARNING, Effect.BREAKS)

_ROUTES = (
    "Ingress.networking.k8s.io",
    *(f"{it}Route.gateway.networking.k8s.io" for it in ("HTTP", "GRPC", "TCP", "TLS")),
)


@rule.on_change(KubernetesObject, "ConfigMap", "Secret")
def pods_need_what_is_gone(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if before is None or (after is None and _is_made_otherwise(before, review)):
        return
    lost = entries_of(before).keys() - entries_of(after).keys() if after else None
    if after and (
        not lost
        or after.is_never_updated
        or any(isinstance(it.raw, Unknown) for it in after.root.children())
    ):
        return
    for workload in near(change.resource, review.head, *WORKLOADS):
        needed = [it for it in references_to(before, workload) if not it.is_optional]
        fails = f"New pods of {code(workload.label)} will not start, because they need"
        if needed and after is None:
            message = (
                f"{fails} {code(before.label)}, which is no longer deployed. Update the reference."
            )
            yield Problem(needed[0].name, message, before.name, cause=before.at("metadata.name"))
        for key in (it.key for it in needed if it.key and after and it.key.text in (lost or ())):
            message = (
                f"{fails} the key {key.shown}, which {code(before.label)} no longer has. Update "
                "the reference."
            )
            cause = change.resource.at(entries_of(before)[key.text or ""].path)
            yield Problem(
                key, message, (before.name, key.text), severity=Severity.ERROR, cause=cause
            )


@rule.on_change(KubernetesObject, "Service")
def route_needs_what_is_gone(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    service = change.resource
    if change.after or _is_made_otherwise(service, review):
        return
    heirs = [
        it
        for it in review.added("Service")
        if (it.target, it.source.path) == (service.target, service.source.path)
    ]
    for route in near(service, review.head, *_ROUTES):
        for name in (it for it in _backends(route) if it.text == service.name):
            message = (
                f"{code(route.label)} will answer with errors, because its backend "
                f"{code(service.label)} is no longer deployed. Update the reference."
            )
            fix = (
                Fix(f"Route to {code(heirs[0].name)}", name.set(heirs[0].name))
                if len(heirs) == 1
                else None
            )
            is_literal = not route.provenance.chart
            yield Problem(
                name,
                message,
                service.name,
                fix if is_literal else None,
                cause=(heirs or [service])[0].at("metadata.name"),
            )


def _backends(route: KubernetesObject) -> Iterator[Field]:
    yield route.at("spec.defaultBackend.service.name")
    for entry in route.at("spec.rules").children():
        yield from (it.at("backend.service.name") for it in entry.at("http.paths").children())
        for backend in entry["backendRefs"].children():
            if backend["kind"].text in (None, "Service") and backend["namespace"].text in (
                None,
                route.namespace,
            ):
                yield backend["name"]


def _is_made_otherwise(gone: KubernetesObject, review: Review) -> bool:
    """By a custom resource that the change adds or edits, and that bears or mentions its name."""
    edited = (
        it.after for it in review.changes if it.is_edit and isinstance(it.after, KubernetesObject)
    )
    makers = (
        it
        for it in edited
        if it.is_custom and it.type not in (*_ROUTES, *WORKLOADS) and it.may_meet(gone)
    )
    return any(value == gone.name for it in makers for _, value in walk(it.body))
