"""Two resources manage the same thing, so each update undoes the other's work.

An inline list says that its items are the only ones. A standalone resource adds another, which the
next update of the list removes, and so on. Rules and grants come and go between deployments.

```typescript
const web = new aws.ec2.SecurityGroup("web", { ingress: [https] });
new aws.ec2.SecurityGroupRule("metrics", { type: "ingress", securityGroupId: web.id });
```

[The table](../rules/wedgewatch_rules/pulumi/competing_owners.yaml) has the known pairs. Two
stacks of a project compete as well, where both set one binding or policy as a whole.

**What to do.** Keep one form: move the inline items to resources of their own, or the other way.

**Not reported.** A resource that belongs to another object, a group that is only a rule's source,
an inline list that `ignoreChanges` covers, and two that lie under unknown conditions.

**Sources.** [pulumi-aws#2391](https://github.com/pulumi/pulumi-aws/issues/2391), and the providers'
documentation of each type.
"""

from collections.abc import Iterator

from bot.model import Effect, Problem, PulumiResource, Reach, Rule, Severity, Side, code, load_table
from bot.providers.places import PLACES, place_of
from wedgewatch_rules.pulumi._conditions import alike, differs_between_stacks, is_of, naming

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


@rule.condition(PulumiResource)
def two_stacks_manage_it(owner: PulumiResource, _: Side) -> Iterator[Problem]:
    for row in load_table(__file__, "competing_owners.yaml") if owner.is_certain else ():
        if not (is_of(owner, row["type"]) and "sets" in row):
            continue
        names = _names_of(owner, row["same"]) or ()
        twins = (twin for stack in owner.stack.others for twin in stack.by_urn.get(owner.urn, ()))
        for twin in twins if names else ():
            own, other = owner.at(row["sets"]), twin.at(row["sets"])
            if _names_of(twin, row["same"]) == names and differs_between_stacks(own, other):
                message = (
                    f"Several stacks set {code(owner.label)} for {code(names[0])}, each as a whole "
                    f"and with its own {code(own.name)}, so each update undoes the other's. Use a "
                    "resource that only adds to it, or keep it in one stack."
                )
                yield Problem(owner.root, message, names)
                return


def _names_of(owner: PulumiResource, inputs: list[str]) -> tuple[str, ...] | None:
    """What it manages. None where that is not known to be the same for every stack."""
    names = []
    for name in (one.rstrip("?") for one in inputs):
        field = owner.at(name)
        field = place_of(owner, name) if field.is_absent and name in PLACES else field
        if not (field.text or (field.is_absent and name not in PLACES)):
            return None
        names.append(field.text or "")
    return tuple(names)


def _order(resource: PulumiResource) -> int:
    return resource.stack.resources.index(resource)
