"""An edit to a release's values changes nothing that is rendered.

What reads the value is switched off, or a later values file sets it again.

```diff
 autoscaling:
   enabled: true
-replicaCount: 2
+replicaCount: 6
```

**What to do.** Change the switch or the later file too.

**Not reported.** An edit that only repeats a default or removes a key, one that changes the render
in any way or in another release, and one that a cluster with more APIs might show.

**Sources.** [Helm: values files](https://helm.sh/docs/chart_template_guide/values_files/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Release, Review, Rule, Severity, code, same_value
from bot.model.kubernetes.release import ValuesKey
from bot.model.values import dig, edited_values

rule = Rule("value-without-effect", __doc__, Severity.WARNING, Effect.IGNORED)


@rule.on_change(Release)
def render_stays_the_same(change: Change[Release], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after and after.layers) or before.digest != after.digest:
        return
    if _renders_otherwise(after, review) or len(before.layers) != len(after.layers):
        return
    for index, (old, new) in enumerate(zip(before.layers, after.layers, strict=True)):
        for key in (key for key in edited_values(old, new) if dig(new, key) is not None):
            if why := _why_idle(key, index, before, after):
                if not any(_renders_otherwise(one, review) for one in _sharing(after, new, review)):
                    message = (
                        f"The edit to {code('.'.join(key))} will change nothing, because {why}"
                    )
                    yield Problem(after.override(key), message, key)
                return


def _sharing(release: Release, layer: object, review: Review) -> list[Release]:
    """Values for all environments are there to be overridden by some."""
    others = (change.after for change in review.changes if change.after is not release)
    return [
        one
        for one in others
        if isinstance(one, Release) and (layer in one.layers or not one.layers)
    ]


def _renders_otherwise(release: Release, review: Review) -> bool:
    return not release.layers or any(
        edit.resource.is_object and edit.resource.target == release.target
        for edit in review.plan.edits
    )


def _why_idle(key: ValuesKey, index: int, before: Release, after: Release) -> str:
    """With what to do."""
    was = before.override(key).raw if before.override(key).is_set else dig(before.defaults(), key)
    if same_value(was, dig(after.layers[index], key)):
        return ""
    if same_value(was, after.override(key).raw):
        return "later values set it again. Change those."
    if not (switch := after.switch_against(key)):
        return ""
    name = code(".".join(switch))
    return f"{code(after.name)} does not read it with the present {name}. Change that too."
