"""A field that must be a string is a number, a boolean, a list or a map.

The API server cannot decode the object, and the apply fails. YAML reads a bare `8080`, `1.10`,
`yes` or `off` as something other than text.

```yaml
env:
  - name: PORT
    value: 8080  # must be "8080"
```

It covers every string field of the built-in kinds, and the labels and annotations of any other.

**What to do.** Quote the value. The fix keeps its spelling, so `1.10` becomes `"1.10"`.

**Not reported.** `null`, quantities, and fields that take a number or a name, such as `targetPort`.
It is a warning for an object's own annotations, which Kustomize quotes, and for other kinds.

**Sources.** [kubeshop/helm-charts#514](https://github.com/kubeshop/helm-charts/pull/514)
"""

from collections.abc import Iterator
from typing import Any

from bot.cluster.schemas.shapes import ANY, Shape, shape_of
from bot.cluster.schemas.walk import typed_fields
from bot.model import Effect, Fix, KubernetesObject, Problem, Rule, Severity, Side, code

rule = Rule("non-string-value", __doc__, Severity.ERROR, Effect.REJECTED)

_SORTS = {bool: "a boolean", int: "a number", float: "a number", list: "a list", dict: "a map"}


@rule.condition(KubernetesObject)
def string_is_not_text(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    for field, _shape in typed_fields(obj, _is_misfit):
        message = (
            f"The API server will refuse {code(obj.label)}: {code(field.name)} must be a string, "
            f"and YAML reads it as {_SORTS[type(field.raw)]}. Quote it."
        )
        text = field.literal
        may_be_quoted_later = field.path[:2] == ("metadata", "annotations")
        is_sure = shape_of(obj) != ANY and not may_be_quoted_later
        yield Problem(
            field,
            message,
            fix=Fix("Quote the value", field.set(text)) if text else None,
            severity=None if is_sure else Severity.WARNING,
        )


def _is_misfit(value: Any, shape: Shape) -> bool:
    return shape.type in ("string", "bytes") and type(value) in _SORTS
