"""An existing stack or provider moves to another region.

Depending on the provider's version, its resources are replaced in the new region, or Pulumi looks
for them there and leaves the real ones stranded.

```diff
 config:
-  aws:region: eu-west-1
+  aws:region: eu-central-1
```

It covers `region`, `location`, `zone` and `project` of the AWS, Azure and Google providers, and a
resource that is given a provider in another region.

**What to do.** Make a new stack for the new region, move the data, and then destroy the old stack.

**Not reported.** A new stack, the same value in another place, and a setting that no resource uses
because each names its own.

**Sources.** [pulumi-aws#3777](https://github.com/pulumi/pulumi-aws/issues/3777),
[pulumi-aws#4000](https://github.com/pulumi/pulumi-aws/issues/4000),
[pulumi-aws#5656](https://github.com/pulumi/pulumi-aws/issues/5656)
"""

from collections.abc import Iterator
from dataclasses import replace

from bot.model import (
    Change,
    Effect,
    Field,
    Problem,
    PulumiResource,
    PulumiStack,
    Review,
    Rule,
    Severity,
    code,
)
from bot.providers.lifecycle import is_kept
from bot.providers.replacement import as_place, place_of

rule = Rule("region-changed", __doc__, Severity.WARNING, Effect.DESTROYS)

_SETTINGS = {
    "aws": ("region",),
    "aws-native": ("region",),
    "azure": ("location",),
    "azure-native": ("location",),
    "gcp": ("region", "zone", "project"),
}


@rule.on_change(PulumiStack)
def stack_moves(change: Change[PulumiStack], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    for provider, keys in _SETTINGS.items():
        for key in keys if before and after else ():
            assert before and after
            old, new = (it.root[f"{provider}:{key}"] for it in (before, after))
            own = [it for it in after.resources if it.provider == provider and not it.is_lookup]
            # Libraries that are not read make resources too.
            is_used = not own or any(
                _takes(it, key, after) and review.change_of(it).before for it in own
            )
            if _moves(old, new) and is_used:
                yield _problem(old, new, f"The stack {code(after.name)}")


@rule.on_change(PulumiResource)
def provider_moves(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after and is_kept(change)):
        return
    for key in _SETTINGS.get(after.type.removeprefix("pulumi:providers:"), ()):
        if _moves(before.at(key), after.at(key)):
            yield _problem(before.at(key), after.at(key), code(after.label))
    for key in _SETTINGS.get(after.provider, ())[:1] if not after.is_lookup else ():
        old, new = place_of(before, key), place_of(after, key)
        is_other_provider = review.change_of(new.resource).before is not old.resource
        if is_other_provider and after.at(key).is_absent and _moves(old, new):
            written_at = after.options["provider" if after.options["provider"].is_set else "parent"]
            yield replace(
                _problem(old, new, code(after.label)), at=after.root, written_at=written_at
            )


def _takes(resource: PulumiResource, key: str, stack: PulumiStack) -> bool:
    names_its_own = any(
        resource.at(it).is_set for it in {key, key if key == "project" else "location"}
    )
    return place_of(resource, key).resource is stack and not names_its_own


def _moves(old: Field, new: Field) -> bool:
    return bool(old.text and new.text) and as_place(old) != as_place(new)


def _problem(old: Field, new: Field, subject: str) -> Problem:
    message = (
        f"{subject} moves from {old.shown} to {new.shown}, so what it has made is replaced, or "
        "stranded where it is. Make a new stack there instead, and move the data."
    )
    return Problem(new, message, new.text)
