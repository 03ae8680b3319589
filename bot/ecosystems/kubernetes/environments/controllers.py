"""The objects that controllers make from other objects, and that no file therefore declares."""

from bot.model import KubernetesObject

_OWN_NAME = "metadata.name"

MAKERS: dict[str, dict[str, tuple[str, ...]]] = {
    "Secret": {
        "Certificate.cert-manager.io": ("spec.secretName",),
        "ExternalSecret.external-secrets.io": ("spec.target.name", _OWN_NAME),
        "OnePasswordItem.onepassword.com": (_OWN_NAME,),
        "SealedSecret.bitnami.com": (_OWN_NAME,),
        "VaultDynamicSecret.secrets.hashicorp.com": ("spec.destination.name",),
        "VaultStaticSecret.secrets.hashicorp.com": ("spec.destination.name",),
    },
}
"""By the type that is made: the maker's type, and the fields that give the name. The first that
is set counts."""


def may_make(maker: KubernetesObject, type_: str, name: str | None) -> bool:
    fields = (maker.at(path) for path in MAKERS[type_][maker.type])
    given = next((field for field in fields if not field.is_absent), None)
    return bool(given and (name is None or given.text in (name, None)))
