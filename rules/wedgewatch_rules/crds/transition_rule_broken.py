"""An update of a custom resource breaks a CEL transition rule of its CRD.

A rule that mentions `oldSelf` compares the update with the live object, and the API server refuses
the update if it does not hold.

```diff
 kind: Database  # its CRD has `rule: self == oldSelf` on spec.engine
 spec:
-  engine: postgres
+  engine: mysql
```

The nearest CRD in the repository counts. Both sides get its defaults first. A rule that cannot be
evaluated is listed as unchecked. It is a warning if the CRD lies only among tests, examples or
docs, or if this same change adds the rule.

**What to do.** Keep the value, or add an object with a new name and move to it.

**Not reported.** A field that is added or removed, unless a rule above it or `optionalOldSelf` sees
that. A reordered set or map list. Hooks, forced objects, kinds whose CRD is not in the repository,
and Config Connector's kinds, whose webhooks fill in more than the CRD says.

**Sources.**
[Transition rules](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#transition-rules)
"""

import re
from collections.abc import Iterator
from typing import Any

from bot.model import (
    Change,
    Effect,
    FieldPath,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    Unchecked,
    When,
    code,
    format_path,
)
from wedgewatch_rules.api_server.refusals.refusal import Refusal, common_field, first_field
from wedgewatch_rules.api_server.refusals.verdicts import placeholder_doubt
from wedgewatch_rules.api_server.simulation.merging import Mode, merge
from wedgewatch_rules.api_server.simulation.shapes import ANY, shape_of
from wedgewatch_rules.api_server.simulation.values import (
    deltas,
    dig,
    entries,
    holds_stand_in,
    items,
)
from wedgewatch_rules.crds._cel import CannotEvaluate, holds
from wedgewatch_rules.crds._schema import (
    LIST_TYPE,
    VALIDATIONS,
    Schema,
    correlated,
    stored,
    versions,
)

rule = Rule("transition-rule-broken", __doc__, Severity.ERROR, Effect.REJECTED)

_SCHEMA = "schema.openAPIV3Schema"
_OLD_SELF = re.compile(r"\boldSelf\b")
_READS_STATUS = re.compile(r"\b(self|oldSelf)\.\??status\b")


@rule.on_change(KubernetesObject)
def update_breaks_a_rule(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    before, after = change.before, change.after
    if not (before and after and _is_judged(after)) or before.at("metadata.name").is_absent:
        return
    definition = review.head.definition_of(after)
    if not definition or not (version := versions(definition.crd).get(after.version)):
        return
    schema = entries(version.at(_SCHEMA).value)
    converts = definition.crd.at("spec.conversion.strategy").text == "Webhook"
    if before.version != after.version and converts:
        if _OLD_SELF.search(repr(schema)):
            reason = f"{code(after.label)} moves to a version that only a webhook can convert it to"
            yield Unchecked(after.source.path, reason)
        return

    earlier = _base_schema(before, review) or schema
    old = stored(stored(before.body, earlier, is_root=True), schema, is_root=True)
    new = stored(merge(old, before.body, after.body, ANY, Mode.of(after)), schema, is_root=True)
    has_status = not version.at("subresources.status").is_absent
    old, new = _visible(old, has_status), _visible(new, has_status)
    for path, node, was, now in correlated(old, new, schema):
        # Server-side apply takes an emptied set or map list away, and its rules with it.
        if now == [] and after.is_applied_server_side and node.get(LIST_TYPE) in ("set", "map"):
            continue
        for validation in map(entries, items(node.get(VALIDATIONS))):
            text = str(validation.get("rule"))
            try:
                if not _is_broken(validation, path, node, was, now):
                    continue
            except CannotEvaluate as error:
                reason = f"the CEL rule {code(text)} on {code(after.label)} was not judged: {error}"
                yield Unchecked(after.source.path, reason)
                continue
            doubt = ""
            if not definition.is_deployed:
                doubt = f"That goes by {code(definition.crd.source.path)}, which may be outdated."
            elif before.version == after.version and repr(text) not in repr(earlier):
                doubt = "It is accepted if it is applied before the CRD's new rule."
            yield _problem(after, validation, path, was, now, doubt)


def _is_judged(obj: KubernetesObject) -> bool:
    is_custom = "." in obj.group and shape_of(obj) == ANY and obj.group != "apiextensions.k8s.io"
    is_updated = not (obj.is_hook or obj.is_forced or obj.is_never_updated)
    return is_custom and is_updated and not obj.group.endswith("cnrm.cloud.google.com")


def _base_schema(before: KubernetesObject, review: Review) -> Schema:
    definition = review.base.definition_of(before)
    version = versions(definition.crd).get(before.version) if definition else None
    return entries(version.at(_SCHEMA).value) if version else {}


def _visible(body: dict[str, Any], has_status: bool) -> dict[str, Any]:
    """What the rules see. A status subresource keeps `status` out of an ordinary update."""
    hidden = ("apiVersion", "metadata", "status") if has_status else ("apiVersion", "metadata")
    rest = {key: value for key, value in body.items() if key not in hidden}
    return rest | {"metadata": {"name": dig(body, "metadata.name")}}


def _is_broken(validation: Schema, path: FieldPath, schema: Schema, old: Any, new: Any) -> bool:
    text, is_optional = str(validation.get("rule")), validation.get("optionalOldSelf") is True
    if not _OLD_SELF.search(text) or (old is None and not is_optional):
        return False
    if holds_stand_in([old, new]):
        raise CannotEvaluate("a value is not known")
    if not path and (_READS_STATUS.search(text) or "apiVersion" in text):
        raise CannotEvaluate("it reads what only the live object holds")
    return not holds(text, schema, old, new, is_optional)


def _problem(
    obj: KubernetesObject, validation: Schema, path: FieldPath, old: Any, new: Any, doubt: str
) -> Problem:
    text = str(validation["rule"])
    found = list(deltas(old, new, path))
    # Of all that changed below the rule's place, those that it names are the cause.
    named = [
        it for it in found if it.path[len(path) :] and str(it.path[-1]) in re.findall(r"\w+", text)
    ]
    found = named or found
    says = code(validation.get("message") or text)
    refusal = Refusal(path, f"has the rule {says}", found, doubt=doubt or placeholder_doubt(found))
    step = Step(
        When.BEFORE_MERGE,
        f"Keep {code(format_path(path) or 'the fields')} of {code(obj.label)}, or add an object "
        "with a new name. Deleting this one can delete what its operator made.",
    )
    return Problem(
        common_field(found, obj),
        refusal.message(obj, refusal.explained(obj), "Keep the value, or add a new object."),
        (text, refusal.evidence),
        severity=refusal.severity,
        steps=(step,),
        written_at=first_field(found, obj),
    )
