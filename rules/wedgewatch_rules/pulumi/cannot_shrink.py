"""A volume or a database server gets less storage, which the cloud refuses.

```diff
-storage: { storageSizeGB: 128 },
+storage: { storageSizeGB: 64 },
```

[The table](../rules/wedgewatch_rules/pulumi/cannot_shrink.yaml) has the known sizes.

**What to do.** Keep the size. Or add a smaller one, and move the data.

**Not reported.** A size that is ignored or that grows by itself, and a resource that is replaced.

**Sources.** [Amazon EBS](https://docs.aws.amazon.com/ebs/latest/userguide/ebs-modify-volume.html),
[Azure Database for PostgreSQL](https://learn.microsoft.com/azure/postgresql/flexible-server/concepts-storage)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Problem,
    PulumiResource,
    Review,
    Rule,
    Severity,
    code,
    load_table,
)
from bot.providers.actions import replacement_of
from bot.providers.lifecycle import is_kept

rule = Rule("cannot-shrink", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(PulumiResource)
def size_goes_down(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    row = load_table(__file__, "cannot_shrink.yaml").get(change.resource.type)
    if not (row and before and after and is_kept(change)) or replacement_of(after, review.plan):
        return
    old, new = before.at(row["input"]), after.at(row["input"])
    is_hidden = after.may_ignore(row["input"]) or (
        "unless" in row and not after.at(row["unless"]).is_absent
    )
    if type(old.value) is type(new.value) is int and new.value < old.value and not is_hidden:
        message = (
            f"The update of {code(after.label)} will be refused, because {code(new.name)} can only "
            f"grow, and goes from {old.shown} to {new.shown}. Keep the size."
        )
        yield Problem(new, message, new.evidence)
