"""An object breaks a rule of its kind, so the API server refuses it.

A value has the wrong type or form, a required field is missing, or two fields do not go together.

```yaml
ports:
  - containerPort: "8443"  # must be a number
resources:
  limits: {memory: 128MB}  # must be 128M or 128Mi
volumeMounts:
  - {name: config, mountPath: /etc/api}  # the pod has no such volume
```

Built-in kinds get the server's own checks. Custom ones get the schema and the CEL rules of
[their CRD or of the catalog](api-server.md#custom-resources), and the catalog's only warn.

**What to do.** Mend the field that the finding names.

**Not reported.** A value that holds a placeholder such as `${SIZE}`, a file named as a patch, and
a field that is missing from an object with Argo CD's `Validate=false` or Flux's `ssa: merge`.

**Sources.** [Kubernetes: core validation](https://github.com/kubernetes/kubernetes/blob/master/pkg/apis/core/validation/validation.go)
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bot.cluster.refusal import Cause, Refusal
from bot.model import (
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Outcome,
    Problem,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from bot.model.field_value import as_text
from bot.model.wording import nearest
from wedgewatch_rules.api_server._creates import Create, create_of
from wedgewatch_rules.shared.refusals import severity_of

rule = Rule("invalid-object", __doc__, Severity.ERROR, Effect.REJECTED)

_REQUIRED = "is required"
_BYTES = re.compile(r"([\d.]+) ?([kmgt])(i?)b?", re.IGNORECASE)


@rule.condition(KubernetesObject)
def server_refuses(obj: KubernetesObject, side: Side) -> Iterator[Outcome]:
    create = create_of(obj, side)
    yield from create.unchecked
    lacking = defaultdict(list)
    for refusal in create.refusals(Cause.MISSING):
        if refusal.limit == _REQUIRED:
            lacking[refusal.path[:-1], refusal.doubt].append(refusal)
    yield from (_all_lacking(group, create) for group in lacking.values())
    for refusal in create.refusals(Cause.WRONG_TYPE, Cause.MISSING, Cause.INVALID):
        if refusal.limit == _REQUIRED:
            continue
        field = create.field(refusal.path)
        is_plain = field.is_set and not isinstance(field.raw, dict | list)
        mended = _meant(field, refusal) if is_plain and not field.is_secret else None
        subject = code(field.name) if field.path else "it"
        is_quoted = (
            isinstance(field.raw, str) and mended is not None and as_text(mended) == field.raw
        )
        found = (
            f", and it is {'the text ' * is_quoted}{field.shown}"
            if is_plain and not field.is_secret
            else ""
        )
        sentences = [
            f"The API server {'may' if refusal.doubt else 'will'} refuse {code(obj.label)}: "
            f"{subject} {refusal.limit}{found}.",
            refusal.doubt,
            "" if mended is None or is_quoted else f"Did you mean {code(as_text(mended))}?",
        ]
        fix = None if mended is None else Fix(f"Write {code(as_text(mended))}", field.set(mended))
        evidence = refusal.expression or refusal.limit, field.evidence if is_plain else ""
        yield Problem(field, " ".join(filter(None, sentences)), evidence, fix, severity_of(refusal))


def _all_lacking(refusals: list[Refusal], create: Create) -> Problem:
    """One finding for all that one block lacks."""
    first, keys = refusals[0], [refusal.path[-1] for refusal in refusals]
    block = create.field(first.path[:-1])
    message = (
        f"The API server {'may' if first.doubt else 'will'} refuse {code(create.obj.label)}: "
        f"{code(block.name) if block.path else 'it'} needs {code_list(keys)}. {first.doubt}"
    )
    severity, place = severity_of(first), create.field(first.path)
    return Problem(block, message.strip(), frozenset(keys), severity=severity, written_at=place)


def _meant(field: Field, refusal: Refusal) -> Any:
    text, limit = field.text or "", refusal.limit
    if refusal.choices:
        # YAML reads a bare `Off` as a boolean.
        return nearest(field.literal or text, map(str, refusal.choices), cutoff=0.7)
    if "a list" in limit:
        return [field.raw]
    if (
        re.fullmatch(r"[1-9]\d{0,8}|0", text)
        and "number" in limit
        and refusal.cause is not Cause.MISSING
    ):
        return int(text)
    if text.lower() in ("true", "false") and "`true`" in limit:
        return text.lower() == "true"
    if (size := _BYTES.fullmatch(text)) and "quantity" in limit:
        unit = size[2].upper() + size[3].lower()
        return size[1] + ("k" if unit == "K" else unit)
    return None
