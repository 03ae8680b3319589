"""Two items of a list share the key that the applier merges them by.

Server-side apply refuses the object. Client-side apply merges ports by their number alone, so when
UDP joins TCP on a port that exists, it accepts the update and keeps only one of the two.

```diff
 ports:
   - {name: dns-tcp, port: 53}
+  - {name: dns, port: 53, protocol: UDP}
```

**What to do.** Keep one of the duplicates. For a second protocol on one port, apply server-side.

**Not reported.** A repeated `env` name under client-side apply, where the last one wins, and two
protocols on the port of a new object.

**Sources.** [helm#31529](https://github.com/helm/helm/issues/31529),
[kubernetes#39188](https://github.com/kubernetes/kubernetes/issues/39188)
"""

from collections import defaultdict
from collections.abc import Iterator

from bot.cluster.applier.merging import Mode, item_key
from bot.cluster.schemas.walk import typed_fields
from bot.cluster.values import holds_stand_in
from bot.model import (
    Change,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)
from wedgewatch_rules.api_server._updates import update_of

rule = Rule("duplicate-list-key", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.condition(KubernetesObject)
def server_side_apply_refuses(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    if Mode.of(obj) is not Mode.SERVER_SIDE:
        return
    is_sure = not obj.target.applier.assumed or obj.has_sync_option("ServerSideApply=true")
    for field, shape in typed_fields(obj, lambda _, shape: bool(shape.apply_keys)):
        for key, twins in _duplicates(field, shape.apply_keys).items():
            name = code("/".join(key))
            message = (
                f"Server-side apply will refuse {code(obj.label)}: {code(field.name)} lists {name} "
                "more than once. Keep one."
            )
            fix = Fix(f"Keep the last {name}", twins[0].remove()) if len(twins) == 2 else None
            severity = None if is_sure else Severity.WARNING
            yield Problem(field, message, key, fix, severity, written_at=twins[-1])


@rule.on_change(KubernetesObject)
def client_side_apply_drops_a_port(
    change: Change[KubernetesObject], review: Review
) -> Iterator[Problem]:
    update = update_of(change, review)
    if not update or update.mode is not Mode.CLIENT_SIDE:
        return
    for field, shape in typed_fields(update.after, lambda _, shape: "protocol" in shape.apply_keys):
        earlier = [
            item_key(port.raw, shape.patch_keys) for port in update.before.at(field.path).children()
        ]
        for key, twins in _duplicates(field, shape.patch_keys).items():
            protocols = {item_key(twin.raw, shape.apply_keys) for twin in twins}
            if earlier.count(key) == 1 and len(protocols) > 1:
                message = (
                    f"{code(update.after.label)} will have one protocol on port {code(key[0])}, "
                    "because client-side apply merges ports by number. Apply it server-side."
                )
                yield Problem(
                    field,
                    message,
                    key,
                    None,
                    Severity.WARNING,
                    Effect.IGNORED,
                    written_at=twins[-1],
                )


def _duplicates(field: Field, keys: tuple[str, ...]) -> dict[tuple[str, ...], list[Field]]:
    by_key = defaultdict(list)
    for item in field.children():
        if not holds_stand_in([item[key].raw for key in keys]):
            by_key[item_key(item.raw, keys)].append(item)
    return {key: twins for key, twins in by_key.items() if len(twins) > 1}
