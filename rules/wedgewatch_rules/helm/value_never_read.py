"""A release gets a value that its chart never reads, so the default stays.

Helm ignores a key that it does not know: a misspelt one, one at the wrong depth, or a subchart's
that is not under the subchart's name.

```diff
 values:
+  resource:  # resources
+    limits: {memory: 1Gi}
```

It is reported where no template can read the key, and a render without it is the same.

**What to do.** Use the key that the finding suggests, or take it out.

**Not reported.** A key in a map that the chart copies whole, `global`, a key that holds a YAML
anchor, one in a file that another chart reads it from, and a chart that was not rendered whole.

**Sources.** [Helm: values files](https://helm.sh/docs/chart_template_guide/values_files/)
"""

from collections.abc import Iterator
from itertools import islice

from bot.model import Change, Effect, Fix, Problem, Release, Review, Rule, Severity, code
from bot.model.kubernetes.release import ValuesKey
from bot.model.values import dig, edited_values
from bot.model.wording import nearest
from wedgewatch_rules.helm._values import fellows_of, has_anchor

rule = Rule("value-never-read", __doc__, Severity.WARNING, Effect.IGNORED)

_MAX_KEYS = 8
"""Each costs a render."""


@rule.on_change(Release)
def key_is_unknown(change: Change[Release], review: Review) -> Iterator[Problem]:
    release = change.after
    if not (release and release.layers) or (
        change.before and not change.before.layers and change.before.at("unfetched").raw
    ):
        return
    old = change.before.at("values").raw if change.before else {}
    added = (
        key for key in edited_values(old, release.at("values").raw) if release.override(key).is_set
    )
    unknown = dict.fromkeys(filter(None, (_unknown_part(key, release) for key in added)))
    unread = (key for key in unknown if dig(old, key) is None and not release.may_read(key))
    for key in islice(unread, _MAX_KEYS):
        is_anothers = any(other.may_read(key) for other in fellows_of(release, key, review))
        if is_anothers or has_anchor(release.override(key)) or release.uses(key) is not False:
            continue
        field, meant = release.override(key), _meant(key, release)
        message = (
            f"{code('.'.join(key))} will do nothing, because the chart {code(release.name)} never "
            "reads it. "
        ) + (f"Did you mean {code('.'.join(meant))}?" if meant else "Take it out.")
        holders = (dig(layer, key[:-1]) for layer in release.layers if dig(layer, key) is not None)
        is_beside = meant and meant[:-1] == key[:-1] and all(meant[-1] not in it for it in holders)
        fix = (
            Fix(f"Write {code(meant[-1])}", field.rename(meant[-1]))
            if meant and is_beside
            else None
        )
        yield Problem(field, message, key, fix)


def _unknown_part(key: ValuesKey, release: Release) -> ValuesKey | None:
    """As far as its first step that the chart does not mention."""
    parts = (key[:cut] for cut in range(1, len(key) + 1))
    return next((part for part in parts if part not in release.offered()), None)


def _meant(key: ValuesKey, release: Release) -> ValuesKey | None:
    offered = release.offered()
    if sibling := nearest(key[-1], (one[-1] for one in offered if one[:-1] == key[:-1])):
        return *key[:-1], sibling
    elsewhere = (one for one in offered if one[-len(key) :] == key or one == key[-len(one) :])
    return min(elsewhere, key=lambda one: (abs(len(one) - len(key)), one), default=None)
