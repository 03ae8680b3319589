"""A webhook that fails closed must admit its own pods, so once they are down they cannot return.

A node failure or a drain then stops the creation of every pod that the webhook covers, until
somebody deletes its configuration by hand.

```diff
 rules: [{operations: [CREATE], apiGroups: [""], resources: [pods]}]
-failurePolicy: Ignore
+failurePolicy: Fail
```

**What to do.** Leave the webhook's own namespace out, with a `namespaceSelector`.

**Not reported.** `failurePolicy: Ignore`, a webhook behind a URL, `matchConditions`, and selectors
that leave its pods out or that rest on labels which the repository does not show.

**Sources.** [Kubernetes: avoiding deadlocks](https://kubernetes.io/docs/concepts/cluster-administration/admission-webhooks-good-practices/#avoid-self-mutations)
"""

from collections.abc import Iterator

from bot.cluster.selectors import has_labels, selects
from bot.model import (
    Effect,
    Field,
    Fix,
    KubernetesObject,
    OpenMap,
    Problem,
    Rule,
    Severity,
    Side,
    Unknown,
)
from wedgewatch_rules.kubernetes._webhooks import CONFIGURATIONS
from wedgewatch_rules.shared.pods import LONG_RUNNING, pod_labels

rule = Rule("webhook-blocks-own-pods", __doc__, Severity.WARNING, Effect.LOOPS)

_NAME_LABEL = "kubernetes.io/metadata.name"


@rule.condition(KubernetesObject, *CONFIGURATIONS, beside=("Namespace", *LONG_RUNNING))
def guards_its_own_pods(configuration: KubernetesObject, side: Side) -> Iterator[Problem]:
    for webhook in configuration.at("webhooks").children():
        service, policy = webhook.at("clientConfig.service"), webhook["failurePolicy"]
        namespace = service["namespace"].text
        if (
            not namespace
            or policy.raw not in (None, "Fail")
            or webhook["matchConditions"].children()
        ):
            continue
        if not any(map(_covers_pod_creation, webhook["rules"].children())):
            continue
        pods = _pod_labels(service["name"].text, configuration, side)
        labels = _namespace_labels(namespace, configuration, side)
        if selects(webhook["namespaceSelector"], labels) and selects(
            webhook["objectSelector"], pods
        ):
            message = (
                f"Once the pods behind {service['name'].shown} are down, they cannot come back: "
                f"{webhook['name'].shown} fails closed, and must admit them. Leave its own "
                "namespace out."
            )
            exclusion = {"key": _NAME_LABEL, "operator": "NotIn", "values": [namespace]}
            fix = Fix(
                "Leave its namespace out",
                webhook.at("namespaceSelector.matchExpressions").append(exclusion),
            )
            # A chart's namespace is chosen at install.
            yield Problem(policy, message, fix=None if configuration.provenance.chart else fix)


def _covers_pod_creation(entry: Field) -> bool:
    wanted = {
        "operations": {"CREATE", "*"},
        "apiGroups": {"", "*"},
        "resources": {"pods", "*", "*/*"},
    }
    return entry["scope"].text != "Cluster" and all(
        value & {*entry[key].texts} for key, value in wanted.items()
    )


def _pod_labels(service: str | None, configuration: KubernetesObject, side: Side) -> object:
    selectors = (
        candidate.at("spec.selector")
        for candidate in side.beside(configuration, "Service")
        if candidate.name == service
    )
    workloads = side.beside(configuration, *LONG_RUNNING)
    found = (
        labels
        for selector in selectors
        for labels in map(pod_labels, workloads)
        if has_labels(selector, labels)
    )
    return next(found, Unknown())


def _namespace_labels(name: str, configuration: KubernetesObject, side: Side) -> object:
    for namespace in (
        declared for declared in side.beside(configuration, "Namespace") if declared.name == name
    ):
        written = namespace.at("metadata.labels").children()
        return {**{label.path[-1]: label.raw for label in written}, _NAME_LABEL: name}
    return OpenMap({_NAME_LABEL: name})
