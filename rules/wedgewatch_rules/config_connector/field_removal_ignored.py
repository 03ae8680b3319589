"""A field is removed from a Config Connector resource, and keeps its value in the cloud.

For kinds that run on Terraform or DCL, a field that is left out is no longer managed. It is not
reset. `null` and `{}` mean the same as leaving it out, and `state-into-spec` only decides whether
the old value shows up in `spec` again.

```diff
 kind: ContainerNodePool
 spec:
-  autoscaling:  # autoscaling stays on
-    minNodeCount: 1
-    maxNodeCount: 40
```

**What to do.** Write the value that means off: here, both counts as `0`. The finding suggests it
where one is known. Otherwise set the value you want, or clear it in Google Cloud by hand.

**Not reported.** An old value that already meant off, a list that only shrinks, an entry of a free
map, an immutable field, a field with a default, a field that the cloud changes by
itself, and kinds with a direct or IAM controller.

**Sources.**
[k8s-config-connector#437](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/437)
"""

from collections.abc import Iterator
from typing import Any

from bot.cluster.config_connector.kinds import ANY_KIND, controller_of, kind_facts
from bot.model import (
    Change,
    Effect,
    Field,
    FieldPath,
    Fix,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
    load_table,
)

rule = Rule("kcc-field-removal-ignored", __doc__, Severity.WARNING, Effect.IGNORED)

_NOT_IGNORED = ("immutable", "defaults", "required")


@rule.on_change(KubernetesObject, ANY_KIND)
def removed_field_stays(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or controller_of(after, review.head) not in ("terraform", "dcl"):
        return
    row = load_table(__file__, "off_spellings.yaml").get(after.kind, {})
    removed = (_outermost_empty(new) for old, new in change.differences if _is_empty(new))
    for path in dict.fromkeys(field.path for field in removed if field.path[0] == "spec"):
        for old in _left_on(before.at(path), after, row):
            yield _problem(old, after.at(old.path), row)


def _is_empty(field: Field) -> bool:
    return field.is_absent or (
        isinstance(field.value, dict) and all(map(_is_empty, field.children()))
    )


def _outermost_empty(field: Field) -> Field:
    parent = field.resource.at(field.path[:-1])
    return _outermost_empty(parent) if len(parent.path) > 1 and _is_empty(parent) else field


def _left_on(old: Field, after: KubernetesObject, row: dict[str, Any]) -> Iterator[Field]:
    """The removed field if it keeps something on, or the parts of it that are worth naming."""
    if old.path == ("spec",):
        for child in old.children():
            yield from _left_on(child, after, row)
        return
    name = _spec_name(old.path)
    facts = kind_facts(after.kind)
    exempt = [
        *row.get("silent", []),
        *(listed for key in _NOT_IGNORED for listed in facts.get(key, ())),
    ]
    is_inside = any(name.startswith(f"{opaque}.") for opaque in facts.get("opaque", []))
    if "[" in name or is_inside or name in exempt or not _is_on(old):
        return
    successor = row.get("renamed", {}).get(name)
    if successor and not after.at(f"spec.{successor}").is_absent:
        return
    inner = (prefix for prefix in exempt if prefix.startswith(f"{name}.") and "[" not in prefix)
    if any(old.resource.at(f"spec.{path}").is_set for path in inner):
        for child in old.children():
            yield from _left_on(child, after, row)
    else:
        yield old


def _is_on(field: Field) -> bool:
    if not isinstance(field.value, dict):
        return field.path[-1] != "disabled" and field.value not in (
            None,
            False,
            "",
            [],
            "UNSPECIFIED",
        )
    if field["enabled"].is_set or field["disabled"].is_set:
        return field["enabled"].value is True or field["disabled"].value is False
    return any(map(_is_on, field.children()))


def _problem(old: Field, new: Field, row: dict[str, Any]) -> Problem:
    name, label = _spec_name(old.path), code(new.resource.label)
    start = f"Removing {code(name)} changes nothing: {label} keeps the old value in Google Cloud."
    off = None if name in row.get("by-hand", []) else _off_value(old, row.get("turn-off", {}))
    if off is None:
        step = Step(When.AFTER_APPLY, f"Clear {code(name)} of {label} in Google Cloud by hand.")
        message = (
            f"{start} No value is known to turn it off, so write the one that you want, or clear "
            "it by hand after the apply."
        )
        return Problem(new, message, steps=(step,))
    fix = Fix(f"Turn {code(name)} off explicitly", new.set(off))
    return Problem(new, f"{start} To turn it off, say so explicitly.", fix=fix)


def _off_value(old: Field, spellings: dict[str, Any]) -> Any:
    """The value that turns a field off, or None if any part of it has no such value."""
    name = _spec_name(old.path)
    if name in spellings:
        return spellings[name]
    if old.value is True or isinstance(old.value, list):
        return False if old.value is True else []
    if old["enabled"].value is True or old["disabled"].value is False:
        return {"enabled": False} if old["enabled"].value else {"disabled": True}
    listed = {
        key.removeprefix(f"{name}."): off
        for key, off in spellings.items()
        if key.startswith(f"{name}.")
    }
    if listed:
        return {key: off for key, off in listed.items() if old[key].is_set} or None
    parts = {
        str(child.path[-1]): _off_value(child, spellings)
        for child in old.children()
        if _is_on(child)
    }
    return parts if parts and None not in parts.values() else None


def _spec_name(path: FieldPath) -> str:
    return ".".join(step if isinstance(step, str) else "[]" for step in path[1:])
