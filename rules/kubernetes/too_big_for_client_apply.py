"""An object passes 256 KiB, which a client-side apply cannot fit into its annotation.

kubectl and Argo CD copy the whole object into `last-applied-configuration`, and the API server
refuses annotations of more than 262,144 bytes. Large CRDs and dashboards are the usual cases.

```text
metadata.annotations: Too long: may not be more than 262144 bytes
```

**What to do.** Apply it server-side: `ServerSideApply=true` for Argo CD, `--server-side` for
kubectl.

**Not reported.** Helm, Flux, server-side apply, `Replace=true`, and an object that was already too
big. It is a warning where nothing says how the object is applied.

**Sources.** [prometheus-community/helm-charts#7277](https://github.com/prometheus-community/helm-charts/pull/7277)
"""

import json
from collections.abc import Iterator

from bot.model import (
    Effect,
    Fix,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
)

rule = Rule("too-big-for-client-apply", __doc__, Severity.ERROR, Effect.REJECTED)

_MAX_BYTES = 262_144
_OPTIONS = "argocd.argoproj.io/sync-options"


@rule.condition(KubernetesObject)
def annotation_overflows(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    applier = obj.target.applier
    if (
        applier.tool not in ("kubectl", "argo-cd")
        or obj.is_applied_server_side
        or obj.is_replaced_whole
        or obj.is_never_applied
    ):
        return
    text = json.dumps(obj.body, separators=(",", ":"), ensure_ascii=False, default=lambda _: "")
    # Go writes each of these characters as a six-byte escape.
    size = len(text.encode(errors="replace")) + 5 * sum(map(text.count, "<>&"))
    if size <= _MAX_BYTES:
        return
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
        written_at=max(obj.root.children(), key=lambda it: len(str(it.raw))),
    )
