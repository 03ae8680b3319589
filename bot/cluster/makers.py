"""The objects that controllers and the cluster itself make, and that no file declares."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from bot.model import APPLICATION, HELM_RELEASE, Field, KubernetesObject

CUSTOM_ROLE = "CustomRole.iam.googleapis.com"
"""No cluster holds one. An IAM binding names it by its id in the cloud."""

_OWN_NAME = "metadata.name"
_WITH_DEFAULTING_WEBHOOKS = (
    *("tekton.dev", "knative.dev", "cnpg.io", "kubevirt.io", "opentelemetry.io"),
)
_CNPG = "Cluster.postgresql.cnpg.io"

_Keys = frozenset[str] | None
_Maker = Callable[[KubernetesObject], Iterable["Made"]]


class Made(NamedTuple):
    name: str
    """A pattern, where a part of it is not known."""
    by: Field
    keys: _Keys = None
    """A Secret's, where all of them are known."""
    is_everywhere: bool = False
    """It is made in other namespaces than its maker's."""

    def may_be(self, name: str | None, namespace: str) -> bool:
        maker = self.by.resource
        assert isinstance(maker, KubernetesObject)
        is_named = name is None or fnmatchcase(name, self.name)
        return is_named and (self.is_everywhere or maker.may_be_in(namespace))


def _named(*paths: str, suffixes: tuple[str, ...] = ("",), is_everywhere: bool = False) -> _Maker:
    return partial(_name_at, paths, suffixes=suffixes, is_everywhere=is_everywhere)


def _name_at(
    paths: tuple[str, ...],
    maker: KubernetesObject,
    keys: _Keys = None,
    suffixes: tuple[str, ...] = ("",),
    is_everywhere: bool = False,
) -> list[Made]:
    """By the first of the paths that is set."""
    given = [field for field in map(maker.at, paths) if not field.is_absent]
    return [
        Made(_pattern(field) + suffix, field, keys, is_everywhere)
        for field in given[:1]
        for suffix in suffixes
    ]


def _pattern(name: Field) -> str:
    return "*" if name.text is None or "${" in name.text else name.text


def _keys_of(*maps: Field) -> frozenset[str]:
    return frozenset(str(entry.path[-1]) for holder in maps for entry in holder.children())


def _external_secret(maker: KubernetesObject) -> list[Made]:
    spec, target = maker.at("spec"), maker.at("spec.target")
    template, keys = target["template"], None
    fetched = frozenset(entry["secretKey"].text or "" for entry in spec["data"].children())
    is_shared = target["creationPolicy"].text in ("Merge", "None")
    if not (is_shared or template["templateFrom"].is_set):
        if template["data"].is_set and template["mergePolicy"].text != "Merge":
            keys = _keys_of(template["data"])
        elif spec["dataFrom"].is_absent:
            keys = fetched | _keys_of(template["data"])
    return _name_at(("spec.target.name", _OWN_NAME), maker, keys or None)


def _sealed_secret(maker: KubernetesObject) -> list[Made]:
    keys = _keys_of(maker.at("spec.encryptedData"), maker.at("spec.template.data"))
    is_patch = maker.annotation("sealedsecrets.bitnami.com/patch").is_set
    return _name_at((_OWN_NAME,), maker, None if is_patch else keys or None)


def _certificate(maker: KubernetesObject) -> list[Made]:
    has_more = any(maker.at("spec")[key].is_set for key in ("keystores", "additionalOutputFormats"))
    keys = None if has_more else frozenset({"tls.crt", "tls.key", "ca.crt"})
    return _name_at(("spec.secretName",), maker, keys)


def _claims(stateful_set: KubernetesObject) -> Iterator[Made]:
    for template in stateful_set.at("spec.volumeClaimTemplates").children():
        name = template.at(_OWN_NAME)
        yield Made(f"{_pattern(name)}-{stateful_set.name}-[0-9]*", name)


def _destination(application: KubernetesObject) -> list[Made]:
    creates = "CreateNamespace=true" in application.at("spec.syncPolicy.syncOptions").texts
    return _name_at(("spec.destination.namespace",), application) if creates else []


def _target_namespace(release: KubernetesObject) -> list[Made]:
    creates = release.at("spec.install.createNamespace").value is True
    return _name_at(("spec.targetNamespace", "metadata.namespace"), release) if creates else []


_BUCKET_AND_BUNDLE = {
    "ObjectBucketClaim.objectbucket.io": _named(_OWN_NAME),
    "Bundle.trust.cert-manager.io": _named(_OWN_NAME, is_everywhere=True),
}

MAKERS: dict[str, dict[str, _Maker]] = {
    "ConfigMap": _BUCKET_AND_BUNDLE,
    "Namespace": {APPLICATION: _destination, HELM_RELEASE: _target_namespace},
    "PersistentVolumeClaim": {"StatefulSet.apps": _claims},
    "Secret": {
        **_BUCKET_AND_BUNDLE,
        "Certificate.cert-manager.io": _certificate,
        "ExternalSecret.external-secrets.io": _external_secret,
        "ClusterExternalSecret.external-secrets.io": _named(
            "spec.externalSecretSpec.target.name",
            "spec.externalSecretName",
            _OWN_NAME,
            is_everywhere=True,
        ),
        "OnePasswordItem.onepassword.com": _named(_OWN_NAME),
        "SealedSecret.bitnami.com": _sealed_secret,
        "VaultDynamicSecret.secrets.hashicorp.com": _named("spec.destination.name"),
        "VaultStaticSecret.secrets.hashicorp.com": _named("spec.destination.name"),
        _CNPG: _named(_OWN_NAME, suffixes=("-app", "-superuser", "-ca", "-server", "-replication")),
    },
    "Service": {_CNPG: _named(_OWN_NAME, suffixes=("-rw", "-ro", "-r"))},
    CUSTOM_ROLE: {
        "IAMCustomRole.iam.cnrm.cloud.google.com": _named(
            "spec.resourceID", _OWN_NAME, is_everywhere=True
        )
    },
}
"""By the type that is made, and then by the maker's."""

_OF_THE_CLUSTER = {
    "ClusterRole.rbac.authorization.k8s.io": ("admin", "cluster-admin", "edit", "view", "system:*"),
    "Role.rbac.authorization.k8s.io": ("extension-apiserver-authentication-reader", "system:*"),
    "ConfigMap": ("kube-root-ca.crt", "openshift-service-ca.crt"),
    "Namespace": ("default", "kube-*", "openshift", "openshift-*"),
    "PriorityClass.scheduling.k8s.io": ("system-cluster-critical", "system-node-critical"),
    "Service": ("kubernetes",),
    "ServiceAccount": ("default",),
}


def made_by(maker: KubernetesObject, type_: str) -> Iterable[Made]:
    return MAKERS[type_][maker.type](maker)


def comes_with_the_cluster(type_: str, name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _OF_THE_CLUSTER.get(type_, ()))


def is_written_back(obj: KubernetesObject) -> bool:
    """Whether its operator has a webhook that fills it in and respells it, before validation."""
    return obj.group.endswith(_WITH_DEFAULTING_WEBHOOKS)
