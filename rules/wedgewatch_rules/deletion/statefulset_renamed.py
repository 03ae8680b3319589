"""A StatefulSet with claim templates gets another name or namespace, and starts on empty volumes.

Its claims are named after it, so the new one makes its own. The old claims stay behind, unused.

```diff
 # values.yaml
-fullnameOverride: ""
+fullnameOverride: db
```

**What to do.** Keep the old name. Otherwise, restore the data into the new claims, or bind the old
volumes to claims with the new names before the apply.

**Not reported.** A name that renders as before, and a StatefulSet without claim templates.

**Sources.** [cozystack#3282](https://github.com/cozystack/cozystack/pull/3282)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)

rule = Rule("statefulset-renamed", __doc__, Severity.ERROR, Effect.DESTROYS)


@rule.on_change(KubernetesObject, "StatefulSet.apps")
def starts_empty(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    old = change.resource
    if change.after or not _claims(old):
        return
    heirs = [
        added
        for added in review.added(old.type)
        if added.target.name == old.target.name and _claims(added) & _claims(old)
    ]
    heirs.sort(key=lambda heir: (heir.name != old.name, heir.source.path != old.source.path))
    if not heirs:
        return
    new = heirs[0]
    field = new.at("metadata.name" if new.name != old.name else "metadata.namespace")
    # Without a namespace in base, the applier may always have chosen the one that is now written.
    is_certain = _images(new) & _images(old) and (
        new.name != old.name or (old.namespace and new.namespace)
    )
    message = (
        f"{code(old.label)} becomes {code(new.label)}, which starts on new, empty volumes and "
        "leaves the old claims behind. Keep the old name and namespace, or move the data."
    )
    step = Step(
        When.BEFORE_MERGE,
        f"Back up the volumes of {code(old.label)}, to restore them into {code(new.label)}.",
    )
    if is_certain or new.source.path == old.source.path:
        yield Problem(
            field,
            message,
            old.label,
            severity=None if is_certain else Severity.WARNING,
            steps=(step,),
        )


def _claims(obj: KubernetesObject) -> set[str | None]:
    return {
        template.at("metadata.name").text
        for template in obj.at("spec.volumeClaimTemplates").children()
    }


def _images(obj: KubernetesObject) -> set[str]:
    """Without tags. They tell a renamed application from another that takes its place."""
    images = (
        container["image"].text or ""
        for container in obj.at("spec.template.spec.containers").children()
    )
    return {image.partition("@")[0].rpartition("/")[2].partition(":")[0] for image in images}
