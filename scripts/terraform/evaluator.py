"""Works out the values that Go code builds from literals, which is how providers state schemas.

A call that leaves the source tree gives an Opaque. As a condition an Opaque is false, as feature
flags and options are by default.
"""

import json
import operator
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tree_sitter import Node

from scripts.terraform.packages import Declaration, File, Packages, text

# They are slow to follow, and say nothing of the present schema.
_SKIPPED_FIELDS = ("Validat", "StateUpgraders", "Importer", "Description", "Identity")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_PASS_THROUGH = {"string", "int", "int32", "int64", "sync.OnceValue", "pointer.To", "unique.Make"}


@dataclass(frozen=True)
class Opaque:
    """A name from outside the tree, or the result of calling one."""

    name: str = ""
    arguments: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        return False

    def __hash__(self) -> int:
        return hash(self.name)


class Scope(NamedTuple):
    file: File
    variables: ChainMap[str, Any]

    def inner(self) -> "Scope":
        return Scope(self.file, self.variables.new_child())


class Function(NamedTuple):
    node: Node
    scope: Scope


class Composite(dict[Any, Any]):
    """A struct or a map. `kind` is the folder and name of its type, if the tree declares it."""

    kind: tuple[str, str] | None = None


class _Return(NamedTuple):
    value: Any


