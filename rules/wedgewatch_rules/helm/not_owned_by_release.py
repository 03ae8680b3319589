"""An object that Helm made outside the release becomes an ordinary template, and Helm refuses it.

A CRD from `crds/` and a hook that stays in the cluster lack Helm's ownership marks. The upgrade
stops with "exists and cannot be imported into the current release".

```diff
-charts/operator/crds/backups.yaml
+charts/operator/templates/backups.yaml
```

**What to do.** Upgrade once with `--take-ownership`, which needs Helm 3.17.

**Not reported.** New objects, hooks with the delete policy `hook-succeeded`, objects that base
already marked, and installs by Argo CD or Flux, which adopt them.

**Sources.** [k3k#552](https://github.com/rancher/k3k/pull/552)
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

rule = Rule("not-owned-by-release", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject)
def helm_will_not_adopt(change: Change[KubernetesObject], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if (
        not (before and after)
        or after.target.applier.adopts
        or after.is_hook
        or after.provenance.in_crds_folder
    ):
        return
    if (
        before.target.name != after.target.name
        or before.annotation("meta.helm.sh/release-name").is_set
    ):
        return
    policy = before.annotation("helm.sh/hook-delete-policy").text or ""
    stays = (
        any(event.endswith(("install", "upgrade")) for event in before.hook_events)
        and "hook-succeeded" not in policy
    )
    if stays or before.provenance.in_crds_folder:
        message = (
            f"The upgrade will be refused, because {code(after.label)} was made "
            f"{'as a hook' if stays else 'from `crds/`'} and so does not belong to the release. "
            "Upgrade once with `--take-ownership`."
        )
        text = f"Upgrade each install of {code(after.provenance.chart)} once with this flag."
        step = Step(When.BEFORE_APPLY, text, "helm upgrade RELEASE CHART --take-ownership")
        yield Problem(
            after.annotation("helm.sh/hook") if stays else after.at("metadata.name"),
            message,
            steps=(step,),
        )
