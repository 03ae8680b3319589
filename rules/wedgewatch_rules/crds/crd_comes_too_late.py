"""A custom resource is applied with or before what installs its CRD, so neither is ever applied.

Flux and Argo CD try every object before they apply one, and Helm looks up every kind before it
creates anything. The unknown kind stops them, and the release that would bring it is among what
is held back.

```diff
 resources:
+  - cert-manager.yaml  # a HelmRelease
+  - issuer.yaml        # a ClusterIssuer
```

**What to do.** Under Flux, give the custom resource a Kustomization of its own that `dependsOn` the
operator's. Under Argo CD, give it a later wave and `SkipDryRunOnMissingResource=true`. In a chart,
put the CRD into `crds/`, or make the custom resource a `post-install` hook.

**Not reported.** An API group that base used already, a CRD that Flux or Argo CD applies in the
same step, and two Kustomizations with no order between them, which only retry.

**Sources.** [Flux: dependencies](https://fluxcd.io/flux/components/kustomize/kustomizations/#dependencies),
[Argo CD: skip dry run](https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/#skip-dry-run-for-new-custom-resources-types),
[Helm: CRDs](https://helm.sh/docs/chart_best_practices/custom_resource_definitions/)
"""

from collections.abc import Iterator

from bot.cluster.schemas.catalog import listed_types
from bot.model import (
    APPLICATION,
    CRD,
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    Change,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
    load_table,
)
from wedgewatch_rules.shared.fields import fields_at
from wedgewatch_rules.shared.owners import owners_of
from wedgewatch_rules.shared.references import references_of

rule = Rule("crd-comes-too-late", __doc__, Severity.WARNING, Effect.REJECTED)

_SKIPS_DRY_RUN = "SkipDryRunOnMissingResource=true"
_CHART_NAMES = (
    "spec.chart.spec.chart",
    "spec.chartRef.name",
    "spec.source.chart",
    "spec.sources.*.chart",
)


@rule.on_change(KubernetesObject)
def kind_is_not_served_yet(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.after
    if change.before or not obj or not obj.is_custom or obj.is_never_applied or obj.target.is_loose:
        return
    told = review.head.kept.setdefault(rule, set())
    for installer in _new_installers(obj, review) if obj.target not in told else ():
        advice = _deadlock(obj, installer, review.head)
        kin = {obj.type, *(one for one in listed_types() if one.endswith(f".{obj.group}"))}
        if advice and not obj.neighbours_among(review.base.at_hand(*kin)):
            told.add(obj.target)
            message = (
                f"{code(obj.target.name)} will never be applied: {code(obj.label)} needs a CRD "
                f"from {code(installer.label)}, which is held back until that is there. {advice}"
            )
            is_certain = installer.type == CRD
            yield Problem(obj.at("kind"), message, severity=Severity.ERROR if is_certain else None)
            return


def _new_installers(obj: KubernetesObject, review: Review) -> list[KubernetesObject]:
    """The CRD itself, or a release: by what it renders, or else by its chart's name."""
    added = obj.neighbours_among(review.added(CRD, HELM_RELEASE, APPLICATION))
    if not added or review.base.definition_of(obj):
        return []
    if crd := next(
        (one for one in added if one.type == CRD and one.defined_type == obj.type), None
    ):
        return [crd] if crd.target == obj.target else owners_of(crd, review.head)[:1]
    groups = load_table(__file__, "operator_charts.yaml")
    return [
        release
        for release in added
        for path in _CHART_NAMES
        for chart in fields_at(release.root, path)
        if obj.group.endswith(tuple(groups.get(chart.text, ())))
    ]


def _deadlock(obj: KubernetesObject, installer: KubernetesObject, head: Side) -> str:
    """The way out, if there is one to get out of."""
    tool, owner = obj.target.applier.tool, head.part(Kubernetes).owner_of(obj.target)
    if installer.type == CRD:
        is_early = installer.provenance.in_crds_folder or installer.is_hook or obj.is_hook
        return "Move the CRD to `crds/`." if tool == "helm" and not is_early else ""
    if not owner or owner.identity == installer.identity:
        return ""
    is_together = obj.target == installer.target
    if tool == "argo-cd":
        options = owner.at("spec.syncPolicy.syncOptions").texts
        skips = obj.has_sync_option(_SKIPS_DRY_RUN) or _SKIPS_DRY_RUN in options
        return f"Give it `{_SKIPS_DRY_RUN}`." if is_together and not skips else ""
    if is_together:
        return "Apply it from a Kustomization that `dependsOn` this one."
    later = [installer, *owners_of(installer, head)]
    return "Turn the `dependsOn` around." if any(_waits(one, owner, head) for one in later) else ""


def _waits(dependent: KubernetesObject, needed: KubernetesObject, head: Side) -> bool:
    peers = {
        one.identity: one for one in dependent.neighbours_among(head.at_hand(FLUX_KUSTOMIZATION))
    }
    reached = [dependent]
    for one in reached:
        named = (peers.get(reference.key) for reference in references_of(one))
        reached += (peer for peer in named if peer and peer not in reached)
    return any(one.identity == needed.identity for one in reached[1:])