class GoSourceEvaluator:
    def __init__(self, packages: Packages) -> None:
        self.packages = packages
        self._globals: dict[tuple[str, str], Any] = {}
        self._running: set[int] = set()

    def lookup(self, folder: str, name: str) -> Any:
        """A package's function, variable or constant, or the zero value of one of its types."""
        if not (found := self.packages[folder].declarations.get(name)):
            return Opaque(name)
        if found.node.type == "type_spec":
            zero = Composite()
            zero.kind = folder, name
            return zero
        if found.node.type.endswith("_declaration"):
            return Function(found.node, _top(found))
        if (folder, name) not in self._globals:
            self._globals[folder, name] = Opaque(name)
            self._globals[folder, name] = self.value(_child(found.node, "value"), _top(found))
        return self._globals[folder, name]

    def member(self, owner: Any, name: str) -> Any:
        if not isinstance(owner, Composite):
            return Opaque(name)
        if name in owner or not owner.kind:
            return owner.get(name, Opaque(name))
        folder, kind = owner.kind
        if isinstance(method := self.lookup(folder, f"{kind}.{name}"), Function):
            self._bind(_child(method.node, "receiver"), [owner], method.scope)
            return method
        return self._unset_field(self.packages[folder].declarations[kind], name)

    def call(self, function: Any, *arguments: Any) -> Any:
        if not isinstance(function, Function) or function.node.id in self._running:
            return Opaque(function.name if isinstance(function, Opaque) else "", arguments)
        scope = function.scope.inner()
        self._bind(_child(function.node, "parameters"), arguments, scope)
        self._running.add(function.node.id)
        result = self._run(_child(function.node, "body"), scope)
        self._running.remove(function.node.id)
        return result.value if result else Opaque()

    def expression(self, node: Node, file: File) -> Any:
        return self.value(node, Scope(file, ChainMap()))

    def value(self, node: Node | None, scope: Scope) -> Any:
        if node and (read := getattr(self, f"_value_of_{node.type}", None)):
            return read(node, scope)
        source = text(node)
        try:
            return source[1:-1] if source.startswith("`") else json.loads(source)
        except ValueError:
            return None if source == "nil" else Opaque()

    def _value_of_identifier(self, node: Node, scope: Scope) -> Any:
        name = text(node)
        if name in scope.variables:
            return scope.variables[name]
        return self.lookup(scope.file.folder, name)

    def _value_of_selector_expression(self, node: Node, scope: Scope) -> Any:
        owner, name = node.named_children[0], text(node.named_children[-1])
        prefix = text(owner) if owner.type.endswith("identifier") else ""
        if prefix in scope.variables or prefix not in scope.file.imports:
            return self.member(self.value(owner, scope), name)
        folder = self.packages.imported(scope.file.imports[prefix])
        found = self.lookup(folder, name) if folder else Opaque(name)
        return Opaque(f"{prefix}.{name}") if found == Opaque(name) else found

    def _value_of_first_child(self, node: Node, scope: Scope) -> Any:
        return self.value(_children(node)[0], scope)

    def _value_of_unary_expression(self, node: Node, scope: Scope) -> Any:
        operand, sign = self._value_of_first_child(node, scope), text(_child(node, "operator"))
        if sign == "-" and isinstance(operand, int | float):
            return -operand
        return not operand if sign == "!" else operand

    def _value_of_binary_expression(self, node: Node, scope: Scope) -> Any:
        left, right = (self.value(_child(node, side), scope) for side in ("left", "right"))
        sign = text(_child(node, "operator"))
        if sign in ("&&", "||"):
            return left and right if sign == "&&" else left or right
        if sign in _OPERATORS and type(left) is type(right) and isinstance(left, str | int):
            return _OPERATORS[sign](left, right)
        return Opaque()

    def _value_of_index_expression(self, node: Node, scope: Scope) -> Any:
        owner, key = (self.value(_child(node, field), scope) for field in ("operand", "index"))
        if isinstance(owner, Composite):
            return owner.get(_key(key), Opaque())
        return owner if isinstance(owner, Function) else Opaque()  # The index is a type argument.

    def _value_of_func_literal(self, node: Node, scope: Scope) -> Any:
        return Function(node, scope)

    def _value_of_composite_literal(self, node: Node, scope: Scope) -> Any:
        written = node.named_children[0]
        body = node.named_children[-1]
        built = self._value_of_literal_value(body, scope, is_map=written.type == "map_type")
        if written.type == "slice_type":
            return built or []
        if isinstance(built, Composite) and isinstance(
            zero := self.value(written, scope), Composite
        ):
            built.kind = zero.kind
        return built

    def _value_of_literal_value(self, node: Node, scope: Scope, is_map: bool = False) -> Any:
        elements = _children(node)
        if elements and elements[0].type != "keyed_element":
            return [self.value(element, scope) for element in elements]
        built = Composite()
        for element in elements:
            key, value = element.named_children[0], element.named_children[-1]
            if is_map or not text(key).isidentifier():
                built[_key(self.value(key, scope))] = self.value(value, scope)
            elif not text(key).startswith(_SKIPPED_FIELDS):
                built[text(key)] = self.value(value, scope)
        return built

    def _value_of_call_expression(self, node: Node, scope: Scope) -> Any:
        function = self.value(_child(node, "function"), scope)
        arguments: list[Any] = []
        for argument in _children(_child(node, "arguments")):
            if argument.type != "variadic_argument":
                arguments.append(self.value(argument, scope))
            elif isinstance(items := self._value_of_first_child(argument, scope), list):
                arguments += items
        match function, arguments:
            case Opaque(name), [only] if name in _PASS_THROUGH:
                return only
            case Opaque("maps.Clone"), [Composite() as source]:
                return Composite(source)
            case Opaque("make"), _:
                return Composite()
            case Opaque("append"), [first, *more]:
                return [*(first if isinstance(first, list) else ()), *more]
            case Opaque("delete"), [Composite() as owner, key]:
                return owner.pop(_key(key), None)
            case Opaque("maps.Copy"), [Composite() as target, Composite() as source]:
                return target.update(source)
        return self.call(function, *arguments)

    _value_of_type_identifier = _value_of_identifier
    _value_of_qualified_type = _value_of_selector_expression
    _value_of_literal_element = _value_of_expression_list = _value_of_first_child
    _value_of_parenthesized_expression = _value_of_type_assertion_expression = _value_of_first_child
    _value_of_pointer_type = _value_of_generic_type = _value_of_first_child

    def _unset_field(self, struct: Declaration, name: str) -> Any:
        """The zero value of a field, or a member of an embedded type."""
        lists = _children(_child(struct.node, "type"))
        for field in _children(lists[0]) if lists else ():
            declared = _child(field, "type")
            names = [text(name) for name in field.children_by_field_name("name")]
            if name in (names or [text(declared)]):
                return self.value(declared, _top(struct))
            if not names and (found := self.member(self.value(declared, _top(struct)), name)):
                return found
        return Opaque(name)

    def _bind(self, parameters: Node | None, arguments: Sequence[Any], scope: Scope) -> None:
        left = list(arguments)
        for parameter in _children(parameters):
            for name in map(text, parameter.children_by_field_name("name")):
                if parameter.type == "variadic_parameter_declaration":
                    scope.variables[name] = left
                else:
                    scope.variables[name] = left.pop(0) if left else Opaque()

    def _run(self, node: Node | None, scope: Scope) -> _Return | None:
        match node and node.type:
            case "block" | "statement_list" | "var_declaration" | "const_declaration" if node:
                inner = scope.inner() if node.type == "block" else scope
                return next(
                    filter(None, (self._run(child, inner) for child in _children(node))), None
                )
            case "return_statement":
                return _Return(self.value(next(iter(_children(node)), None), scope))
            case "expression_statement" if node:
                self._value_of_first_child(node, scope)
            case "var_spec" | "const_spec":
                declared = _child(node, "value") or _child(node, "type")
                scope.variables[text(_child(node, "name"))] = self.value(declared, scope)
            case "short_var_declaration" | "assignment_statement" if node:
                self._assign(node, scope)
            case "if_statement":
                self._run(_child(node, "initializer"), inner := scope.inner())
                holds = self.value(_child(node, "condition"), inner)
                return self._run(_child(node, "consequence" if holds else "alternative"), inner)
            case "for_statement" if node:
                return self._loop(node, scope.inner())
        return None

    def _loop(self, node: Node, scope: Scope) -> _Return | None:
        clause = node.named_children[0]
        over = self.value(_child(clause, "right"), scope) if clause.type == "range_clause" else None
        entries = dict(enumerate(over)) if isinstance(over, list) else over
        for entry in list(entries.items()) if isinstance(entries, dict) else ():
            scope.variables.update(
                zip(map(text, _children(_child(clause, "left"))), entry, strict=False)
            )
            if result := self._run(_child(node, "body"), scope):
                return result
        return None

    def _assign(self, node: Node, scope: Scope) -> None:
        values = [self.value(value, scope) for value in _children(_child(node, "right"))]
        for position, target in enumerate(_children(_child(node, "left"))):
            value = values[position] if position < len(values) else Opaque()
            if target.type == "identifier":
                frames = scope.variables.maps if node.type == "assignment_statement" else []
                name = text(target)
                next((frame for frame in frames if name in frame), scope.variables)[name] = value
            elif isinstance(owner := self.value(_child(target, "operand"), scope), Composite):
                index = _child(target, "index")
                key = _key(self.value(index, scope)) if index else text(_child(target, "field"))
                owner[key] = value


def _top(declaration: Declaration) -> Scope:
    return Scope(declaration.file, ChainMap())


def _key(value: Any) -> Any:
    return value if isinstance(value, str | int | Opaque) else Opaque()


def _child(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []
