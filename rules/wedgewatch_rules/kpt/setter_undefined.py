"""A `# kpt-set` comment names a setter to which the package gives no value.

`apply-setters` passes over such a field, so the sample that is written there gets applied. Where
the comment has other setters too, and the field's text does not show the missing one, the render
fails.

```diff
 kind: IAMCustomRole
 metadata:
   annotations:
+    cnrm.cloud.google.com/organization-id: "123456789012" # kpt-set: ${org-id}
```

**What to do.** Add the setter to the package's setters, or correct its name.

**Not reported.** A setter that an enclosing package defines, one that was undefined before, and a
package whose pipeline has no `apply-setters`.

**Sources.** [apply-setters](https://github.com/kptdev/krm-functions-catalog/tree/main/functions/go/apply-setters)
"""

from collections.abc import Iterator
from difflib import get_close_matches

from bot.model import Change, Effect, Problem, Review, Rule, Severity, UndefinedSetter, code

rule = Rule("kpt-setter-undefined", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(UndefinedSetter)
def has_no_value(change: Change[UndefinedSetter], review: Review) -> Iterator[Problem]:
    setter = change.after
    if not setter:
        return
    # A package that moves is another Target.
    earlier = (
        other.before
        for other in review.changes
        if isinstance(other.before, UndefinedSetter)
        and (other is change or not review.head.has_target(other.before.target))
    )
    if any(
        old.name == setter.name and old.stops_the_render >= setter.stops_the_render
        for old in earlier
    ):
        return
    lack = f"{code(setter.settings)} gives the setter {code(setter.name)} no value"
    similar = get_close_matches(setter.name, sorted(setter.known), 1, cutoff=0.85)
    remedy = f"Define it{f', or use {code(similar[0])}' if similar else ''}."
    if setter.stops_the_render:
        message = f"`kpt fn render` will fail, because {lack}. {remedy}"
        yield Problem(setter.root, message, severity=Severity.ERROR, effect=Effect.REJECTED)
    else:
        fields = "A field" if setter.uses == 1 else f"{setter.uses} fields"
        message = f"{fields} will keep the text that is written there, because {lack}. {remedy}"
        yield Problem(setter.root, message)
