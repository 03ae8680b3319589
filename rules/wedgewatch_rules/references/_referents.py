"""What answers to a reference: an object, or something that a controller makes from one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from bot.cluster.makers import MAKERS, made_by
from bot.cluster.values import holds_open
from bot.model import Depth, Field, Kubernetes, KubernetesObject, Side, walk
from wedgewatch_rules.shared.fields import fields_at
from wedgewatch_rules.shared.pods import entries_of
from wedgewatch_rules.shared.references import Reference, only_refers, references_of

# The suffix of a Kustomize generator.
_HASH = re.compile(r"-[bcdfghkmt2456789]{10}$")
_PARTS = {
    "Service": "spec.ports.*.name|port",
    "Gateway.gateway.networking.k8s.io": "spec.listeners.*.name",
}
_FILLED_IN = re.compile(r"inject|replicat|reflect|generat|service-account")
_INSTRUCTIONS = {"command", "args", "annotations", "value"}


class Referent(NamedTuple):
    type: str
    name: str
    """A pattern, where a part of it is not known."""
    namespace: str
    by: Field
    """Where its name is written."""
    parts: frozenset[str] | None
    """Its keys or ports, where all of them are known."""

    @property
    def object(self) -> KubernetesObject:
        assert isinstance(self.by.resource, KubernetesObject)
        return self.by.resource

    @property
    def unhashed(self) -> str:
        return self.name if self.object.target.is_loose else _HASH.sub("", self.name)

    def may_be_in(self, namespace: str) -> bool:
        return self.namespace == namespace or not (self.namespace and namespace)

    def answers(self, reference: Reference) -> bool:
        return self.may_be_in(reference.namespace) and fnmatchcase(reference.wanted, self.name)

    def lacks(self, part: Field) -> bool:
        is_known = isinstance(part.raw, str | int) and not holds_open(part.raw)
        return is_known and self.parts is not None and str(part.raw) not in self.parts


def types_given_by(obj: KubernetesObject) -> list[str]:
    return [obj.type, *(made for made, makers in MAKERS.items() if obj.type in makers)]


def referents(type_: str, objects: Iterable[KubernetesObject]) -> Iterator[Referent]:
    for obj in objects:
        if obj.type == type_:
            name = obj.at("metadata.name")
            pattern = re.sub(r"\$\{.*\}", "*", obj.name)
            yield Referent(type_, pattern, obj.namespace, name, _parts_of(obj))
        elif obj.type in MAKERS.get(type_, ()):
            for made in made_by(obj, type_):
                namespace = "" if made.is_everywhere or type_ == "Namespace" else obj.namespace
                yield Referent(type_, made.name, namespace, made.by, made.keys)


class Pool:
    """Referents of one type, to be looked up by name."""

    def __init__(self, type_: str, objects: Iterable[KubernetesObject]) -> None:
        self.all = list(referents(type_, objects))
        self._by_name = defaultdict(list)
        for one in self.all:
            self._by_name[None if "*" in one.name else one.name].append(one)

    def answering(self, reference: Reference) -> list[Referent]:
        named = [*self._by_name[reference.wanted], *self._by_name[None]]
        return [one for one in named if one.answers(reference)]


def pool_beside(reference: Reference, side: Side) -> Pool:
    key = Pool, reference.type, reference.referrer.place
    if key not in side.kept:
        side.kept[key] = Pool(reference.type, side.beside(reference.referrer, *_givers(reference)))
    pool: Pool = side.kept[key]
    return pool


def pool_at_hand(reference: Reference, side: Side) -> Pool:
    """It is empty for a chart that nothing installs, which has to stand alone."""
    referrer = reference.referrer
    key = Pool, reference.type, referrer.environment, referrer.target.alternative
    if key not in side.kept:
        objects = [] if referrer.target.alternative else side.at_hand(*_givers(reference))
        side.kept[key] = Pool(reference.type, filter(referrer.may_meet, objects))
    pool: Pool = side.kept[key]
    return pool


def deployed(reference: Reference, side: Side) -> list[Referent]:
    """Those that answer. It renders only the Targets whose files hold the name."""
    own = pool_beside(reference, side).answering(reference)
    further = (
        [] if own else mentioning(reference.wanted, reference.referrer, side, _givers(reference))
    )
    return own or Pool(reference.type, further).answering(reference)


def mentioning(
    word: str, near: KubernetesObject, side: Side, types: Iterable[str]
) -> list[KubernetesObject]:
    """At least those in its Environment whose files hold the word. A lone chart has none."""
    if near.target.alternative:
        return []
    found = side.environment_of(near).find(*types, depth=Depth.OWN_FILES, word=word)
    unlisted = side.part(Kubernetes).kustomization_above
    return [
        obj
        for obj in found.resources
        if not (obj.is_never_applied or (obj in found.guesses and unlisted(obj.source.path)))
    ]


def may_come_of(reference: Reference, obj: KubernetesObject) -> bool:
    """Whether an operator, a Job or an annotation may make the referent from an object."""
    wanted = reference.wanted
    if obj.type == reference.type:
        return False
    is_maker = not only_refers(obj)
    if is_maker and f"-{obj.name}-" in f"-{wanted}-":
        return True
    if "tls" in reference.name.path and obj is reference.referrer:
        return bool(re.search("cert-manager|acme", str(obj.at("metadata.annotations").raw)))
    word = re.compile(rf"(?<![\w./-]){re.escape(wanted)}(?![\w.-])")
    mentions = {
        address
        for address, value in walk(obj.body)
        if isinstance(value, str) and "labels" not in address and word.search(value)
        if is_maker or not _INSTRUCTIONS.isdisjoint(address)
    }
    return bool(mentions and mentions - {one.name.address for one in references_of(obj)})


def _givers(reference: Reference) -> list[str]:
    return [reference.type, *MAKERS.get(reference.type, ())]


def _parts_of(obj: KubernetesObject) -> frozenset[str] | None:
    if obj.type in _PARTS:
        parts = [part.raw for part in fields_at(obj.root, _PARTS[obj.type])]
        is_open = holds_open(parts) or obj.at("spec.type").text == "ExternalName"
    else:
        parts = list(entries_of(obj)) if obj.type in ("ConfigMap", "Secret") else []
        marks = [*obj.at("metadata.annotations").children(), *obj.at("metadata.labels").children()]
        is_open = (
            holds_open(parts)
            or not all(isinstance(obj.at(key).raw, dict | None) for key in ("data", "stringData"))
            or any(_FILLED_IN.search(str(mark.path[-1])) for mark in marks)
        )
    if is_open or obj.is_never_updated or not (parts or obj.type == "ConfigMap"):
        return None
    return frozenset(map(str, parts))


def part_word(type_: str) -> str:
    return "port" if type_ == "Service" else "listener" if type_ in _PARTS else "key"
