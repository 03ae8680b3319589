"""A package gets a new setter that no field uses, so its value has no effect.

The fields that were meant to take it still take another setter, or keep what is written in them.

```diff
 data:
+  core-dns-project-id: core-dns-12345  # the record set still says ${dns-project-id}
   dns-project-id: dns-12345
```

**What to do.** Name it in the `# kpt-set` comments of those fields.

**Not reported.** A setter that base had, one in a new package, and one in a package with a function
that is not run.

**Sources.** [apply-setters](https://github.com/kptdev/krm-functions-catalog/tree/main/functions/go/apply-setters)
"""

import re
from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Review, Rule, Severity, UnusedSetter, code

rule = Rule("kpt-setter-unused", __doc__, Severity.WARNING, Effect.IGNORED)


@rule.on_change(UnusedSetter)
def nothing_takes_it(change: Change[UnusedSetter], review: Review) -> Iterator[Problem]:
    setter, path = change.resource, change.resource.source.path
    if change.before or not (earlier := review.base.texts([path]).get(path)):
        return
    known = re.findall(r"(?m)^ +([\w.-]+):", earlier)
    if setter.name not in known:
        alike = max(
            (one for one in known if one in setter.name and "-" in one), key=len, default=""
        )
        advice = (
            f"Fields that are meant to take it may still name {code(alike)}."
            if alike
            else "Name it in a `# kpt-set` comment."
        )
        message = f"The new setter {code(setter.name)} will do nothing, because no field uses it."
        yield Problem(setter.root, f"{message} {advice}")
