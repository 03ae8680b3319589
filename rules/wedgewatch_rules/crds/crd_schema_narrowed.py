"""A served version of a CRD takes less than it did, or gives it another meaning.

The API server accepts any change to a schema. The harm comes later, to the objects that exist and
to the manifests that others have written.

```diff
 properties:
   tier:
-    enum: [free, team, enterprise]
+    enum: [team, enterprise]
```

| Change | Harm |
| --- | --- |
| A field is removed, or unknown fields or `null` are no longer kept | Its data is pruned. |
| A new type, required field, enum, bound, pattern or format | What was valid is refused. |
| A new or changed CEL rule, or list key | The same. |
| A default changes or goes | Objects without the field change their meaning. |
| A struct or list becomes atomic | A forced server-side apply strips what a controller filled in. |

**What to do.** Put the change in a new version, and keep serving the old one.

**Not reported.** Widening, descriptions, a new version, and a required field that has a default or
lies in a new object. A first default, a CEL rule that tests for a new field, and anything in
`status` are notices. More than three changes with the same harm give one finding.

**Sources.**
[operator-controller#746](https://github.com/operator-framework/operator-controller/issues/746)
"""

from collections import defaultdict
from collections.abc import Iterator

from bot.cluster.schemas.crds import versions
from bot.cluster.values import entries
from bot.model import (
    CRD,
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    code_list,
)
from wedgewatch_rules.crds._narrowing import Harm, narrowings

rule = Rule("crd-schema-narrowed", __doc__, Severity.WARNING, Effect.BREAKS)

_MAX_SEPARATE = 3


@rule.on_change(KubernetesObject, CRD)
def schema_narrows(change: Change[KubernetesObject], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after):
        return
    # Versions often share a schema, so one change to it can stand in each.
    groups: dict[tuple[Harm, bool], dict[str, list[tuple[str, Field]]]] = defaultdict(dict)
    for version, old, new in _served_schemas(before, after):
        for name, narrowing in narrowings(entries(old.value), entries(new.value)):
            subject = code(".".join(map(str, name)).replace(".*", "[*]")) if name else "the object"
            group = groups[narrowing.harm, narrowing.is_slight or name[:1] == ("status",)]
            group.setdefault(f"{subject} {narrowing.what}", []).append(
                (version, new.at(narrowing.keyword))
            )
    for (harm, is_slight), changes in groups.items():
        clauses = list(changes)
        for batch in (
            [clauses] if len(clauses) > _MAX_SEPARATE else [[clause] for clause in clauses]
        ):
            places = [place for clause in batch for place in changes[clause]]
            names = code_list(dict.fromkeys(version for version, _field in places))
            rest = f"; and {len(batch) - _MAX_SEPARATE} more" * (len(batch) > _MAX_SEPARATE)
            message = (
                f"In {names} of {code(after.name)}, {'; '.join(batch[:_MAX_SEPARATE])}{rest}. "
                f"{harm.value}. Make the change in a new version."
            )
            severity = Severity.NOTICE if is_slight else None
            yield Problem(places[0][1], message, frozenset(batch), severity=severity)


def _served_schemas(
    before: KubernetesObject, after: KubernetesObject
) -> Iterator[tuple[str, Field, Field]]:
    earlier = versions(before)
    for name, version in versions(after).items():
        pair = [earlier[name], version] if name in earlier else []
        schemas = [version.at("schema.openAPIV3Schema") for version in pair]
        is_in_use = all(version["served"].value or version["storage"].value for version in pair)
        if pair and is_in_use and all(schema.value for schema in schemas):
            yield name, schemas[0], schemas[1]
