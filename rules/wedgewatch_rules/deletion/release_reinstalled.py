"""A HelmRelease's release gets another name, namespace or chart, so Flux uninstalls it first.

That happens for `releaseName`, `targetNamespace`, `storageNamespace` and the chart's name. Adding
`targetNamespace` also renames the release, even where it spells out the namespace that it had.

```diff
 kind: HelmRelease
 spec:
+  targetNamespace: shop  # the release `api` becomes `shop-api`
```

**What to do.** Keep the old name with `releaseName`. For another chart, set
`upgrade.chartNameChangeStrategy: InPlaceUpdate`. Otherwise give the data
`helm.sh/resource-policy: keep` in a change of its own, or back it up.

It is an error where claims, Namespaces or CRDs go with the release, and otherwise a warning.

**Not reported.** A field that spells out its default, another address for a chart of the same name,
and a name that holds a variable.

**Sources.** [verify.go](https://github.com/fluxcd/helm-controller/blob/main/internal/action/verify.go)
"""

from collections.abc import Iterator

from bot.model import (
    HELM_RELEASE,
    Change,
    Effect,
    Field,
    Fix,
    KubernetesObject,
    Problem,
    Release,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from bot.model.kubernetes.installation import Installation
from wedgewatch_rules.deletion.data import data_of, is_certain_loss, listed

rule = Rule("release-reinstalled", __doc__, Severity.ERROR, Effect.DESTROYS)

_WORDS = {
    "name": "release name",
    "namespace": "target namespace",
    "storage_namespace": "storage namespace",
    "chart": "chart's name",
}


@rule.on_change(KubernetesObject, HELM_RELEASE)
def release_moves(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or after.is_never_updated:
        return
    old, new = Installation.of(before, before.namespace), Installation.of(after, after.namespace)
    if not (part := old.changed_part(new)):
        return
    spec, fix = after.at("spec"), None
    keys = ["targetNamespace"] if part == "namespace" else ["releaseName", "targetNamespace"]
    edited = (key for key in keys if before.at("spec")[key].raw != spec[key].raw)
    at = spec["storageNamespace" if part == "storage_namespace" else next(edited)]
    advice = "Keep the old one."
    if part == "name" and old.storage_namespace == new.storage_namespace:
        advice = f"Keep the old one with {code(f'releaseName: {old.name}')}."
        fix = Fix(f"Keep the name {code(old.name)}", spec["releaseName"].set(old.name))
    elif part == "namespace":
        advice = "The new release starts empty, so move any data."
    yield _problem(before, at, (part, getattr(old, part), getattr(new, part)), advice, fix, review)


@rule.on_change(Release)
def chart_is_renamed(change: Change[Release], review: Review) -> Iterator[Problem]:
    after = change.after
    if not (after and after.owner and after.installation) or after.owner.is_never_updated:
        return
    # Another chart makes another Release, which is not paired with the first.
    earlier = (other.before for other in review.changes if isinstance(other.before, Release))
    before = next((one for one in earlier if one.target.name == after.target.name), None)
    if not (before and before.owner and before.installation):
        return
    if before.installation.changed_part(after.installation) == "chart":
        strategy = after.owner.at("spec.upgrade.chartNameChangeStrategy")
        fields = ("spec.chart.spec.chart", "spec.chartRef.name", "spec.chartRef")
        edited = (path for path in fields if before.owner.at(path).raw != after.owner.at(path).raw)
        path = next(edited, None)
        yield _problem(
            before.owner,
            after.owner.at(path) if path else after.at("chart"),
            ("chart", before.installation.chart, after.installation.chart),
            f"To upgrade in place, set `{strategy.name.removeprefix('spec.')}: InPlaceUpdate`.",
            None,
            review,
        )


def _problem(
    owner: KubernetesObject,
    at: Field,
    difference: tuple[str, str, str],
    advice: str,
    fix: Fix | None,
    review: Review,
) -> Problem:
    part, old, new = difference
    data = data_of(owner, review.base)
    loss = f"{listed(data)} and all else that it deployed" if data else "all that it deployed"
    message = (
        f"Flux will uninstall {code(owner.label)} and install it anew, because its {_WORDS[part]} "
        f"changes from {code(old)} to {code(new)}. That deletes {loss}. {advice}"
    )
    backup = Step(When.BEFORE_MERGE, f"Back up {listed(data)}, which the uninstall deletes.")
    is_suspended = (review.change_of(owner).after or owner).at("spec.suspend").value is True
    return Problem(
        at,
        message + " It happens once the release is resumed." * is_suspended,
        difference,
        fix,
        None if is_certain_loss(data) and not is_suspended else Severity.WARNING,
        steps=(backup,) if data else (),
    )
