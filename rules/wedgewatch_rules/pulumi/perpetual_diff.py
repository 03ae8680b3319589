"""An input is set that something else changes, so every preview shows a diff.

The provider, or the cloud, writes another value back. `pulumi up` then has work to do on every run,
which hides real changes, and can restart or resize the resource each time. Pulumi does not refresh
by default, so the diff may appear only after a refresh.

```typescript
new aws.eks.Addon("ebs", {
  addonName: "aws-ebs-csi-driver",
  serviceAccountRoleArn: role.arn, // proposed again by each preview
});
```

[The table](../rules/wedgewatch_rules/pulumi/perpetual_diffs.yaml) has the known cases. Most are
counts and sizes that an autoscaler in the same program changes. `perpetual-diffs` in the settings
adds rows.

**What to do.** Add the input to `ignoreChanges`, or do as the finding says. An ignored input is
still used on creation, but later edits to it do nothing.

**Not reported.** An input that is already ignored, or whose options cannot be worked out.
The EKS add-on row rests on one project's report, and current providers may not show it.

**Sources.** [ptd#341](https://github.com/posit-dev/ptd/pull/341),
[ignoreChanges](https://www.pulumi.com/docs/iac/concepts/resources/options/ignorechanges/)
"""

from collections.abc import Iterator
from typing import Any

from bot.model import (
    Effect,
    Field,
    Fix,
    Problem,
    PulumiResource,
    Rule,
    Severity,
    Side,
    code,
    load_table,
)
from wedgewatch_rules.pulumi._conditions import alike, holds, is_of, mentioning, naming

rule = Rule("perpetual-diff", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(PulumiResource)
def input_keeps_drifting(resource: PulumiResource, side: Side) -> Iterator[Problem]:
    teams = (
        stated.as_row() for stated in side.settings.perpetual_diffs if is_of(resource, stated.type)
    )
    reported = set()
    for row in (*teams, *load_table(__file__, "perpetual_diffs.yaml")):
        is_open = row["input"] not in reported and is_of(resource, row["type"])
        if is_open and (cause := _cause(resource, row)):
            reported.add(row["input"])
            field = resource.at(row["input"])
            advice, fix = _remedy(resource, field, row.get("fix"))
            message = (
                f"Every `pulumi preview` may show a change to {code(field.name)} of "
                f"{code(resource.label)}, because {row['why'].rstrip().removesuffix('.')}. {advice}"
            )
            yield Problem(
                field, message, fix=fix, cause=cause, mutes=None if "fix" in row else field
            )


def _cause(resource: PulumiResource, row: dict[str, Any]) -> Field | None:
    """What makes the row true, if it is."""
    field = resource.at(row["input"])
    if resource.is_lookup or not (field.is_written or row.get("even-unset")):
        return None
    if resource.may_ignore(row["input"]) or not holds(row.get("when", {}), resource):
        return None
    if "named-by" in row:
        return next(naming(resource, row["named-by"]), None)
    if "mentioned" in row:
        return next(mentioning(resource, row["mentioned"]), None)
    has_company = "alone-with" in row and any(alike(resource, row["type"], row["alone-with"]))
    return None if has_company else field


def _remedy(resource: PulumiResource, field: Field, how: Any) -> tuple[str, Fix]:
    name = code(field.name)
    match how:
        case "omit":
            return "Leave it out.", Fix(f"Remove {name}", field.remove())
        case {"rename": other}:
            return f"Use {code(other)}.", Fix(f"Use {code(other)}", field.rename(other))
        case {"append": item}:
            return f"Add {code(item)}.", Fix(f"Add {code(item)}", field.append(item))
    edit = resource.options["ignoreChanges"].append(field.name)
    advice = "Add it to `ignoreChanges`, which also mutes later edits to it."
    return advice, Fix(f"Add {name} to `ignoreChanges`", edit)
