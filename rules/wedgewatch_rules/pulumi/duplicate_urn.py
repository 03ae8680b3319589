"""Two resources get the same URN, so the update stops.

A URN holds the type, the logical name and the parents' types. It does not hold the parents' names,
so the children of two components of one type need different names.

```diff
 class Site(pulumi.ComponentResource):
     def __init__(self, name):
-        aws.s3.Bucket(f"{name}-pages", opts=child)
+        aws.s3.Bucket("pages", opts=child)
```

A cached helper runs again where it is called in another way, as by keyword in place of position.
It blocks where two different lines certainly register the URN in a stack that has a file.

**What to do.** Give each a name of its own, or make the resource once and share it.

**Not reported.** Names or parents that cannot be worked out, and resources under unknown
conditions.

**Sources.** [Resource URNs](https://www.pulumi.com/docs/iac/concepts/resources/names/#urns)
"""

from collections.abc import Iterator

from bot.model import Effect, Problem, PulumiResource, Rule, Severity, Side, code
from bot.model.pulumi.urns import UNKNOWN_TYPE

rule = Rule("duplicate-urn", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.condition(PulumiResource)
def registered_twice(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    urn = resource.urn
    if not isinstance(urn.name, str) or any(UNKNOWN_TYPE in type_ for type_ in urn.types):
        return
    first, *others = resource.stack.by_urn.get(urn, [resource])
    if resource in others[:1]:
        own, earlier = resource.source.locate(()), first.source.locate(())
        is_apart = (own.file.path, own.line) != (earlier.file.path, earlier.line)
        where = (
            f"It is made at {code(f'{earlier.file.path}:{earlier.line}')} too."
            if is_apart
            else "This line runs twice."
        )
        message = (
            f"The update will fail, because {code(resource.label)} is registered twice. {where} "
            "Give each a name of its own, or make it once."
        )
        severity = Severity.ERROR if is_apart and resource.is_certain else Severity.WARNING
        yield Problem(resource.logical_name, message, severity=severity, cause=first.logical_name)
