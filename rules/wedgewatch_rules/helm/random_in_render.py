"""A chart renders another value each time, so each upgrade or sync changes the object.

A password is replaced while the database keeps the old one, and Argo CD is never in sync.

```diff
 kind: Secret
 stringData:
+  key: {{ randAlphaNum 32 }}
```

The chart is rendered twice, and only what differs is reported.

**What to do.** Take the value from an existing Secret. Under Helm or Flux, `lookup` can keep the
first one. Under Argo CD it cannot, because it finds nothing there.

**Not reported.** Hooks, objects with a random name, a template that uses `lookup` outside Argo CD,
and a checksum of a value that is reported itself.

**Sources.** [Argo CD: random data](https://argo-cd.readthedocs.io/en/stable/user-guide/helm/#random-data)
"""

from collections.abc import Iterator

from bot.model import (
    Effect,
    KubernetesObject,
    Problem,
    Random,
    Rule,
    Severity,
    Side,
    code,
    code_list,
    walk,
)

rule = Rule("random-in-render", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(KubernetesObject)
def differs_each_time(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    if not obj.provenance.chart or obj.is_hook or obj.is_never_updated:
        return
    fields = [
        obj.at(at)
        for at, value in walk(obj.body)
        if isinstance(value, Random) and "checksum" not in str(at[-1]).lower()
    ]
    if fields:
        is_argo = obj.target.applier.tool == "argo-cd"
        harm = "so Argo CD will never be in sync" if is_argo else "so each upgrade replaces it"
        remedy = (
            "`lookup` finds nothing under Argo CD" if is_argo else "Or keep the first with `lookup`"
        )
        message = (
            f"{code(obj.label)} gets another value for "
            f"{code_list(field.name for field in fields)} at each render, {harm}. "
            f"Take it from an existing Secret. {remedy}."
        )
        yield Problem(
            obj.root, message, frozenset(field.name for field in fields), written_at=fields[0]
        )
