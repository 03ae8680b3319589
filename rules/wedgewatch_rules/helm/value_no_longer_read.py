"""A chart stops reading a key that a values file, a HelmRelease or an Application still sets.

Helm ignores unknown values, so that install falls back to the chart's default.

```diff
 # values-prod.yaml still says replicaCount: 6
-replicas: {{ .Values.replicaCount }}
+replicas: {{ .Values.replicas }}
```

The Target is rendered with and without the override. It is reported where that made a difference
in base and makes none in head.

**What to do.** Move the override to the key that the chart reads now, or delete it.

**Not reported.** A key that a fallback still reads or that lies in a map which is copied whole, and
an override that made no difference in base.

**Sources.** [rbg#406](https://github.com/sgl-project/rbg/pull/406)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Release, Review, Rule, Severity, code

rule = Rule("value-no-longer-read", __doc__, Severity.WARNING, Effect.IGNORED)

_MAX_KEYS = 20
"""Each costs up to two renders."""


@rule.on_change(Release)
def override_is_ignored(change: Change[Release], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or before.digest == after.digest or not after.at("values").raw:
        return
    fading = before.offered() - after.offered()
    keys = [
        override
        for override in fading
        if after.override(override).is_set and before.override(override).is_set
    ]
    # The keys that the chart no longer mentions at all come first.
    keys.sort(key=lambda candidate: (candidate in after.offered(), len(candidate), candidate))
    reported: list[tuple[str, ...]] = []
    for key in keys[:_MAX_KEYS]:
        is_covered = any(key[: len(earlier)] == earlier[: len(key)] for earlier in reported)
        if not is_covered and after.uses(key) is False and before.uses(key):
            reported.append(key)
            message = (
                f"{code(after.target.name)} sets {code('.'.join(key))}, which {code(after.name)} "
                "no longer reads, so the chart's default applies. Move the override, or delete "
                "it."
            )
            yield Problem(after.override(key), message)
