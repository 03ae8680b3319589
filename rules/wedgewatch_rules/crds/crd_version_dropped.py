"""A CRD drops, or stops serving, a version that is in use.

The API server refuses a CRD that lacks any version in `status.storedVersions`, and base's storage
version is always among them. Dropping another served version breaks its clients, and is refused too
if it was ever the storage version.

```diff
 versions:
-  - {name: v1alpha1, served: true, storage: true}
+  - {name: v1, served: true, storage: true}
```

**What to do.** Keep the old version for one release, with `storage: false`. Then rewrite every
object, trim `status.storedVersions`, and drop it. The rollout note has the commands.

**Not reported.** A version that base marked `deprecated: true` or no longer served, unless it was
the storage version, and a storage version that moves while the old one stays.

**Sources.** [cluster-api#6691](https://github.com/kubernetes-sigs/cluster-api/issues/6691)
"""

import json
from collections.abc import Iterator

from bot.cluster.applier.apply import apply_of
from bot.cluster.refusal import Cause
from bot.cluster.schemas.crds import versions
from bot.model import (
    CRD,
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
from wedgewatch_rules.shared.commands import kubectl, reference

rule = Rule("crd-version-dropped", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject, CRD)
def version_goes(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (apply := apply_of(change, review.base, review.head)):
        return
    before, after = apply.before, apply.after
    stored = [refusal.deltas[0].old for refusal in apply.refusals(Cause.STORED_VERSION)]
    kept, listed, name = versions(after), after.at("spec.versions"), code(after.name)
    if not kept:
        return
    for version, old in versions(before).items():
        at = kept[version]["served"] if version in kept else listed
        is_served = version in kept and at.value is not False
        if version in stored:
            loss = "It is forced, so it will be recreated without its objects. " * after.is_forced
            message = (
                f"The API server will refuse this update of {name}: objects are stored as "
                f"{code(version)}, which it drops. {loss}Keep that version with `storage: false`, "
                "and drop it once the objects are migrated."
            )
            effect = Effect.DESTROYS if after.is_forced else None
            yield Problem(listed, message, version, effect=effect, steps=_migration(after, version))
        elif old["served"].value is True and old["deprecated"].value is not True and not is_served:
            message = (
                f"Clients and manifests that use {code(version)} of {name} will fail, because it "
                "is no longer served. Mark it `deprecated: true` for a release first."
            )
            steps = () if version in kept else (_stored_versions_check(after, version),)
            yield Problem(at, message, version, None, Severity.WARNING, Effect.BREAKS, steps)


def _stored_versions_check(crd: KubernetesObject, version: str) -> Step:
    text = f"Check that {code(crd.name)} never stored {code(version)}, or the update is refused."
    command = kubectl(crd, "get", reference(crd), "--output=jsonpath={.status.storedVersions}")
    return Step(When.BEFORE_APPLY, text, command)


def _migration(crd: KubernetesObject, version: str) -> tuple[Step, ...]:
    storage = [name for name, listed in versions(crd).items() if listed["storage"].value is True]
    export = kubectl(crd, "get", "--all-namespaces", "--output=json", "--", crd.name)
    patch = f"--patch={json.dumps({'status': {'storedVersions': storage}})}"
    trim = kubectl(crd, "patch", reference(crd), "--subresource=status", "--type=merge", patch)
    text = (
        f"Release {code(crd.name)} with both versions first. Then rewrite its objects, and take "
        f"{code(version)} off its stored versions."
    )
    return (Step(When.BEFORE_MERGE, text, f"{export} | kubectl replace --filename=-\n{trim}"),)
