"""A Service that reached pods no longer does, by its selector or by a named port.

Everything applies and every pod is ready, but the Service has no endpoints.

```diff
 ports:
-  - name: http  # the Service says targetPort: http
+  - name: web
     containerPort: 8080
```

**What to do.** Change the Service and the pods together.

**Not reported.** A Service that matched nothing in base either, a selector on labels that
controllers add, such as `statefulset.kubernetes.io/pod-name`, a named port that gets another
number, and a workload that gives way to a custom resource, whose operator may make the pods.

**Sources.** [Kubernetes: debug Services](https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/)
"""

from collections.abc import Iterator

from bot.cluster.selectors import has_labels
from bot.model import (
    Change,
    Depth,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
)
from wedgewatch_rules.shared.pods import WORKLOADS, containers_of, labels_of, near, pod_labels

rule = Rule("service-loses-pods", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject, "Service", *WORKLOADS)
def endpoints_vanish(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if change.before is None:
        return
    if change.before.type == "Service":
        yield from _judge(change, review)
        return
    for service in near(change.before, review.head, "Service"):
        own = review.change_of(service)
        if not own.is_edit and _may_select(service, change.before):
            yield from _judge(own, review)


def _judge(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (
        before
        and after
        and all(version.at("spec.selector").children() for version in (before, after))
    ):
        return
    had = [pods for pods in near(before, review.base, *WORKLOADS) if _selected(before, pods)]
    if not had:
        return
    moved = filter(None, (review.change_of(workload).after for workload in had))
    has = [
        workload
        for workload in (*near(after, review.head, *WORKLOADS), *moved)
        if _may_select(after, workload)
    ]
    if has:
        yield from _lost_ports(before, after, had, has, review)
    elif not _may_be_served_otherwise(after, had, review):
        workload = review.change_of(had[0]).after
        message = (
            f"{code(after.label)} will have no endpoints, because its selector no longer matches "
            f"the pods of {code(had[0].label)} or any others. Change the selector and the pods "
            "together."
        )
        yield Problem(
            after.at("spec.selector"),
            message,
            cause=labels_of(workload) if workload else had[0].root,
        )


def _lost_ports(
    before: KubernetesObject,
    after: KubernetesObject,
    had: list[KubernetesObject],
    has: list[KubernetesObject],
    review: Review,
) -> Iterator[Problem]:
    old, new = _named_ports(had), _named_ports(has)
    broken = {port["targetPort"].text for port in before.at("spec.ports").children()} - old.keys()
    for target in (port["targetPort"] for port in after.at("spec.ports").children()):
        if (
            target.text is None
            or target.text in new
            or target.text in broken
            or "${" in target.text
        ):
            continue
        was = old.get(target.text)
        heirs = [
            port
            for port in new.values()
            if was and port["containerPort"].raw == was["containerPort"].raw
        ]
        fix = (
            Fix(f"Target {heirs[0]['name'].shown}", target.set(heirs[0]["name"].text))
            if heirs
            else None
        )
        message = (
            f"{code(after.label)} will have no endpoints for {target.shown}, because no container "
            f"of {code(has[0].label)} has a port of that name. Change both together."
        )
        cause = (
            heirs[0]["name"]
            if heirs
            else was and (review.change_of(was.resource).after or was.resource).at(was.path)
        )
        yield Problem(target, message, target.text, fix, cause=cause)


def _named_ports(workloads: list[KubernetesObject]) -> dict[str, Field]:
    ports = (
        port
        for workload in workloads
        for container in containers_of(workload)
        for port in container["ports"].children()
    )
    return {name: port for port in ports if (name := port["name"].text)}


def _selected(service: KubernetesObject, workload: KubernetesObject) -> bool:
    """Whether it matches in every label whose value the repository decides."""
    selector, written = service.at("spec.selector"), labels_of(workload).raw
    if not isinstance(written, dict):
        return False
    labels = {
        key: selector[key].raw if key not in written and selector[key].is_set else value
        for key, value in pod_labels(workload).items()
    }
    return _may_select(service, workload) and has_labels(selector, labels) is True


def _may_select(service: KubernetesObject, workload: KubernetesObject) -> bool:
    selector = service.at("spec.selector")
    if pod := selector["statefulset.kubernetes.io/pod-name"].text:
        is_named = workload.at("metadata.name").text and "${" not in pod + workload.name
        if is_named and pod.rpartition("-")[0] != workload.name:
            return False
    matches = has_labels(selector, pod_labels(workload))
    return matches is not False and workload.may_be_in(service.namespace)


def _may_be_served_otherwise(
    service: KubernetesObject, had: list[KubernetesObject], review: Review
) -> bool:
    files = {workload.source.path for workload in had}
    others = review.head.environment_of(service).find(*WORKLOADS, depth=Depth.OWN_FILES).resources
    if any(_may_select(service, other) for other in others if other.source.path not in files):
        return True
    is_gone = not any(review.change_of(workload).after for workload in had)
    return is_gone and any(
        added.is_custom and added.target == service.target for added in review.added()
    )
