"""A security group is replaced while instances still use it, so its deletion fails.

Even its description cannot be updated. A launch template takes the new group, but the instances
that it launched keep the old one. A group with a fixed name is deleted first, before anything can
let go of it. Either way the update waits, and then fails with `DependencyViolation`.

```diff
-firewall = aws.ec2.SecurityGroup("runners", description="Build runners")
+firewall = aws.ec2.SecurityGroup("runners", description="Build and test runners")
```

**What to do.** Take the edit back. Or add a second group, move everything over, and remove the
first.

**Not reported.** A group that only rules, or nothing in the stack, refers to.

**Sources.** [Recreating a security group](https://www.pulumi.com/registry/packages/aws/api-docs/ec2/securitygroup/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, PulumiResource, Review, Rule, Severity, code
from bot.providers.actions import replacement_of
from bot.providers.dependents import uses_of
from bot.providers.facts import physical_name
from bot.providers.replacement import is_named_alike
from wedgewatch_rules.pulumi._kinds import listed_under

rule = Rule("replacement-in-use", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(PulumiResource)
def cannot_be_deleted(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    group = change.resource
    found = replacement_of(group, review.plan) if listed_under("held", group) else None
    if not found or found.guard or found.follows:
        return
    is_deleted_first = is_named_alike(physical_name(found.before), physical_name(group))
    for user in group.beside:
        stays = review.change_of(user).before and not replacement_of(user, review.plan)
        if stays and any(group in gap.resources for _, gap in uses_of(user)):
            holders = listed_under("holders", user)
            if holders or (is_deleted_first and not listed_under("held", user)):
                who = f"{holders} {code(user.label)} launched" if holders else code(user.label)
                message = (
                    f"{found.cause}. Deleting the old one will fail while it is used by {who}. "
                    "Take the edit back, or add a second one and move over to it."
                )
                yield Problem(found.origin, message, found.origin.evidence)
                return
