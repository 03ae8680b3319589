"""A setting is removed from a SQLInstance, and returns to its default.

Other kinds keep a removed field's value. From release 1.129 this one does the opposite, so a
database can lose its standby or gain a public address.

```diff
 kind: SQLInstance
 spec:
   settings:
-    availabilityType: REGIONAL  # becomes ZONAL
```

**What to do.** Keep the field, or write the default to show that it is meant.

**Not reported.** A value that was the default, `databaseFlags`, a path in the `unmanaged`
annotation, and earlier releases.

**Sources.** [sqlinstance_defaults.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/controller/direct/sql/sqlinstance_defaults.go)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.fields import is_stand_in
from bot.cluster.config_connector.kinds import DOMAIN, controller_of
from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code

rule = Rule("kcc-sql-removal-resets", __doc__, Severity.WARNING, Effect.BREAKS)

_DEFAULTS = {
    "activationPolicy": "ALWAYS",
    "availabilityType": "ZONAL",
    "diskAutoresize": True,
    "edition": "ENTERPRISE",
    "ipConfiguration.ipv4Enabled": True,
}


@rule.on_change(KubernetesObject, f"SQLInstance.sql.{DOMAIN}")
def setting_returns_to_default(
    change: Change[KubernetesObject], review: Review
) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or controller_of(after, review.head) != "direct":
        return
    unmanaged = [
        word.strip() for word in (after.annotation(f"{DOMAIN}/unmanaged").text or "").split(",")
    ]
    for name, default in _DEFAULTS.items():
        old, new = (version.at(f"spec.settings.{name}") for version in (before, after))
        is_managed = not any(f"{new.name}.".startswith(f"{prefix}.") for prefix in unmanaged)
        if (
            new.is_absent
            and old.value not in (None, default)
            and is_managed
            and not is_stand_in(old)
        ):
            message = (
                f"Without {code(name)}, {code(after.label)} will go from {old.shown} to the "
                f"default, {code(str(default).lower() if default is True else default)}. Keep the "
                "field, or write the default if that is meant."
            )
            yield Problem(new, message, fix=Fix(f"Keep {old.shown}", new.set(old.value)))
