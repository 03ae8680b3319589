"""Flux's substitution will empty a `${...}`, or cannot parse it.

With `postBuild`, Flux replaces every `${name}` in every object, also in scripts and dashboards. One
that is not defined becomes empty. One that it cannot parse stops the whole Kustomization.

```diff
 kind: ConfigMap
 data:
+  start.sh: exec server --home=${HOME}
```

**What to do.** Define the variable, or give it a default as in `${name:=value}`. To keep the text,
write `$${name}`, or annotate the object with `kustomize.toolkit.fluxcd.io/substitute: disabled`.

**Not reported.** `$name` without braces, a Kustomization that substitutes nothing, and an undefined
name where `substituteFrom` names an object that is not in the repository.

**Sources.** [Flux: post build variable substitution](https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution)
"""

from collections.abc import Iterator

from bot.model import Effect, KubernetesObject, Problem, Rule, Severity, Side, code, code_list

rule = Rule("flux-variable-lost", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.condition(KubernetesObject)
def not_filled_in(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    for is_malformed in (True, False):
        faults = [it for it in obj.provenance.variable_faults if it.is_malformed == is_malformed]
        for address in dict.fromkeys(it.address for it in faults):
            expressions = [it.expression for it in faults if it.address == address]
            shown = "a `${...}`" if obj.at(address).is_secret else code_list(expressions)
            keep = "To keep the text, write `$${` for `${`."
            at, evidence = obj.at(address), frozenset(expressions)
            if is_malformed:
                message = (
                    f"Flux will fail to build {code(obj.target.name)}, because it cannot parse "
                    f"{shown} in {code(obj.label)}. {keep}"
                )
                yield Problem(
                    obj.root,
                    message,
                    evidence,
                    None,
                    Severity.ERROR,
                    Effect.REJECTED,
                    written_at=at,
                )
            else:
                message = (
                    f"Flux will replace {shown} in {code(obj.label)} with nothing, because "
                    f"{code(obj.target.name)} does not define it. {keep}"
                )
                yield Problem(obj.root, message, evidence, written_at=at)
