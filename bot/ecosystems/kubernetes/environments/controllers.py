"""The objects that controllers and the cluster itself make, and that no file declares."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import partial

from bot.model import APPLICATION, HELM_RELEASE, Field, KubernetesObject
from bot.model.environment import Question

_OWN_NAME = "metadata.name"

_Names = Callable[[KubernetesObject], Iterable[str]]
"""Patterns for the names of what an object makes."""


def _first_set(*paths: str) -> _Names:
    return partial(_name_at, paths)


def _name_at(paths: tuple[str, ...], maker: KubernetesObject) -> list[str]:
    given = [field for field in map(maker.at, paths) if not field.is_absent]
    return [_pattern(field) for field in given[:1]]


def _pattern(name: Field) -> str:
    return "*" if name.text is None or "${" in name.text else name.text


def _claims(stateful_set: KubernetesObject) -> Iterable[str]:
    for template in stateful_set.at("spec.volumeClaimTemplates").children():
        yield f"{_pattern(template.at(_OWN_NAME))}-{stateful_set.name}-[0-9]*"


def _destination(application: KubernetesObject) -> list[str]:
    creates = "CreateNamespace=true" in application.at("spec.syncPolicy.syncOptions").texts
    return _name_at(("spec.destination.namespace",), application) if creates else []


def _target_namespace(release: KubernetesObject) -> list[str]:
    creates = release.at("spec.install.createNamespace").value is True
    return _name_at(("spec.targetNamespace",), release) if creates else []


MAKERS: dict[str, dict[str, _Names]] = {
    "Namespace": {APPLICATION: _destination, HELM_RELEASE: _target_namespace},
    "PersistentVolumeClaim": {"StatefulSet.apps": _claims},
    "Secret": {
        "Certificate.cert-manager.io": _first_set("spec.secretName"),
        "ExternalSecret.external-secrets.io": _first_set("spec.target.name", _OWN_NAME),
        "OnePasswordItem.onepassword.com": _first_set(_OWN_NAME),
        "SealedSecret.bitnami.com": _first_set(_OWN_NAME),
        "VaultDynamicSecret.secrets.hashicorp.com": _first_set("spec.destination.name"),
        "VaultStaticSecret.secrets.hashicorp.com": _first_set("spec.destination.name"),
    },
}
"""By the type that is made, and then by the maker's."""

_OF_THE_CLUSTER = {
    "ClusterRole.rbac.authorization.k8s.io": ("admin", "cluster-admin", "edit", "view", "system:*"),
    "ConfigMap": ("kube-root-ca.crt",),
    "Namespace": ("default", "kube-node-lease", "kube-public", "kube-system"),
    "PriorityClass.scheduling.k8s.io": ("system-cluster-critical", "system-node-critical"),
    "Service": ("kubernetes",),
    "ServiceAccount": ("default",),
}


def may_make(maker: KubernetesObject, question: Question) -> bool:
    names = MAKERS[question.type][maker.type](maker)
    return maker.may_be_in(question.namespace or "") and any(
        question.name is None or fnmatchcase(question.name, pattern) for pattern in names
    )


def comes_with_the_cluster(question: Question) -> bool:
    patterns = _OF_THE_CLUSTER.get(question.type, ())
    return any(fnmatchcase(question.name or "", pattern) for pattern in patterns)
