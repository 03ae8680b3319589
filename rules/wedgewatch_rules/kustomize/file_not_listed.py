"""A new manifest lies beside a kustomization that does not list it, so it is never applied.

```diff
 # kustomization.yaml still says resources: [deployment.yaml]
+# budget.yaml
+kind: PodDisruptionBudget
```

**What to do.** Add it to `resources`.

**Not reported.** A file that any kustomization, Application or Flux object reads, a file whose name
the kustomization has in a comment, one named as an example or a template, and a subfolder from
which the kustomization lists nothing.

**Sources.** [open-webui#870](https://github.com/open-webui/open-webui/pull/870)
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, normpath, relpath

from bot.model import (
    Change,
    Effect,
    Fix,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
)

rule = Rule("file-not-listed", __doc__, Severity.WARNING, Effect.IGNORED)

_NOT_FOR_USE = re.compile(r"example|sample|template|\.(tmpl|dist|bak)\.")


@rule.on_change(KubernetesObject)
def nothing_names_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.after
    if (
        obj is None
        or not obj.target.is_loose
        or obj.provenance.chart
        or obj.target.applier.tool == "operator"
    ):
        return
    path = obj.source.path
    if path in review.base.paths or _NOT_FOR_USE.search(basename(path)):
        return
    if not (kustomization := review.head.part(Kubernetes).kustomization_above(path)):
        return
    name, resources = relpath(path, kustomization.name), kustomization.at("resources")
    folders = {
        "",
        *(
            dirname(normpath(entry))
            for entry in resources.texts
            if entry.endswith((".yaml", ".yml", ".json"))
        ),
    }
    own = kustomization.source.path
    is_mentioned = re.search(
        rf"(?<![\w.-]){re.escape(name)}", review.head.texts([own]).get(own, "")
    )
    first = next((other for other in review.head.beside(obj) if other.source.path == path), obj)
    if dirname(name) in folders and not is_mentioned and first is obj:
        message = (
            f"{code(name)} will never be applied, because {code(own)} does not list it. Add it to "
            "`resources`."
        )
        entry = f"./{name}" if any(entry.startswith("./") for entry in resources.texts) else name
        yield Problem(obj.root, message, fix=Fix(f"List {code(name)}", resources.append(entry)))
