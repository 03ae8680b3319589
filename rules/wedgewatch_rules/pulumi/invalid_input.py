"""An input is misspelt, a required one is missing, or a value is not among those allowed.

Python, Go and C# stop at an input that they do not know, before anything is deployed. So a misspelt
input is no removal, and replaces nothing.

```diff
-aws.rds.Instance("orders", storage_encrypted=True)
+aws.rds.Instance("orders", storage_encrpyted=True)
```

The names come from [the providers' own SDKs](pulumi-tables.md#inputs). It is a warning, since the
program may use another release.

**What to do.** Take the suggested name, or add what is missing.

**Not reported.** An unknown input that is near no known one, keys of free-form maps, and what is
missing where some inputs cannot be worked out, or where a compiler says so, as in TypeScript.

**Sources.** [Inputs and outputs](https://www.pulumi.com/docs/iac/concepts/inputs-outputs/)
"""

from collections.abc import Iterator

from bot.model import (
    Effect,
    Fix,
    Problem,
    PulumiResource,
    Reach,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from bot.providers.inputs import Lacking, Misspelt, NotAmong, mistakes_in

rule = Rule("invalid-input", __doc__, Severity.WARNING, Effect.REJECTED)

_COMPILED = (".ts", ".mts", ".cts")


@rule.condition(PulumiResource)
def provider_does_not_take_it(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    start = f"The update of {code(resource.label)} will fail, because"
    for mistake in mistakes_in(resource) if resource.reach is not Reach.NEVER else ():
        match mistake:
            case Misspelt(field, meant):
                message = (
                    f"{start} {code(field.name)} is no input of it. Did you mean {code(meant)}?"
                )
                yield Problem(field, message, fix=Fix(f"Write {code(meant)}", field.rename(meant)))
            case Lacking(block, names) if not resource.source.path.endswith(_COMPILED):
                holder = code(block.name) if block.path else "it"
                yield Problem(
                    block, f"{start} {holder} needs {code_list(names)}.", frozenset(names)
                )
            case NotAmong(field, choices):
                allowed = code_list(map(str, choices))
                message = f"{start} {code(field.name)} is {field.shown}, and takes only {allowed}."
                yield Problem(field, message, field.evidence)
