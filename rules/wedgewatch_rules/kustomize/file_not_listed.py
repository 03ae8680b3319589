"""The kustomization beside a new manifest or folder does not list it, so it is never applied.

```diff
 # kustomization.yaml still says resources: [deployment.yaml]
+# budget.yaml
+kind: PodDisruptionBudget
```

**What to do.** Add it to `resources`.

**Not reported.** A file that any kustomization, Application or Flux object reads, a file whose name
the kustomization has in a comment, one named as an example or a template, and one in a place
from which the kustomization lists nothing like it.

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

_MANIFESTS = (".yaml", ".yml", ".json")
_NOT_FOR_USE = re.compile(r"example|sample|template|\.(tmpl|dist|bak)\.")


@rule.on_change(KubernetesObject)
def nothing_names_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.after
    if not obj or obj.target.is_declared or obj.provenance.chart or obj.target.is_program:
        return
    if obj.target.applier.tool == "operator":
        return
    path = obj.source.path if obj.target.is_loose else obj.target.name
    is_old = (
        path in review.base.paths if obj.target.is_loose else review.base.has_target(obj.target)
    )
    if is_old or _NOT_FOR_USE.search(basename(path)):
        return
    if not (kustomization := review.head.part(Kubernetes).kustomization_above(path)):
        return
    name, resources = relpath(path, kustomization.name), kustomization.at("resources")
    own = kustomization.source.path
    is_mentioned = re.search(
        rf"(?<![\w.-]){re.escape(name)}(?![\w-])", review.head.texts([own]).get(own, "")
    )
    fellows = (one for one in review.head.beside(obj) if path in (one.source.path, one.target.name))
    is_expected = _is_like(name, [normpath(entry) for entry in resources.texts])
    if is_expected and not is_mentioned and next(fellows, obj) is obj:
        message = (
            f"{code(name)} will never be applied, because {code(own)} does not list it. Add it to "
            "`resources`."
        )
        entry = f"./{name}" if any(entry.startswith("./") for entry in resources.texts) else name
        yield Problem(obj.root, message, fix=Fix(f"List {code(name)}", resources.append(entry)))


def _is_like(name: str, listed: list[str]) -> bool:
    """Whether it lies as the listed ones do: in their folder, or as `APP/ks.yaml` among others."""
    files = [entry for entry in listed if entry.endswith(_MANIFESTS)]
    if not name.endswith(_MANIFESTS):
        folders = (
            entry for entry in listed if entry not in files and "base" not in basename(entry)
        )
        return dirname(name) in map(dirname, folders)
    has_twin = any(
        (dirname(dirname(entry)), basename(entry)) == (dirname(dirname(name)), basename(name))
        for entry in files
        if dirname(entry) and not entry.startswith("..")
    )
    return has_twin or dirname(name) in ("", *map(dirname, files))
