"""Flux's substitution cannot fill in a `${...}`, so it fails the build or empties the text.

With `postBuild`, Flux replaces every `${name}` in every object, also in scripts and dashboards. One
that it cannot parse stops the whole Kustomization. Since Flux 2.9 so does one that is not defined,
which became empty before. That is an error only where the repository pins such a
kustomize-controller.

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

from collections import defaultdict
from collections.abc import Iterator

from bot.model import Effect, KubernetesObject, Problem, Rule, Severity, Side, code, code_list
from bot.model.paths import Address
from wedgewatch_rules.gitops.flux_version import refuses_undefined_variables

rule = Rule("flux-variable-lost", __doc__, Severity.WARNING, Effect.REJECTED)

_KEEP = "To keep the text, write `$${` for `${`."


@rule.condition(KubernetesObject)
def not_filled_in(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    groups: dict[tuple[bool, Address], list[str]] = defaultdict(list)
    for fault in obj.provenance.variable_faults:
        groups[fault.is_malformed, fault.address].append(fault.expression)
    for (is_malformed, address), expressions in groups.items():
        shown = "a `${...}`" if obj.at(address).is_secret else code_list(expressions)
        what, target = f"{shown} in {code(obj.label)}", code(obj.target.name)
        fails = is_malformed or refuses_undefined_variables(obj, side)
        if is_malformed:
            message = f"Flux will fail to build {target}, because it cannot parse {what}."
        elif fails:
            message = f"Flux will fail to build {target}, because it does not define {what}."
        elif fails is None:
            message = (
                f"{target} does not define {what}. Since 2.9 Flux fails the build for that, and "
                "before, it replaced it with nothing."
            )
        else:
            message = f"Flux will replace {what} with nothing, because {target} does not define it."
        yield Problem(
            obj.root,
            f"{message} {_KEEP}",
            frozenset(expressions),
            severity=Severity.ERROR if fails else None,
            effect=Effect.BREAKS if fails is False else None,
            written_at=obj.at(address),
        )
