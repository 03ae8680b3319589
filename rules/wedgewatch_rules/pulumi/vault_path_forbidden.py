"""A secret is read from a Vault path that its role's policies do not allow.

The Vault Secrets Operator is refused, so the Secret is never made, and whatever needs it does not
work. The stack deploys without an error.

```diff
 # The role's only policy has: path "secret-shop/*" { capabilities = ["read"] }
+VaultStaticSecret: {vaultAuthRef: shop, mount: secret-global, path: metrics}
```

It is reported where one stack holds the whole chain: the VaultStaticSecret or VaultDynamicSecret,
its VaultAuth, that role, and the text of each of the role's policies.

**What to do.** Add the path to one of the policies.

**Not reported.** A chain with a part that is made elsewhere, or that cannot be worked out.

**Sources.** [Vault policies](https://developer.hashicorp.com/vault/docs/concepts/policies)
"""

import re
from collections.abc import Iterator

from bot.model import (
    Built,
    Effect,
    Field,
    Problem,
    PulumiResource,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from bot.model.pulumi.computed_text import FILE
from bot.model.pulumi.resources import known_text, referred_to

rule = Rule("vault-path-forbidden", __doc__, Severity.WARNING, Effect.BREAKS)

_OPERATOR = "secrets.hashicorp.com"
_GRANT = re.compile(r'(?m)^[^#\n]*\bpath\s+"([^"]+)"')


@rule.condition(PulumiResource)
def policies_do_not_allow_it(resource: PulumiResource, side: Side) -> Iterator[Problem]:
    for secret in _objects(resource, "VaultStaticSecret", "VaultDynamicSecret"):
        mount, path = (known_text(secret["spec"][key]) for key in ("mount", "path"))
        policies = _policies(resource, known_text(secret["spec"]["vaultAuthRef"]))
        texts = [_text_of(policy.at("policy"), side) for policy in policies]
        grants = [grant for text in texts for grant in _GRANT.findall(text or "")]
        if not (mount and path and grants) or None in texts:
            continue
        whole = "/".join([mount, *["data"] * (secret["spec"]["type"].text == "kv-v2"), path])
        if not any(_allows(grant, whole) for grant in grants):
            message = (
                f"Vault will refuse {code(resource.label)} the path {code(whole)}, because no "
                f"policy of its role allows it. Add it to {code_list(it.name for it in policies)}."
            )
            yield Problem(secret["spec"]["path"], message, whole, written_at=resource.logical_name)


def _objects(resource: PulumiResource, *kinds: str) -> Iterator[Field]:
    """Itself, or those that it applies as a group."""
    if resource.provider == "kubernetes":
        for obj in (resource.root, *resource.at("objs").children()):
            if obj["kind"].text in kinds and (obj["apiVersion"].text or "").startswith(_OPERATOR):
                yield obj


def _policies(near: PulumiResource, auth_name: str | None) -> list[PulumiResource]:
    """None unless each link is certain."""
    auths = [
        auth
        for other in near.beside
        for auth in _objects(other, "VaultAuth")
        if auth_name and known_text(auth["metadata"]["name"]) == auth_name
    ]
    name = known_text(auths[0]["spec"]["kubernetes"]["role"]) if len(auths) == 1 else None
    roles = _named(near, "vault:kubernetes:AuthBackendRole", "roleName", name)
    given = roles[0].at("tokenPolicies").children() if len(roles) == 1 else []
    found = [
        referred_to(one) or _named(near, "vault:index:Policy", "name", one.text) for one in given
    ]
    is_whole = all(len(one) == 1 and one[0].type == "vault:index:Policy" for one in found)
    return [one[0] for one in found] if is_whole else []


def _named(near: PulumiResource, type_: str, key: str, name: str | None) -> list[PulumiResource]:
    return [
        one for one in near.beside if one.type == type_ and name and known_text(one.at(key)) == name
    ]


def _text_of(policy: Field, side: Side) -> str | None:
    term = (
        policy.raw.gaps[0].term
        if isinstance(policy.raw, Built) and policy.raw.shape == "{}"
        else ""
    )
    path = term.removeprefix(FILE)
    return side.texts([path]).get(path) if term.startswith(FILE) else known_text(policy)


def _allows(grant: str, path: str) -> bool:
    """`+` is one step, a last `*` is any rest, and a template may be anything."""
    start, template, _ = grant.partition("{{")
    steps, wanted = start.removesuffix("*").split("/"), path.split("/")
    is_prefix = bool(template) or grant.endswith("*")
    if len(wanted) < len(steps) or (len(wanted) > len(steps) and not is_prefix):
        return False
    wanted[len(steps) - 1] = wanted[len(steps) - 1][: len(steps[-1]) if is_prefix else None]
    return all(step in ("+", given) for step, given in zip(steps, wanted, strict=False))
