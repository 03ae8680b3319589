"""An input that cannot be updated changes, so a resource that holds data is replaced.

The value may be in the code, in a constant elsewhere, or in one stack's settings. It may also be
the id of another resource that is replaced, as a subnet takes its file system along. Networks,
addresses and accounts count too. A Kubernetes object with a fixed name is deleted before it is made
again, which takes it down meanwhile.

```diff
 new aws.rds.Instance("invoices", {
-    storageEncrypted: false,
+    storageEncrypted: true,
 });
```

It blocks where the resource holds data, the provider's [table](pulumi-tables.md) is certain, and a
stack file shows a stack that certainly has the resource. `retainOnDelete` counts only where base
already has it.

**What to do.** Take the edit back. Or add a second resource, move the data, and remove the first
later. Where the data can go, set `retainOnDelete` first or override the check.

**Not reported.** Inputs that update in place, ignored inputs, a default that is written out,
resources without state, Jobs, and Kubernetes objects that Pulumi names itself. An edited value that
cannot be worked out is listed as unchecked, where its input can force a replacement.

**Sources.** [pulumi#13428](https://github.com/pulumi/pulumi/issues/13428),
[pulumi-kubernetes#1567](https://github.com/pulumi/pulumi-kubernetes/issues/1567)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Problem,
    PulumiResource,
    PulumiStack,
    Review,
    Rule,
    Severity,
    Unchecked,
    code,
    code_list,
)
from bot.model.resource import spans_of
from bot.providers.actions import fate_of, replacement_of
from bot.providers.facts import physical_name
from bot.providers.lifecycle import is_retained
from bot.providers.places import place_of
from bot.providers.replacement import is_named_alike
from wedgewatch_rules.pulumi._kinds import listed_under, lost_with
from wedgewatch_rules.pulumi._wording import preview

rule = Rule("forced-replacement", __doc__, Severity.WARNING, Effect.DESTROYS)


@rule.on_change(PulumiResource)
def input_is_create_only(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    resource = change.resource
    data = listed_under("data", resource)
    lost = lost_with(resource)
    if not (lost or resource.provider == "kubernetes") or not (
        found := replacement_of(change.resource, review.plan)
    ):
        return
    if found.guard or found.collides:
        return
    label, severity = code(resource.label), Severity.WARNING
    if lost:
        harm = f", and loses {lost}"
        advice = "Take the edit back, or add a second resource and move over to it."
        is_certain = found.is_certain and not found.before.may_inherit("retainOnDelete")
        severity = Severity.ERROR if data and is_certain else severity
    elif resource.type.endswith(":Job"):
        return
    elif is_named_alike(physical_name(found.before), physical_name(resource)) and not _is_mutable(
        resource
    ):
        harm = (
            ". It has a fixed name, so it is deleted first, and is missing until it is made again"
        )
        advice = "Take the edit back, or give the new object another name."
    elif resource.at("spec.volumeClaimTemplates").is_set and physical_name(resource).is_absent:
        harm, advice = ", under a new name and so on new, empty volumes", "Take the edit back."
    else:
        return
    if is_retained(found.before):
        harm, severity = (
            ". The old one is retained, but the new one starts empty",
            Severity.NOTICE,
        )
    elif resource.options["retainOnDelete"].is_written:
        advice = f"`retainOnDelete` counts only once it has been deployed. {advice}"
    field = found.difference.after
    message = " ".join(filter(None, [f"{found.cause}{harm}.", found.doubt, advice]))
    steps = (
        preview(resource, f"back up {label}, and check whether the preview replaces it.")
        if data
        else ()
    )
    yield Problem(
        field, message, field.evidence, severity=severity, steps=steps, written_at=found.origin
    )


@rule.on_change(PulumiStack)
def input_is_unknown(change: Change[PulumiStack], review: Review) -> Iterator[Unchecked]:
    """One entry a file. It names types, so that all the stacks that share a cause share it."""
    stack, edits = change.resource, dict[str, list[tuple[PulumiResource, str]]]()
    for resource in stack.resources:
        fate = fate_of(resource, review.plan)
        for name in fate.unknown_inputs if fate else ():
            edits.setdefault(resource.source.path, []).append((resource, name))
    for path, found in edits.items():
        names = code_list(sorted({name for _, name in found if name})) or "the inputs"
        types = code_list(sorted({resource.type for resource, _ in found}))
        reason = f"the edit to {names} of {types} cannot be worked out, and may force a replacement"
        holds_data = any(listed_under("data", resource) for resource, _ in found)
        fields = (resource.root[name] if name else resource.root for resource, name in found)
        spans = [span for field in fields for span in spans_of(field)]
        spans += (resource.source.extent() for resource, _ in found)
        spans += (stack.source.locate((key,)) for key in stack.settings)
        yield Unchecked(path, reason, holds_data and bool(stack.name), spans=tuple(spans))


def _is_mutable(resource: PulumiResource) -> bool:
    """The provider can be told to update these in place."""
    kind = resource.type.rpartition(":")[2]
    switch = place_of(resource, f"enable{kind}Mutable")
    return (
        kind in ("ConfigMap", "Secret")
        and not switch.is_absent
        and switch.value not in (False, "false")
    )
