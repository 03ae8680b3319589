"""An admission webhook for one version of a CRD also receives the writes to another.

The API server matches each webhook entry on its own. With the default `matchPolicy: Equivalent`,
it converts a write to a version that the entry names, and calls the entry anyway. So an entry for
`v1alpha2` does not shield the one for `v1alpha1`, whose old handler can refuse a controller's
writes for ever.

```yaml
- name: vroute-v1alpha1.example.com  # also receives every write to v1alpha2
  rules: [{apiGroups: [example.com], apiVersions: [v1alpha1], resources: [routes], ...}]
- name: vroute-v1alpha2.example.com
  rules: [{apiGroups: [example.com], apiVersions: [v1alpha2], resources: [routes], ...}]
```

**What to do.** Where the storage version has its own entry (a warning), set `matchPolicy: Exact` on
the other. Where it has none and a webhook converts the objects (a notice), move the entry and its
handler to the storage version: `Exact` alone would leave that version unchecked. For an entry that
is generated from a `+kubebuilder:webhook` marker, the finding is on the marker, and its fix edits
the marker and every generated copy.

**Not reported.** An entry that is `Exact`, that names the storage version or `*`, or whose
`matchConditions` test `request.requestKind` or `request.requestResource`.

**Sources.** [sreportal#299](https://github.com/golgoth31/sreportal/pull/299),
[Dynamic admission control](https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#matching-requests-matchpolicy)
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.model import (
    CRD,
    Depth,
    Effect,
    Field,
    Fix,
    Kubernetes,
    KubernetesObject,
    Problem,
    Resource,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from wedgewatch_rules.kubernetes._webhooks import CONFIGURATIONS

rule = Rule("webhook-catches-other-versions", __doc__, Severity.WARNING, Effect.LOOPS)

_OPERATIONS = ("CREATE", "UPDATE", "DELETE")
_TESTS_REQUESTED_VERSION = re.compile(r"\brequest\.request(Kind|Resource)\b")


@dataclass(frozen=True)
class _Versioned:
    """A CRD that serves its storage version and at least one other."""

    crd: KubernetesObject
    storage: Field
    others: frozenset[str]

    def versions_matched(self, entry: Field) -> dict[tuple[str, str], set[str]]:
        """The versions that an entry names, by resource or subresource and by operation."""
        group, plural = self.crd.at("spec.group").text, self.crd.at("spec.names.plural").text
        matched: dict[tuple[str, str], set[str]] = {}
        for match in entry["rules"].children():
            # An entry for every group is a policy engine's, not this CRD's own handler.
            resources = match["resources"].texts if group in match["apiGroups"].texts else []
            for name, _, subresource in (resource.partition("/") for resource in resources):
                for operation in _OPERATIONS if name in (plural, "*") else ():
                    if {operation, "*"} & set(match["operations"].texts):
                        key = subresource.strip("*"), operation
                        matched.setdefault(key, set()).update(match["apiVersions"].texts)
        return matched

    def includes_storage(self, versions: set[str]) -> bool:
        return bool({self.storage["name"].text, "*"} & versions)


@rule.condition(KubernetesObject, *CONFIGURATIONS, watches=(CRD, *CONFIGURATIONS))
def entry_sees_storage_version(configuration: KubernetesObject, side: Side) -> Iterator[Problem]:
    crds = list(_versioned_crds(configuration, side))
    environment = side.environment_of(configuration)
    neighbours = environment.find(configuration.type, depth=Depth.OWN_FILES).resources
    siblings = [
        entry
        for neighbour in neighbours
        if neighbour is configuration or neighbour.identity != configuration.identity
        for entry in neighbour.at("webhooks").children()
    ]
    for entry in filter(_takes_equivalent_versions, configuration.at("webhooks").children()):
        problems = [found for crd in crds if (found := _problem(entry, crd, siblings))]
        for problem in sorted(problems, key=lambda problem: problem.fix is None)[:1]:
            yield _on_marker(problem, side.part(Kubernetes).marker_of(entry))


def _on_marker(problem: Problem, marker: Resource | None) -> Problem:
    """The next `make manifests` would undo an edit to the YAML alone."""
    if marker is None:
        return problem
    policy = marker.at("matchPolicy")
    fix = problem.fix and Fix(problem.fix.title, policy.set("Exact"), *problem.fix.edits)
    return replace(problem, fix=fix, written_at=policy, cause=None)


def _versioned_crds(configuration: KubernetesObject, side: Side) -> Iterator[_Versioned]:
    """Of several copies of a CRD, the one that lies nearest to the configuration counts."""
    copies = configuration.neighbours_among(side.at_hand(CRD))
    for crd in {copy.name: copy for copy in reversed(copies)}.values():
        served = [
            version
            for version in crd.at("spec.versions").children()
            if version["served"].value is True
        ]
        others = {
            version["name"].text or "" for version in served if version["storage"].value is not True
        }
        for storage in (
            version for version in served if version["storage"].value is True and others
        ):
            yield _Versioned(crd, storage, frozenset(others))


def _takes_equivalent_versions(entry: Field) -> bool:
    # The v1beta1 API defaulted to Exact.
    is_v1 = (entry.resource.at("apiVersion").text or "").endswith("/v1")
    policy = entry["matchPolicy"]
    conditions = " ".join(
        condition["expression"].text or "" for condition in entry["matchConditions"].children()
    )
    is_equivalent = policy.text == "Equivalent" or (policy.is_absent and is_v1)
    return is_equivalent and not _TESTS_REQUESTED_VERSION.search(conditions)


def _problem(entry: Field, crd: _Versioned, siblings: list[Field]) -> Problem | None:
    matched = crd.versions_matched(entry)
    caught = {
        key
        for key, matching in matched.items()
        if matching & crd.others and not crd.includes_storage(matching)
    }
    if not caught:
        return None
    storage = crd.storage["name"]
    named = code_list(sorted(set().union(*(matched[key] for key in caught)) & crd.others))
    start = (
        f"The webhook {entry['name'].shown} is for {named}, but it will also receive every "
        f"{storage.shown} write to {code(crd.crd.name)}, converted, and can refuse a controller's "
        "writes for ever."
    )
    at, cause = entry["matchPolicy"], crd.storage["storage"]
    if any(
        crd.includes_storage(versions)
        for sibling in siblings
        for key, versions in crd.versions_matched(sibling).items()
        if key in caught
    ):
        message = f"{start} {storage.shown} has its own webhook, so set `matchPolicy: Exact` here."
        fix = Fix("Set `matchPolicy: Exact`", at.set("Exact"))
        return Problem(at, message, (crd.crd.name, storage.text, "covered"), fix, cause=cause)
    if crd.crd.at("spec.conversion.strategy").text != "Webhook":
        return None
    message = f"{start} Move it to {storage.shown}: `Exact` would leave that version unchecked."
    return Problem(at, message, (crd.crd.name, storage.text), severity=Severity.NOTICE, cause=cause)
