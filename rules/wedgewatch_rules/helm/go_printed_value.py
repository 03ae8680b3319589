"""A template prints a value in Go's own notation, which the program that reads it does not expect.

Helm reads each number in a values file as a float, so one of a million or more prints with an
exponent. A list prints as `[a b]`, a map as `map[a:b]`, and a `printf` with the wrong verb as
`%!s(<nil>)`.

```diff
-maxUploadBytes: 524288
+maxUploadBytes: 8388608  # `quote` makes "8.388608e+06" of it
```

**What to do.** Pass a number through `int64`, and a map or a list through `toYaml` or `toJson`.

**Not reported.** Text that stands so in the chart or in the values, and a number in a field that
takes one, where the exponent does no harm.

**Sources.** [helm#1707](https://github.com/helm/helm/issues/1707)
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from bot.model import (
    CRD,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
    walk,
)
from bot.model.kubernetes.quantity import Quantity
from wedgewatch_rules.shared.fields import field_at

rule = Rule("go-printed-value", __doc__, Severity.WARNING, Effect.BREAKS)

_PRINTED = re.compile(
    r"(?P<number>(?<![\w.])[1-9](\.\d{1,16})?e\+(0[6-9]|1\d)(?!\w))"
    r"|(?P<map>(?<![\w.])map\[(\]|[\w./-]{1,200}:))|(?P<verb>%!\w?\([\w<])|(?P<nil><nil>)"
)
# Each of a chart's Targets holds the same long texts, such as dashboards.
_find_printed = lru_cache(2**12)(_PRINTED.search)
_ADVICE = {
    "number": "a number with an exponent. Pass it through `int64`.",
    "map": "a map in Go's notation. Pass it through `toYaml` or `toJson`.",
    "list": "a list in Go's notation, as one item. Pass it through `toYaml` or `toJson`.",
    "verb": "Go's complaint about a `printf`. Give it a value of the type that its verb takes.",
    "nil": "Go's word for a value that is not set. Give it a default.",
}
_TAKE_QUANTITIES = {"limits", "requests", "hard", "capacity"}


@rule.condition(KubernetesObject)
def is_in_gos_notation(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    if not obj.provenance.chart or obj.type == CRD:
        return
    for address, value in walk(obj.body):
        if _is_a_printed_list(value, obj):
            field = field_at(obj, address)
            message = f"{code(field.name)} of {code(obj.label)} will hold {_ADVICE['list']}"
            yield Problem(field, message, "list")
        if not (isinstance(value, str) and (found := _find_printed(value))):
            continue
        is_quantity = Quantity.parse(value) and not _TAKE_QUANTITIES.isdisjoint(address)
        if not is_quantity and _is_printed(found, obj, side):
            field = field_at(obj, address)
            shown = "" if field.is_secret else f"{code(found[0])}, "
            message = f"{code(field.name)} of {code(obj.label)} will hold {shown}"
            yield Problem(field, message + _ADVICE[str(found.lastgroup)], found.lastgroup)


def _is_a_printed_list(value: object, obj: KubernetesObject) -> bool:
    """YAML reads a bare `[a b]` as a list of one."""
    return any(
        value == [items] or (isinstance(value, str) and f"[{items}]" in value)
        for items in obj.provenance.printed_lists
    )


def _is_printed(found: re.Match[str], obj: KubernetesObject, side: Side) -> bool:
    kubernetes = side.part(Kubernetes)
    owner = kubernetes.owner_of(obj.target)
    texts = [*side.texts(kubernetes.files_of(obj.target)).values(), str(owner and owner.body)]
    # A Variant's name holds its values.
    texts.append(obj.target.name)
    if any(found[0] in text for text in texts):
        return False
    # Where the chart is from elsewhere, only the number itself shows that Go printed it.
    if found["number"]:
        return any(f"{Decimal(found[0]):f}" in text for text in texts)
    return bool(kubernetes.chart(obj.provenance.chart)) or found.string.startswith(found[0])
