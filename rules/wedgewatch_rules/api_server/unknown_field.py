"""An object has a field that its kind does not, most often a misspelt or a misplaced one.

kubectl and every server-side apply, such as Flux's, refuse the object. Argo CD's client-side apply
and Helm 3 drop the field and say nothing, so the setting never takes effect.

```yaml
containers:
  - name: api
    readynessProbe:  # readinessProbe
```

A custom kind goes by [its CRD or by the catalog](api-server.md#custom-resources). With
`kubernetes-version` in the settings, a field that is too new or too old for it is found too.

**What to do.** Rename the field or move it, as the finding suggests, or remove it.

**Not reported.** Fields below one that takes anything, such as a HelmRelease's `values`. A field
that resembles none in the catalog is a notice, since the cluster's CRD may be newer.

**Sources.** [Kubernetes: field validation](https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation)
"""

from collections.abc import Iterator

from bot.cluster.refusal import Cause, Refusal
from bot.model import Effect, Field, Fix, KubernetesObject, Problem, Rule, Severity, Side, code
from bot.model.wording import folded
from wedgewatch_rules.api_server._creates import Create, create_of

rule = Rule("unknown-field", __doc__, Severity.ERROR, Effect.REJECTED)

_MAX_MOVED_CHARS = 600


@rule.condition(KubernetesObject)
def kind_has_no_such_field(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    create = create_of(obj, side)
    for refusal in create.refusals(Cause.UNKNOWN_FIELD):
        field = create.field(refusal.path)
        meant = create.field(refusal.meant) if refusal.meant else None
        # A program spells names in its own way, and its SDK may have options of its own.
        if obj.target.is_program and (not meant or folded(meant.name) == folded(field.name)):
            continue
        outcome, severity, effect = _outcome(create, refusal)
        if effect is Effect.IGNORED and field.raw in (None, {}, []):
            continue
        fact = refusal.limit or f"is no field of {code(obj.kind)}"
        advice, fix = _remedy(field, meant)
        sentences = [f"{outcome}: {code(field.name)} {fact}.", _doubt(create, refusal), advice]
        yield Problem(field, " ".join(filter(None, sentences)), "", fix, severity, effect)


def _outcome(create: Create, refusal: Refusal) -> tuple[str, Severity, Effect]:
    obj, applier, label = create.obj, create.obj.target.applier, code(create.obj.label)
    custom = create.response.write.custom
    if custom and not custom.crd and not refusal.meant and refusal.path[0] != "metadata":
        return f"A part of {label} may have no effect", Severity.NOTICE, Effect.IGNORED
    severity = Severity.WARNING if _doubt(create, refusal) else Severity.ERROR
    is_strict = obj.is_applied_server_side or applier.tool == "kubectl"
    is_needed = refusal.meant and any(not found.doubt for found in create.aftermath)
    if is_needed or (is_strict and not applier.assumed):
        return f"The API server will refuse {label}", severity, Effect.REJECTED
    if applier.assumed:
        outcome = (
            f"{label} will be refused, or a client-side apply by Helm or Argo CD drops a field"
        )
        return outcome, Severity.WARNING, Effect.REJECTED
    return f"A part of {label} will be dropped in silence", Severity.WARNING, Effect.IGNORED


def _doubt(create: Create, refusal: Refusal) -> str:
    is_open = not (
        refusal.meant or create.response.write.custom or create.side.settings.kubernetes_minor
    )
    return refusal.doubt or ("A later release of Kubernetes may have it." if is_open else "")


def _remedy(field: Field, meant: Field | None) -> tuple[str, Fix | None]:
    if meant is None:
        return "Remove it.", None
    key = str(meant.path[-1])
    if meant.address[:-1] == field.address[:-1]:
        fix = Fix(f"Rename it to {code(key)}", field.rename(key))
        return f"Did you mean {code(key)}?", fix if meant.is_absent else None
    is_small = field.is_set and len(repr(field.raw)) <= _MAX_MOVED_CHARS
    fix = Fix(f"Move it to {code(meant.name)}", field.remove(), meant.set(field.raw))
    return f"Did you mean {code(meant.name)}?", fix if is_small else None
