"""A value is edited while `ignoreChanges` covers it, so the edit does nothing.

Pulumi keeps the value from its state. The preview shows no change, and nothing is replaced either.

```diff
 new aws.ecs.Service("api", {
-    desiredCount: 2,
+    desiredCount: 4,
 }, { ignoreChanges: ["desiredCount"] });
```

**What to do.** Drop the entry for one update, and then put it back.

**Not reported.** A new resource, an entry that the same change drops, an input that is only
removed, and items that are appended under a path with `[*]`.

**Sources.** [ignoreChanges](https://www.pulumi.com/docs/iac/concepts/resources/options/ignorechanges/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Fix, Problem, PulumiResource, Review, Rule, Severity, code
from bot.providers.facts import row_of
from bot.providers.lifecycle import is_kept
from bot.providers.replacement import input_differences

rule = Rule("ignored-edit", __doc__, Severity.WARNING, Effect.IGNORED)


@rule.on_change(PulumiResource)
def edit_is_muted(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after and after.options["ignoreChanges"].is_set and is_kept(change)):
        return
    seen = set()
    for _, new in input_differences(before, after, review.plan):
        entry = after.ignoring(new.path)
        is_handed_over = new.is_absent and not (
            after.ignoring(new.path[:-1]) and after.at(new.path[:1]).is_set
        )
        if entry is None or entry.text in seen or is_handed_over:
            continue
        seen.add(entry.text)
        row = row_of(after)
        replaces = any(
            path.partition(".")[0] == new.path[0]
            for path in (*row.get("certain", ()), *row.get("likely", ()))
        )
        message = (
            f"This edit to {code(new.name)} of {code(after.label)} will do nothing, because "
            f"`ignoreChanges` lists {code(entry.text)}. Drop that entry for one update."
        )
        fix = Fix(f"Stop ignoring {code(entry.text)}", entry.remove())
        warning = " The edit may then replace the resource." if replaces else ""
        yield Problem(new, message + warning, new.evidence, fix=None if replaces else fix)
