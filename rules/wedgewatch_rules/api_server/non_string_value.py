"""A field that must be a string is a number, a boolean, a list or a map.

The API server cannot decode the object, and the apply fails. YAML reads a bare `8080`, `1.10`,
`yes` or `off` as something other than text.

```yaml
env:
  - name: PORT
    value: 8080  # must be "8080"
```

It covers every string field of a kind that has a schema, and the labels and annotations of any.

**What to do.** Quote the value. The fix keeps its spelling, so `1.10` becomes `"1.10"`.

**Not reported.** `null`, quantities, and fields that take a number or a name, such as `targetPort`.
It is a warning for an object's own annotations, which Kustomize quotes, and where the schema is the
catalog's or there is none.

**Sources.** [kubeshop/helm-charts#514](https://github.com/kubeshop/helm-charts/pull/514)
"""

from collections.abc import Iterator

from bot.cluster.refusal import Cause
from bot.model import Effect, Fix, KubernetesObject, Problem, Rule, Severity, Side, code
from wedgewatch_rules.api_server._creates import create_of

rule = Rule("non-string-value", __doc__, Severity.ERROR, Effect.REJECTED)

_SORTS = {bool: "a boolean", list: "a list", dict: "a map"}


@rule.condition(KubernetesObject)
def string_is_not_text(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    create = create_of(obj, side)
    for refusal in create.refusals(Cause.NOT_A_STRING):
        field = create.field(refusal.path)
        value = field.possible_value
        sort = next(
            (word for type_, word in _SORTS.items() if isinstance(value, type_)), "a number"
        )
        sentences = [
            f"The API server will refuse {code(obj.label)}: {code(field.name)} must be a string, "
            f"and YAML reads it as {sort}.",
            refusal.doubt,
            "Quote it.",
        ]
        text = field.literal
        may_be_quoted_later = field.path[:2] == ("metadata", "annotations")
        yield Problem(
            field,
            " ".join(filter(None, sentences)),
            fix=Fix("Quote the value", field.set(text)) if text else None,
            severity=Severity.WARNING if refusal.doubt or may_be_quoted_later else None,
        )
