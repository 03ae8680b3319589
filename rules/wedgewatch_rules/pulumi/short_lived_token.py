"""A provider gets a token that soon expires.

The token is new on every run, so the provider always shows a diff. It is also kept in the state,
where `pulumi refresh` and `pulumi destroy` find it expired.

```go
token, err := aws.GetEKSToken(ctx, cluster)
kubernetes.NewProvider(ctx, "eks", &kubernetes.ProviderArgs{Kubeconfig: kubeconfig(token)})
```

**What to do.** Let the provider get the token itself, as with an `exec` entry in a kubeconfig.

**Not reported.** A token in another resource's inputs, and a login to an image registry.

**Sources.** [Kubernetes provider](https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/)
"""

from collections.abc import Iterator

from bot.model import (
    Built,
    Effect,
    Maybe,
    Problem,
    PulumiResource,
    Rule,
    Severity,
    Side,
    code,
    walk,
)

rule = Rule("short-lived-token", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(PulumiResource)
def provider_holds_one(provider: PulumiResource, _: Side) -> Iterator[Problem]:
    for field in provider.inputs if provider.type.startswith("pulumi:providers:") else ():
        values = (one.value if isinstance(one, Maybe) else one for _, one in walk(field.raw))
        if token := next((one for one in values if isinstance(one, Built) and one.is_token), None):
            message = (
                f"{code(provider.label)} will show a diff on every run, because {code(field.name)} "
                f"holds a token from {code(token.unstable)}. A refresh finds it expired. Let the "
                "provider get the token itself."
            )
            yield Problem(field, message)
