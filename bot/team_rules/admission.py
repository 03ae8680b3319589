"""What an expression is given for one request, and what it gets to see of that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from bot.model import Field, FieldPath, KubernetesObject, Maybe, OpenMap, Unknown, walk
from bot.model.kubernetes.cel.reads import Depth, Read
from bot.model.kubernetes.objects import RELEASE_NAME, RELEASE_NAMESPACE
from bot.model.kubernetes.placeholders import PLACEHOLDER
from bot.model.secrets import redact_data
from bot.model.selectors import EACH
from bot.model.team_settings import Operation
from bot.team_rules.expressions import OBJECT, OLD_OBJECT, REQUEST, Expression


class Sight(NamedTuple):
    """What a Read finds at one field."""

    read: Read
    path: FieldPath
    seen: Any
    is_secret: bool
    """The object's type keeps a secret there."""

    @property
    def root(self) -> str:
        return self.read.steps[0]

    @property
    def is_dead_end(self) -> bool:
        """The expression looks for a key in what is no map."""
        return len(self.path) < len(self.read.steps) - 1 and not isinstance(self.seen, list | None)

    @property
    def is_known(self) -> bool:
        return not any(isinstance(value, Unknown | Maybe | OpenMap) for _, value in walk(self.seen))


@dataclass(frozen=True, eq=False)
class Admission:
    operation: Operation
    new: KubernetesObject | None
    old: KubernetesObject | None

    @property
    def subject(self) -> KubernetesObject:
        subject = self.new or self.old
        assert subject is not None
        return subject

    def values(self, expression: Expression) -> dict[str, Any]:
        """With a dummy for what is not known, so only for an expression that sees none of that."""
        return {read.steps[0]: self._values[read.steps[0]] for read in expression.reads}

    def shown_values(self, expression: Expression) -> dict[str, Any]:
        """The same with a mask for each secret, for an expression whose result is shown."""
        return {root: redact_data(value) for root, value in self.values(expression).items()}

    def sights(self, expression: Expression) -> list[Sight]:
        return [sight for read in expression.reads for sight in self._sights(read)]

    def _sights(self, read: Read) -> Iterator[Sight]:
        root, *steps = read.steps
        for field, seen in _seen(self._roots[root], steps, read.depth):
            is_secret = root != REQUEST and self.subject.is_secret(field.path)
            yield Sight(read, field.path, seen, is_secret)

    @cached_property
    def _roots(self) -> dict[str, Field]:
        subject = self.subject
        bodies = {OBJECT: _as_sent(self.new), OLD_OBJECT: _as_sent(self.old)}
        named = Field(subject, (), (), bodies[OBJECT] or bodies[OLD_OBJECT])["metadata"]
        request = OpenMap(
            operation=self.operation,
            kind={"group": subject.group, "version": subject.version, "kind": subject.kind},
            name=named["name"].raw or "",
            namespace=named["namespace"].raw or "",
        )
        return {
            root: Field(subject, (), (), body)
            for root, body in (bodies | {REQUEST: request}).items()
        }

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {root: _plain(body.raw) for root, body in self._roots.items()}


def _as_sent(obj: KubernetesObject | None) -> Any:
    """Without nulls, with its namespace, and with a stand-in for whatever is filled in later."""
    if obj is None:
        return None
    metadata = obj.body.get("metadata")
    if isinstance(metadata, dict) and metadata.get("namespace") is None:
        metadata = type(metadata)(metadata, namespace=obj.namespace or Maybe())
        obj = replace(obj, body=type(obj.body)(obj.body, metadata=metadata))
    is_sample = obj.provenance.versions and not obj.target.is_declared
    return _with_stand_ins(obj.body, (RELEASE_NAME, RELEASE_NAMESPACE) if is_sample else ())


def _with_stand_ins(value: Any, samples: tuple[str, ...]) -> Any:
    if isinstance(value, dict):
        entries = ((key, inner) for key, inner in value.items() if inner is not None)
        return type(value)((key, _with_stand_ins(inner, samples)) for key, inner in entries)
    if isinstance(value, list):
        return [_with_stand_ins(element, samples) for element in value]
    if isinstance(value, str) and (
        PLACEHOLDER.search(value) or any(sample in value for sample in samples)
    ):
        return Unknown(value)
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items() if not isinstance(inner, Maybe)}
    if isinstance(value, list):
        return [_plain(element) for element in value]
    return "" if isinstance(value, Unknown | Maybe) else value


def _seen(field: Field, steps: list[str], depth: Depth) -> Iterator[tuple[Field, Any]]:
    raw = field.raw
    if not steps:
        yield field, _view(field, depth)
    elif steps[0] == EACH and isinstance(raw, dict | list):
        yield field, _view(field, Depth.KEYS)
        for child in field.children():
            yield from _seen(child, steps[1:], depth)
    elif isinstance(raw, dict) or (raw is None and field.path and steps[0] != EACH):
        yield from _seen(field[steps[0]], steps[1:], depth)
    else:
        yield field, raw


def _view(field: Field, depth: Depth) -> Any:
    raw = field.raw
    if depth is Depth.PRESENCE and not isinstance(raw, Maybe):
        return raw is not None
    if depth is Depth.KEYS and isinstance(raw, dict | list):
        children = field.children()
        if isinstance(raw, OpenMap) or any(isinstance(child.raw, Maybe) for child in children):
            return raw
        keys = [repr(child.path[-1]) for child in children]
        return sorted(keys) if isinstance(raw, dict) else keys
    return raw
