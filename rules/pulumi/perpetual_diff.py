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

**What to do.** Add the input to `ignoreChanges`, or stop setting it. An ignored input is still used
on creation, but later edits to it do nothing.

**Not reported.** An input that is already ignored, or whose options cannot be worked out from the
file. The EKS add-on row rests on one project's report, and current providers may not show it.

**Sources.** [ptd#341](https://github.com/posit-dev/ptd/pull/341),
[ignoreChanges](https://www.pulumi.com/docs/iac/concepts/resources/options/ignorechanges/)
"""

from collections.abc import Iterator
from typing import Any

from bot.model import (
    Change,
    Effect,
    Fix,
    Problem,
    PulumiResource,
    Review,
    Rule,
    Severity,
    code,
    load_table,
)
from rules.pulumi._conditions import holds

rule = Rule("perpetual-diff", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.on_change(PulumiResource)
def input_keeps_drifting(change: Change[PulumiResource], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    for row in load_table(__file__, "perpetual_diffs.yaml"):
        if not (after and after.type == row["type"] and _drifts(after, row)):
            continue
        if before and _drifts(before, row):
            continue
        path = row["input"]
        field, name = after.at(path), code(path)
        message = (
            f"Every `pulumi preview` may show a change to {name} of {code(after.label)}, "
            f"because {row['why']}."
        )
        # Ignoring the input now would cancel the very edit that this change makes to it.
        if before and before.at(path).raw != field.raw:
            yield Problem(
                field, f"{message} Once this edit is deployed, add it to `ignoreChanges`."
            )
        else:
            fix = Fix(f"Add {name} to `ignoreChanges`", after.options["ignoreChanges"].append(path))
            advice = "Add it to `ignoreChanges`. That also mutes later edits to it."
            yield Problem(field, f"{message} {advice}", fix=fix)


def _drifts(resource: PulumiResource, row: dict[str, Any]) -> bool:
    return (
        resource.at(row["input"]).is_written
        and holds(row.get("when", {}), resource) is True
        and not resource.may_ignore(row["input"])
    )
