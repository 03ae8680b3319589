"""A chart gets a new value that no template reads, so setting it does nothing.

```diff
 # values.yaml; templates/ingress.yaml has no `if`
+ingress:
+  enabled: false
```

It is reported where no template can read the key, and a render with another value is the same.

**What to do.** Read it in a template, under the name that values.yaml gives it, or take it out.

**Not reported.** A key in a map that is copied whole, `global`, a key that holds a YAML anchor, a
dependency's condition, and a chart with a template whose name is computed or that was not fetched.

**Sources.** [Helm: values](https://helm.sh/docs/chart_best_practices/values/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Review, Rule, Severity, code, code_list
from bot.model.kubernetes.chart_values import ChartValues
from bot.model.kubernetes.release import ValuesKey
from bot.model.values import dig, edited_values
from wedgewatch_rules.helm._values import has_anchor

rule = Rule("default-never-read", __doc__, Severity.WARNING, Effect.IGNORED)

_MAX_FINDINGS = 3


@rule.on_change(ChartValues)
def nothing_reads_it(change: Change[ChartValues], _: Review) -> Iterator[Problem]:
    if not (values := change.after):
        return
    old = change.before.body if change.before else {}
    added = (
        key
        for key in edited_values(old, values.body)
        if not _has(old, key) and _has(values.body, key)
    )
    parts = dict.fromkeys(
        _unread_part(key, old, values) for key in added if not values.may_read(key)
    )
    unread = [key for key in parts if not has_anchor(values.at(key))]
    # A switch that does nothing does the most harm.
    unread.sort(key=lambda key: not isinstance(values.at(key).raw, bool))
    for rank, key in enumerate(unread[:_MAX_FINDINGS], start=1):
        if values.uses(key) is not True:
            others = [".".join(one) for one in unread[rank:]] if rank == _MAX_FINDINGS else []
            message = (
                f"Setting {code('.'.join(key))} will do nothing, because no template of "
                f"{code(values.name)} reads it. Read it, or take it out."
            ) + (f" The same goes for {code_list(others)}." if others else "")
            yield Problem(values.at(key), message, key)


def _has(values: object, key: ValuesKey) -> bool:
    holder = dig(values, key[:-1])
    return isinstance(holder, dict) and key[-1] in holder


def _unread_part(key: ValuesKey, old: object, values: ChartValues) -> ValuesKey:
    parts = (key[:cut] for cut in range(1, len(key) + 1))
    return next(part for part in parts if not (_has(old, part) or values.may_read(part)))
