"""An object passes 256 KiB, which a client-side apply cannot fit into its annotation.

kubectl and Argo CD copy the whole object into `last-applied-configuration`, and the API server
refuses annotations of more than 262,144 bytes. Large CRDs and dashboards are the usual cases.

```text
metadata.annotations: Too long: may not be more than 262144 bytes
```

**What to do.** Apply it server-side: `ServerSideApply=true` for Argo CD, `--server-side` for
kubectl.

**Not reported.** Helm, Flux, server-side apply, `Replace=true`, and an object that was already too
big. Where nothing says how the object is applied it is a warning, unless another one beside it was
too big already.

**Sources.** [prometheus-community/helm-charts#7277](https://github.com/prometheus-community/helm-charts/pull/7277)
"""

import json
from collections.abc import Iterator

from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code

rule = Rule("too-big-for-client-apply", __doc__, Severity.ERROR, Effect.REJECTED)

_MAX_BYTES = 262_144
_OPTIONS = "argocd.argoproj.io/sync-options"


@rule.on_change(KubernetesObject)
def annotation_overflows(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.after
    if not (obj and (size := _excess_size(obj))) or _was_too_big(change, review):
        return
    applier = obj.target.applier
    is_argo, options = applier.tool == "argo-cd", obj.annotation(_OPTIONS)
    message = (
        f"{'A client-side' if applier.assumed else 'The'} apply of {code(obj.label)} will be "
        f"refused: it takes {size:,} bytes, and its copy in an annotation may take "
        f"{_MAX_BYTES:,}. Use {'`ServerSideApply=true`' if is_argo else '`--server-side`'}."
    )
    value = ",".join(filter(None, [options.text, "ServerSideApply=true"]))
    yield Problem(
        obj.root,
        message,
        applier.tool,
        Fix("Apply it server-side", options.set(value)) if is_argo else None,
        Severity.WARNING if applier.assumed else None,
        written_at=max(obj.root.children(), key=lambda field: len(str(field.raw))),
    )


def _excess_size(obj: KubernetesObject) -> int | None:
    """Its size, where that is too much for the way in which it is applied."""
    is_copied = not (obj.is_applied_server_side or obj.is_replaced_whole or obj.is_never_applied)
    if not (is_copied and obj.target.applier.tool in ("kubectl", "argo-cd")):
        return None
    text = json.dumps(obj.body, separators=(",", ":"), ensure_ascii=False, default=lambda _: "")
    # Go writes each of these characters as a six-byte escape.
    size = len(text.encode(errors="replace")) + 5 * sum(map(text.count, "<>&"))
    return size if size > _MAX_BYTES else None


def _was_too_big(change: Change[KubernetesObject], review: Review) -> bool:
    obj = change.resource
    if not obj.target.applier.assumed:
        return bool(
            change.before
            and not change.before.target.applier.assumed
            and _excess_size(change.before)
        )
    # Where anything was too big before, the applier cannot be the client-side one that is assumed.
    namesakes = (earlier for earlier in review.base.at_hand(obj.type) if earlier.name == obj.name)
    return any(map(_excess_size, [*review.base.beside(obj), *namesakes]))
