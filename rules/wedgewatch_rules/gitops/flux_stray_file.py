"""A YAML file that is no manifest lies in a Flux path that has no kustomization.

Flux then builds every YAML file below the path, and one that declares no object fails the build.

```diff
 # apps/shop, the path of a Kustomization, has no kustomization.yaml
+# apps/shop/values.yaml
+replicas: 2
```

**What to do.** Move the file, name it in `.sourceignore`, or list the manifests in a kustomization.

It is a warning where the repository does not declare the GitRepository, whose `ignore` may leave
the file out.

**Not reported.** A file that the source ignores, an empty one, and a path that had such a file
before, which shows that something keeps them from Flux.

**Sources.** [Flux: generating a kustomization.yaml file](https://fluxcd.io/flux/components/kustomize/kustomizations/#generating-a-kustomizationyaml-file)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, Review, Rule, Severity, StrayFile, code

rule = Rule("flux-stray-file", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(StrayFile)
def fails_the_build(change: Change[StrayFile], review: Review) -> Iterator[Problem]:
    file = change.after
    earlier = (other.before for other in review.changes if isinstance(other.before, StrayFile))
    if not file or change.before:
        return
    if any(old.target.name == file.target.name or old.name == file.name for old in earlier):
        return
    message = (
        f"Flux will fail to build {code(file.target.name)}, because {code(file.name)} is no "
        f"manifest{'' if file.is_source_seen else ', unless the source ignores it'}. Move it, or "
        "name it in `.sourceignore`."
    )
    yield Problem(file.root, message, severity=None if file.is_source_seen else Severity.WARNING)
