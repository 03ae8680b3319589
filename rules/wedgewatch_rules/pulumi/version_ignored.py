"""A version that the program sets joins `ignoreChanges`, so upgrades will silently not happen.

Pulumi keeps the value from its state for an ignored input. Raising the version later passes review,
previews as no change and deploys nothing.

```go
eks.NewAddon(ctx, "ebs", &eks.AddonArgs{AddonVersion: pulumi.String("v1.44.0-eksbuild.1")},
        pulumi.IgnoreChanges([]string{"addonVersion"}))
```

**What to do.** Drop the entry.

**Not reported.** A version that something else upgrades: GKE's automatic upgrades, an AKS upgrade
channel, RDS's automatic minor upgrades, or the global cluster of an Aurora member.

**Sources.** [ptd#341](https://github.com/posit-dev/ptd/pull/341),
[ignoreChanges](https://www.pulumi.com/docs/iac/concepts/resources/options/ignorechanges/)
"""

from collections.abc import Iterator

from bot.model import Effect, Fix, Problem, PulumiResource, Rule, Severity, Side, code, load_table
from wedgewatch_rules.pulumi._conditions import holds

rule = Rule("version-ignored", __doc__, Severity.WARNING, Effect.IGNORED)

_VERSIONS = ("version", "addonVersion", "engineVersion", "kubernetesVersion")


@rule.condition(PulumiResource)
def upgrades_are_muted(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    for entry in resource.options["ignoreChanges"].children():
        name = entry.possible_value
        if name in _VERSIONS and resource.at(name).is_written and not _upgrades_itself(resource):
            yield Problem(
                resource.at(name),
                f"Raising {code(name)} of {code(resource.label)} will do nothing from now on, "
                "because `ignoreChanges` lists it. Drop the entry.",
                fix=Fix(f"Remove {code(name)} from `ignoreChanges`", entry.remove()),
                written_at=entry,
            )


def _upgrades_itself(resource: PulumiResource) -> bool:
    signs = load_table(__file__, "upgraded_elsewhere.yaml").get(resource.type, [])
    return any(holds(conditions, resource) is not False for conditions in signs)
