"""The `clusters` generator. Of a cluster's Secret, it never reads the credentials."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.generators.live import SOME_CLUSTER, unknown_row
from bot.ecosystems.kubernetes.gitops.generators.parameters import Templates
from bot.ecosystems.kubernetes.gitops.generators.rows import Parameters, Row, normalized
from bot.ecosystems.kubernetes.gitops.generators.selectors import requirements_of, selects
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import KubernetesObject, code
from bot.model.kubernetes.placeholders import PLACEHOLDER
from bot.model.values import dig, mapping

_TYPE_LABEL = "argocd.argoproj.io/secret-type"
_MAY_REGISTER = re.compile(rf"""{re.escape(_TYPE_LABEL)}["']?\s*:\s*["']?(cluster\b|ENC\[)""")
_MAKERS = ("Secret", "ExternalSecret", "ClusterExternalSecret", "SealedSecret", "SopsSecret")
_LEAVES_LABELS = {"apiVersion", "kind", "resources", "namespace"}
_OWN_SERVER = "https://kubernetes.default.svc"
_LOCAL = {
    "name": "in-cluster",
    "nameNormalized": "in-cluster",
    "server": _OWN_SERVER,
    "project": "",
}
# It repeats the whole Secret.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class _Written(NamedTuple):
    secrets: list[KubernetesObject]
    unread: set[str]
    """The files that register clusters in a way that only a render or a controller shows."""


_written: WeakKeyDictionary[KubernetesWorkspace, _Written] = WeakKeyDictionary()


def cluster_rows(context: Context, selector: Any, templates: Templates) -> Iterator[Row]:
    """A repository that registers a remote cluster is taken to register them all."""
    clusters, is_whole = registered(context)
    servers = {cluster.parameters["server"] for cluster in clusters}
    rows = [
        cluster
        for cluster in clusters
        if selects(selector, dig(cluster.parameters, ["metadata", "labels"]))
    ]
    if not (is_whole and servers - {_OWN_SERVER}):
        rows.append(_some_cluster(selector, templates))
    elif not requirements_of(selector) and _OWN_SERVER not in servers:
        rows.append(Row(dict(_LOCAL)))
    return (replace(row, parameters=templates.shaped(row.parameters)) for row in rows)


def _some_cluster(selector: Any, templates: Templates) -> Row:
    requirements = requirements_of(selector)
    phrase = f"the clusters that {code(as_json(selector))} selects" if selector else "all clusters"
    absent = {("labels", one.key) for one in requirements if one.operator == "DoesNotExist"}
    wanted = (
        keys
        for keys in templates.references
        if keys[0] == "metadata" and len(keys) == 3 and keys[1:] not in absent
    )
    start: Parameters = SOME_CLUSTER | {"metadata": {"labels": {}, "annotations": {}}}
    labels = {
        key: values[0]
        for key, operator, values in requirements
        if (operator, len(values)) == ("In", 1)
    }
    row = unknown_row(start, [*wanted, ("project",)], phrase)
    return row.under(Row({"metadata": {"labels": labels}}))


def registered(context: Context) -> tuple[list[Row], bool]:
    """The clusters that the repository shows, and whether it shows all that it registers."""
    if context.workspace not in _written:
        _written[context.workspace] = _read(context.workspace)
    written, owner = _written[context.workspace], context.owner
    rendered = list(filter(_is_cluster, context.rendered))
    secrets = {
        secret.name: secret for secret in [*owner.neighbours_among(written.secrets), *rendered]
    }
    rows = [
        Row(parameters, file=secret.source.path) if (parameters := _parameters(secret)) else None
        for secret in secrets.values()
        # An ApplicationSet in another namespace still takes Argo CD's own clusters.
        if secret.may_be_in(owner.namespace) or "argo" not in owner.namespace
    ]
    is_whole = all(rows) and written.unread <= {secret.source.path for secret in rendered}
    return list(filter(None, rows)), is_whole


def _read(workspace: KubernetesWorkspace) -> _Written:
    known, found = workspace.kustomizations, _Written([], set())
    paths = {path for kind in _MAKERS for path in workspace.plain.mentioning(kind)}
    for path, file in sorted(workspace.contents.texts(paths).items()):
        if _TYPE_LABEL in file.text and _MAY_REGISTER.search(file.text):
            secrets = list(filter(_is_cluster, workspace.plain.objects_in([path])))
            is_patched = any(
                known.data(folder).keys() - _LEAVES_LABELS for folder in known.above([path])
            )
            if secrets and not is_patched:
                found.secrets.extend(secrets)
            else:
                found.unread.add(path)
    return found


def _is_cluster(obj: KubernetesObject) -> bool:
    return obj.type == "Secret" and obj.at("metadata.labels")[_TYPE_LABEL].text == "cluster"


def _parameters(secret: KubernetesObject) -> Parameters | None:
    name, server, project = (_entry(secret, key) for key in ("name", "server", "project"))
    if not (name and server) or PLACEHOLDER.search(name):
        return None
    metadata = {
        part: {
            key: value
            for key, value in mapping(secret.at("metadata")[part].raw).items()
            if key != _LAST_APPLIED
        }
        for part in ("labels", "annotations")
    }
    return {
        "name": name,
        "nameNormalized": normalized(name),
        # An address that is encrypted, or that may hold a login, only tells clusters apart.
        "server": f"https://{name}" if PLACEHOLDER.search(server) or "@" in server else server,
        "project": project,
        "metadata": {part: entries for part, entries in metadata.items() if entries},
    }


def _entry(secret: KubernetesObject, key: str) -> str:
    with suppress(ValueError):
        encoded = secret.at("data")[key].text or ""
        return secret.at("stringData")[key].text or b64decode(encoded, validate=True).decode()
    return ""
