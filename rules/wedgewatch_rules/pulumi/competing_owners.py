"""Two resources manage the same thing, so each update undoes the other's work.

An inline list says that its items are the only ones. A standalone resource adds another, which the
next update of the list removes, and so on. Rules and grants come and go between deployments.

```typescript
const web = new aws.ec2.SecurityGroup("web", { ingress: [https] });
new aws.ec2.SecurityGroupRule("metrics", { type: "ingress", securityGroupId: web.id });
```

[The table](../rules/wedgewatch_rules/pulumi/competing_owners.yaml) has the known pairs.

**What to do.** Keep one form: move the inline items to resources of their own, or the other way.

**Not reported.** A resource that belongs to another object, a group that is only a rule's source,
an inline list that `ignoreChanges` covers, and two that lie under unknown conditions.

**Sources.** [pulumi-aws#2391](https://github.com/pulumi/pulumi-aws/issues/2391), and the providers'
documentation of each type.
"""

from collections.abc import Iterator

from bot.model import Effect, Problem, PulumiResource, Reach, Rule, Severity, Side, code, load_table
from wedgewatch_rules.pulumi._conditions import alike, is_of, naming

rule = Rule("competing-owners", __doc__, Severity.WARNING, Effect.LOOPS)

_ADVICE = "so each update undoes the other. Keep one of the two forms."


@rule.condition(PulumiResource)
def two_manage_one_thing(owner: PulumiResource, _: Side) -> Iterator[Problem]:
    for row in load_table(__file__, "competing_owners.yaml"):
        if owner.is_lookup or not is_of(owner, row["type"]):
            continue
        if (
            "input" in row
            and (inline := owner.at(row["input"])).is_set
            and not owner.may_ignore(row["input"])
        ):
            for link in naming(owner, row["named-by"]):
                message = (
                    f"{code(link.resource.label)} adds to {code(inline.name)} of "
                    f"{code(owner.label)}, "
                    f"which lists its own, {_ADVICE}"
                )
                yield Problem(inline, message, cause=link, evidence=link.resource.label)
        for rival in alike(owner, row["rival"], row["same"]) if "rival" in row else ():
            is_exclusive = owner.reach is rival.reach is Reach.CONDITIONAL
            is_second = rival.type == owner.type and _order(rival) < _order(owner)
            if not (is_exclusive or is_second):
                message = (
                    f"{code(rival.label)} sets what {code(owner.label)} owns as a whole, {_ADVICE}"
                )
                yield Problem(owner.root, message, cause=rival.root, evidence=rival.label)


def _order(resource: PulumiResource) -> int:
    return resource.stack.resources.index(resource)
