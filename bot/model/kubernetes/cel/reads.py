"""Which parts of its variables a compiled expression can depend on. It errs towards more."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from bot.model.selectors import EACH


class Depth(Enum):
    PRESENCE = auto()
    """Whether it is set."""
    KEYS = auto()
    """Which entries or items it has."""
    WHOLE = auto()


class Read(NamedTuple):
    steps: tuple[str, ...]
    """The first names the variable."""
    depth: Depth


_Places = list[tuple[str, ...]]
_Scope = Mapping[str, _Places]

# The evaluator shows its tree only as a cel.expr.CheckedExpr. These are the field numbers of Expr.
_CONSTANT, _NAME, _SELECT, _CALL, _LIST, _MAP, _LOOP = range(3, 10)
_NULL, _STRING = 1, 6
_MAX_PLACES = 256
_PASSED_ON = frozenset({"_+_", "dyn", "or", "orValue", "value"})


def reads_of(program: Any, variables: Iterable[str]) -> list[Read]:
    """In the order in which the expression names them."""
    reader = _Reader()
    root = _Message(program.serialize()).child(2).child(4)
    reader.note(
        reader.places(root, {variable: [(variable,)] for variable in variables}), Depth.WHOLE
    )
    return list(reader.reads)


class _Message:
    """A protocol buffer, read by field number: no package ships the generated class alone."""

    def __init__(self, data: bytes) -> None:
        from google.protobuf.empty_pb2 import Empty
        from google.protobuf.unknown_fields import UnknownFieldSet

        self.fields: dict[int, list[bytes]] = defaultdict(list)
        for field in UnknownFieldSet(Empty.FromString(data)):  # type: ignore[attr-defined]
            self.fields[field.field_number].append(field.data)

    def children(self, number: int) -> list["_Message"]:
        return [_Message(data) for data in self.fields.get(number, ())]

    def child(self, number: int) -> "_Message":
        return _Message(b"".join(self.fields.get(number, ())))

    def text(self, number: int) -> str:
        return b"".join(self.fields.get(number, ())).decode()


class _Reader:
    def __init__(self) -> None:
        self.reads: dict[Read, None] = {}

    def note(self, places: _Places, depth: Depth) -> None:
        self.reads |= dict.fromkeys(Read(place, depth) for place in places)

    def places(self, node: _Message, scope: _Scope) -> _Places:
        """The places whose value the node may stand for. What it uses up is noted."""
        if _NAME in node.fields:
            return scope.get(node.child(_NAME).text(1), [])
        if _CALL in node.fields:
            found = list(dict.fromkeys(self._call(node.child(_CALL), scope)))
            if len(found) <= _MAX_PLACES:
                return found
            self.note(found, Depth.WHOLE)
        elif _LOOP in node.fields:
            return self._loop(node.child(_LOOP), scope)
        elif _SELECT in node.fields:
            select = node.child(_SELECT)
            found = [(*place, select.text(2)) for place in self.places(select.child(1), scope)]
            if 3 not in select.fields:
                return found
            self.note(found, Depth.PRESENCE)
        else:
            entries = (
                entry.child(part) for entry in node.child(_MAP).children(2) for part in (3, 4)
            )
            self._use([*node.child(_LIST).children(1), *entries], scope)
        return []

    def _use(self, nodes: Iterable[_Message], scope: _Scope, depth: Depth = Depth.WHOLE) -> None:
        for node in nodes:
            self.note(self.places(node, scope), depth)

    def _call(self, call: _Message, scope: _Scope) -> _Places:
        name, arguments = call.text(2), [*call.children(1), *call.children(3)]
        constants = [argument.child(_CONSTANT) for argument in arguments]
        if name in ("_[_]", "_[?_]", "_?._"):
            self._use(arguments[1:], scope)
            step = constants[1].text(_STRING) if _STRING in constants[1].fields else EACH
            return [(*place, step) for place in self.places(arguments[0], scope)]
        if name == "_?_:_":
            self._use(arguments[:1], scope)
            return [place for branch in arguments[1:] for place in self.places(branch, scope)]
        if name in _PASSED_ON:
            found = [self.places(argument, scope) for argument in arguments]
            if name != "value":
                # Which operand counts, or whether they can be added, rests on their being set.
                self.note(found[0], Depth.PRESENCE)
            return [place for operand in found for place in operand]
        is_null_test = name in ("_==_", "_!=_") and any(
            _NULL in constant.fields for constant in constants
        )
        if name == "@in" and _STRING in constants[0].fields:
            key = constants[0].text(_STRING)
            self.note([(*place, key) for place in self.places(arguments[1], scope)], Depth.PRESENCE)
        elif name == "hasValue" or is_null_test:
            self._use(arguments, scope, Depth.PRESENCE)
        else:
            self._use(arguments, scope, Depth.KEYS if name == "size" else Depth.WHOLE)
        return []

    def _loop(self, loop: _Message, scope: _Scope) -> _Places:
        """A macro such as `all`, or `cel.bind`, which keeps its value in the accumulator."""
        ranges = self.places(loop.child(2), scope)
        self.note(ranges, Depth.KEYS)
        after = {**scope, loop.text(3): self.places(loop.child(4), scope)}
        within = after | {loop.text(1): [(*place, EACH) for place in ranges]}
        is_binding = _NAME in loop.child(6).fields and loop.text(1).startswith("#")
        self._use([] if is_binding else [loop.child(5), loop.child(6)], within)
        return self.places(loop.child(7), after)
