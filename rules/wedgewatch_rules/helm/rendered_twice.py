"""A chart renders one object twice, so its install fails with "already exists".

```diff
+{{- range .Values.hosts }}
 kind: Ingress
 metadata:
   name: {{ include "shop.fullname" $ }}  # the same for each host
```

**What to do.** Give each a name of its own, or render it once.

**Not reported.** Hooks, and a CRD that is both in `crds/` and among the templates.

**Sources.** [kedacore/charts a85411b](https://github.com/kedacore/charts/commit/a85411b)
"""

from collections import defaultdict
from collections.abc import Iterator

from bot.model import Effect, KubernetesObject, Problem, Rule, Severity, Side, code

rule = Rule("rendered-twice", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.condition(KubernetesObject)
def has_a_twin(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    if not (obj.provenance.chart and obj.at("metadata.name").text):
        return
    if (key := (rule, obj.place)) not in side.kept:
        side.kept[key] = defaultdict(list)
        for other in side.beside(obj):
            if not (other.is_hook or other.provenance.in_crds_folder):
                side.kept[key][other.identity].append(other)
    if len(twins := side.kept[key][obj.identity]) > 1 and obj in twins:
        message = (
            f"{code(obj.provenance.chart)} renders {code(obj.label)} {len(twins)} times, so its "
            "install will fail. Give each a name of its own."
        )
        yield Problem(obj.at("metadata.name"), message)
