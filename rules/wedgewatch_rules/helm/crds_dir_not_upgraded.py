"""A CRD in a chart's `crds/` folder changes or is added, and `helm upgrade` will not apply it.

Helm installs that folder once. Afterwards the API server drops the new fields without a word, or
the upgrade fails on a kind that it does not know.

```diff
 # charts/operator/crds/backups.yaml
 properties:
+  retainDays: {type: integer}
```

**What to do.** Apply the CRDs before the upgrade, as the rollout note says. With Flux, set
`upgrade.crds: CreateReplace`.

**Not reported.** Changes to descriptions and metadata, a new chart, and installs by Argo CD or by
Flux with `CreateReplace`. Flux's `Create` applies a new CRD, and no change to an old one.

**Sources.** [Helm: caveats on CRDs](https://helm.sh/docs/chart_best_practices/custom_resource_definitions/#some-caveats-and-explanations)
"""

from collections.abc import Iterator

from bot.model import (
    CRD,
    Change,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
    code_list,
)
from wedgewatch_rules.shared.commands import shell

rule = Rule("crds-dir-not-upgraded", __doc__, Severity.WARNING, Effect.IGNORED)

_APPLY = ("kubectl", "apply", "--server-side", "--force-conflicts")


@rule.on_change(KubernetesObject, CRD)
def upgrade_skips_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (crd := change.after) or not _is_skipped(change, review):
        return
    fellows = (
        fellow
        for fellow in review.head.beside(crd, CRD)
        if fellow.provenance.chart == crd.provenance.chart
    )
    skipped = [fellow for fellow in fellows if _is_skipped(review.change_of(fellow), review)] or [
        crd
    ]
    if skipped[0] is not crd:
        return
    chart = code(crd.provenance.chart)
    message = (
        f"An upgrade of {chart} will not apply this change to "
        f"{code_list(fellow.name for fellow in skipped)}, because Helm installs `crds/` only "
        "once. Apply the CRDs first."
    )
    # Those of a remote or packaged chart have no file here.
    texts = review.head.texts(dict.fromkeys(fellow.source.path for fellow in skipped))
    files = [f"--filename={path}" for path, text in texts.items() if crd.kind in text]
    command = shell(*_APPLY, *files) if files else None
    step = Step(
        When.BEFORE_APPLY, f"Apply the CRDs of {chart} to each cluster that has it.", command
    )
    edits = (
        difference.after
        for difference in change.differences
        if difference.after.path[0] == "spec" and difference.after.path[-1] != "description"
    )
    yield Problem(
        crd.at("spec"), message, steps=(step,), written_at=next(edits, crd.at("metadata.name"))
    )


def _is_skipped(change: Change[KubernetesObject], review: Review) -> bool:
    crd = change.resource
    if not crd.provenance.in_crds_folder or crd.target.applier.upgrades_crds or not change.is_edit:
        return False
    if change.before:
        return _essence(change.before.at("spec").raw) != _essence(crd.at("spec").raw)
    if crd.target.applier.adds_crds:
        return False
    return (
        bool(review.base.part(Kubernetes).chart(crd.provenance.chart))
        if crd.target.is_loose
        else review.base.has_target(crd.target)
    )


def _essence(data: object) -> object:
    if isinstance(data, dict):
        return {
            key: _essence(value)
            for key, value in data.items()
            if key != "description" or not isinstance(value, str)
        }
    return [_essence(element) for element in data] if isinstance(data, list) else data
