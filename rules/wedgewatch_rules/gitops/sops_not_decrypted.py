"""Flux applies a file that SOPS encrypts, and its Kustomization does not decrypt.

Nothing of that Kustomization is applied. `decryption` is not handed down from a parent.

```diff
 kind: Kustomization
 spec:
-  decryption: {provider: sops, secretRef: {name: sops-age}}
```

**What to do.** Give the Kustomization a `decryption`.

**Not reported.** Argo CD, where a plug-in may decrypt, a SopsSecret, and a Kustomization that a
FluxInstance patches.

**Sources.** [flux2#2206](https://github.com/fluxcd/flux2/issues/2206)
"""

from collections.abc import Iterator

from bot.model import (
    FLUX_KUSTOMIZATION,
    Change,
    Depth,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)

rule = Rule("sops-not-decrypted", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.condition(KubernetesObject)
def stays_encrypted(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    return _undecrypted(obj, side)


def _undecrypted(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    if obj.at("sops.mac").is_absent or obj.kind == "SopsSecret":
        return
    owner = side.part(Kubernetes).owner_of(obj.target)
    if not owner or owner.type != FLUX_KUSTOMIZATION or owner.at("spec.decryption").is_written:
        return
    instances = side.at_hand("FluxInstance.fluxcd.controlplane.io")
    if owner.name != "flux-system" or not any("decryption" in str(one.body) for one in instances):
        message = (
            f"Flux will apply nothing of {code(owner.label)}, because {code(obj.label)} is "
            "encrypted with SOPS. Give that Kustomization a `decryption`."
        )
        yield Problem(obj.at("metadata.name"), message, cause=owner.at("spec.decryption"))


@rule.on_change(KubernetesObject, FLUX_KUSTOMIZATION)
def stops_decrypting(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if before and after and before.at("spec.decryption").is_set:
        if after.at("spec.decryption").is_written:
            return
        environment = review.head.environment_of(after)
        secrets = environment.find("Secret", depth=Depth.OWN_FILES, word="sops").resources
        for secret in (one for one in secrets if not review.change_of(one).is_edit):
            found = _undecrypted(secret, review.head)
            yield from (one for one in found if one.cause and one.cause.resource is after)
