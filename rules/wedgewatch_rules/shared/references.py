"""The objects that an object names: by references.yaml, by its schema, or in a release's values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from bot.cluster.config_connector.kinds import (
    DOMAIN,
    IAM_TYPES,
    kind_facts,
    type_of,
    types_referring_to,
)
from bot.cluster.identity import is_cluster_wide
from bot.cluster.makers import CUSTOM_ROLE
from bot.cluster.values import is_open
from bot.model import APPLICATION, HELM_RELEASE, Effect, Field, KubernetesObject, load_table, walk
from bot.model.kubernetes.objects import RELEASE_NAMESPACE
from wedgewatch_rules.shared.fields import field_at, fields_at
from wedgewatch_rules.shared.pods import CLAIM, WORKLOADS, template_of

_VALUES = {
    HELM_RELEASE: ("spec.values",),
    APPLICATION: ("spec.source.helm.valuesObject", "spec.sources.*.helm.valuesObject"),
}
_KEYS_OF_VALUES = {
    type_: re.compile(rf"\w*{word}(name|ref|keyref)?s?")
    for type_, word in {"Secret": "secret", "ConfigMap": "configmap", CLAIM: "claim"}.items()
}
_CUSTOM_ROLE = re.compile(r"(?:organizations|projects)/[^/]+/roles/([\w.]+)")


class Bond(NamedTuple):
    """What rests on a reference. references.yaml explains each."""

    harm: str
    effect: Effect = Effect.BREAKS
    rule: str = "reference-removed"
    is_closed: bool = False


IN_VALUES = Bond("What {} installs will not start")
_IN_NAMESPACE = Bond("{} cannot be applied", Effect.REJECTED, "none")
_OF_CONFIG_CONNECTOR = Bond(
    "{} will wait for ever in `DependencyNotFound`", Effect.LOOPS, "kcc-dangling-ref"
)
_TO_CUSTOM_ROLE = Bond("Google Cloud will refuse {}", Effect.LOOPS, "none")


class Reference(NamedTuple):
    type: str
    wanted: str
    namespace: str
    """Empty where it is not known, and for a type that has none."""
    name: Field
    bond: Bond
    parts: tuple[Field, ...] = ()
    """The keys or ports that it needs."""
    is_optional: bool = False

    @property
    def kind(self) -> str:
        return self.type.partition(".")[0]

    @property
    def referrer(self) -> KubernetesObject:
        assert isinstance(self.name.resource, KubernetesObject)
        return self.name.resource

    @property
    def key(self) -> tuple[str, str, str]:
        return self.type, self.namespace, self.wanted


class _Row(NamedTuple):
    is_in_pod: bool
    path: str
    types: list[str]
    part: str
    bond: Bond


def references_of(obj: KubernetesObject) -> list[Reference]:
    """Those whose name is known."""
    found = [*_by_table(obj), *_in_values(obj), *_of_config_connector(obj)]
    if obj.namespace and not is_cluster_wide(obj.kind):
        at = obj.at("metadata.namespace")
        found.append(Reference("Namespace", obj.namespace, "", at, _IN_NAMESPACE))
    return [one for one in found if one.wanted and not is_open(one.wanted + one.namespace)]


def references_to(obj: KubernetesObject, referrer: KubernetesObject) -> list[Reference]:
    return [one for one in _by_table(referrer) if (one.type, one.wanted) == (obj.type, obj.name)]


def referrer_types(type_: str) -> list[str]:
    if type_.endswith(DOMAIN):
        return [*IAM_TYPES, *types_referring_to(type_.partition(".")[0])]
    by_table = (
        referrer
        for referrer, rows in _rows().items()
        if any(type_ in row.types and row.bond.rule != "none" for row in rows)
    )
    return list(dict.fromkeys([*by_table, *(_VALUES if type_ in _KEYS_OF_VALUES else ())]))


def only_refers(obj: KubernetesObject) -> bool:
    """Whether its kind is known, and makes no objects beyond those in `MAKERS`."""
    return not obj.is_custom or (obj.type in _rows() and obj.type not in _VALUES)


@cache
def _rows() -> dict[str, list[_Row]]:
    rows: dict[str, list[_Row]] = defaultdict(list)
    for group in load_table(__file__, "references.yaml"):
        effect, rule = Effect(group.get("effect", "breaks")), group.get("rule", IN_VALUES.rule)
        bond = Bond(group["harm"], effect, rule, group.get("closed", False))
        is_in_pod = group["from"] == "pods"
        for path, said in group["names"].items():
            to: dict[str, Any] = said if isinstance(said, dict) else {"to": said}
            for referrer in WORKLOADS if is_in_pod else group["from"].split():
                rows[referrer] += [
                    _Row(is_in_pod, path, to["to"].split(), to.get("part", ""), bond)
                ]
    return dict(rows)


def _by_table(obj: KubernetesObject) -> Iterator[Reference]:
    for row in _rows().get(obj.type, ()):
        for name in fields_at(template_of(obj)["spec"] if row.is_in_pod else obj.root, row.path):
            holder, is_qualified = obj.at(name.path[:-1]), name.path[-1] == "name"
            kind = holder["kind"].raw if is_qualified else None
            for type_ in [one for one in row.types if kind in (None, one.partition(".")[0])][:1]:
                stated = holder["namespace"] if is_qualified else None
                yield Reference(
                    type_,
                    name.text or "",
                    _namespace(type_, stated, obj),
                    name,
                    row.bond,
                    tuple(fields_at(holder, row.part)) if row.part else (),
                    holder["optional"].raw not in (None, False),
                )


def _namespace(type_: str, stated: Field | None, obj: KubernetesObject) -> str:
    # Argo CD keeps its projects in its own namespace, wherever an Application is.
    if is_cluster_wide(type_.partition(".")[0]) or type_.startswith("AppProject."):
        return ""
    namespace = obj.namespace if stated is None or stated.raw in (None, "") else stated.text
    return "" if namespace in (None, RELEASE_NAMESPACE) else str(namespace)


def _in_values(release: KubernetesObject) -> Iterator[Reference]:
    """Told by the key alone, as in `existingSecret: db` or `{type: configMap, name: db}`."""
    spec = release.at("spec")
    for values in (
        one for path in _VALUES.get(release.type, ()) for one in fields_at(release.root, path)
    ):
        namespace = spec["targetNamespace"].text or spec.at("destination.namespace").text
        for address, value in walk(values.raw, values.address):
            if not isinstance(value, str):
                continue
            *_, above, key = (step for step in address if isinstance(step, str))
            holder = release.at(address[:-1])
            word = (holder["type"].text or above) if key == "name" else key
            for type_, pattern in _KEYS_OF_VALUES.items():
                if pattern.fullmatch(word.lower()):
                    name, is_optional = field_at(release, address), holder["optional"].is_set
                    where = namespace or release.namespace
                    yield Reference(type_, value, where, name, IN_VALUES, (), is_optional)


def _of_config_connector(obj: KubernetesObject) -> Iterator[Reference]:
    """The IAM kinds, and a few others, say themselves which kind they mean."""
    for address, value in walk(obj.at("spec").raw) if obj.group.endswith(DOMAIN) else ():
        field = obj.at(("spec", *address))
        if address[-1:] == ("role",) and (role := _CUSTOM_ROLE.fullmatch(field.text or "")):
            yield Reference(CUSTOM_ROLE, role[1], "", field, _TO_CUSTOM_ROLE)
        elif isinstance(value, dict) and field["name"].text and "external" not in value:
            steps = ("[]" if isinstance(step, int) else f".{step}" for step in address)
            path = "".join(steps)[1:].removesuffix("[]")
            stated = field["kind"].text if path.endswith(("Ref", "Refs")) else None
            if kind := stated or kind_facts(obj.kind).get("references", {}).get(path):
                namespace = field["namespace"].text or obj.namespace
                yield Reference(
                    type_of(kind), value["name"], namespace, field["name"], _OF_CONFIG_CONNECTOR
                )
