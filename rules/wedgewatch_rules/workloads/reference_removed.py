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

import re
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
    Side,
    Unknown,
    code,
    walk,
)
from wedgewatch_rules.shared.pods import WORKLOADS, Reference, entries_of, near, references_of

rule = Rule("reference-removed", __doc__, Severity.WARNING, Effect.BREAKS)

# The suffix of a Kustomize generator.
_HASH = re.compile(r"-[bcdfghkmt2456789]{10}$")
_ROUTES = (
    "Ingress.networking.k8s.io",
    *(f"{protocol}Route.gateway.networking.k8s.io" for protocol in ("HTTP", "GRPC", "TCP", "TLS")),
)


@rule.on_change(KubernetesObject, "ConfigMap", "Secret")
def pods_need_what_is_gone(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (before := change.before):
        return
    if after := change.after or _rehashed(before, review):
        yield from _lost_keys(before, after, review)
    elif not _is_made_otherwise(before, review):
        for workload, reference in _needs(before, review.head, before.name, _unhashed(before)):
            message = (
                f"New pods of {code(workload.label)} will not start, because they need "
                f"{reference.name.shown}, a {before.kind} that is no longer deployed. Update the "
                "reference."
            )
            yield Problem(reference.name, message, before.name, cause=before.at("metadata.name"))


def _lost_keys(
    before: KubernetesObject, after: KubernetesObject, review: Review
) -> Iterator[Problem]:
    old, new = entries_of(before), entries_of(after)
    is_unseen = after.is_never_updated or any(
        isinstance(section.raw, Unknown) for section in after.root.children()
    )
    if is_unseen or old.keys() <= new.keys():
        return
    for workload, reference in _needs(after, review.head, after.name):
        if (key := reference.key) and key.text and key.text in old.keys() - new.keys():
            message = (
                f"New pods of {code(workload.label)} will not start, because they need the key "
                f"{key.shown}, which {code(after.label)} no longer has. Update the reference."
            )
            cause = after.at(old[key.text].path)
            yield Problem(
                key, message, (before.name, key.text), severity=Severity.ERROR, cause=cause
            )


def _needs(
    config: KubernetesObject, side: Side, *names: str
) -> Iterator[tuple[KubernetesObject, Reference]]:
    for workload in near(config, side, *WORKLOADS):
        for reference in references_of(workload):
            if (
                reference.type == config.type
                and reference.name.text in names
                and not reference.is_optional
            ):
                yield workload, reference


def _unhashed(config: KubernetesObject) -> str:
    return config.name if config.target.is_loose else _HASH.sub("", config.name)


def _rehashed(gone: KubernetesObject, review: Review) -> KubernetesObject | None:
    """What the same generator makes now."""
    added = (
        new
        for new in review.added(gone.type)
        if (new.target, new.namespace) == (gone.target, gone.namespace)
    )
    return next((new for new in added if _unhashed(new) == _unhashed(gone)), None)


@rule.on_change(KubernetesObject, "Service")
def route_needs_what_is_gone(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    service = change.resource
    if change.after or _is_made_otherwise(service, review):
        return
    heirs = [
        added
        for added in review.added("Service")
        if (added.target, added.source.path) == (service.target, service.source.path)
    ]
    for route in near(service, review.head, *_ROUTES):
        for name in (backend for backend in _backends(route) if backend.text == service.name):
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
        yield from (path.at("backend.service.name") for path in entry.at("http.paths").children())
        for backend in entry["backendRefs"].children():
            if backend["kind"].text in (None, "Service") and backend["namespace"].text in (
                None,
                route.namespace,
            ):
                yield backend["name"]


def _is_made_otherwise(gone: KubernetesObject, review: Review) -> bool:
    """By a custom resource that the change adds or edits, and that bears or mentions its name."""
    edited = (
        edit.after
        for edit in review.changes
        if edit.is_edit and isinstance(edit.after, KubernetesObject)
    )
    makers = (
        obj
        for obj in edited
        if obj.is_custom and obj.type not in (*_ROUTES, *WORKLOADS) and obj.may_meet(gone)
    )
    return any(value == gone.name for maker in makers for _, value in walk(maker.body))
