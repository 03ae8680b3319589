"""C#'s syntax tree, lowered."""

import re
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.classes import MAIN, THIS, ClassLowering
from bot.languages.programs.lowering import Lowering, children, unescape
from bot.languages.programs.syntax import CONSTRUCTOR, SUPER, Expr, Function, Item, Parameter, Part

_LIST = re.compile(r"(List|Set|Array|Collection|Enumerable|\])$")
_HOLDS_ONLY_DATA = re.compile(r"(Dictionary|InputMap|^object|^)$")


class CSharpLowering(ClassLowering):
    constants: ClassVar = {"null_literal": None}
    transparent = frozenset(
        {"arrow_expression_clause", "await_expression", "expression_element"}
        | {"expression_statement", "global_statement", "parenthesized_expression"}
    )
    sequences = frozenset({"declaration_list", "using_statement"})
    declarers = frozenset(
        {"variable_declarator", "parameter", "implicit_parameter", "foreach_statement"}
        | {"declaration_expression", "local_function_statement"}
    )

    on_integer_literal = on_real_literal = ClassLowering.sized_number
    on_prefix_unary_expression = on_postfix_unary_expression = ClassLowering.unary
    on_local_declaration_statement = on_variable_declaration = ClassLowering.declaration
    on_local_function_statement = ClassLowering.function
    on_conditional_expression = ClassLowering.on_if_statement
    on_throw_expression = ClassLowering.on_throw_statement
    on_interface_declaration = on_using_directive = on_global_attribute = Lowering.unknown
    on_predefined_type = Lowering.on_identifier

    def on_compilation_unit(self, node: Node) -> Expr:
        """Statements outside any class are the program's start."""
        loose = [one for one in children(node) if one.type == "global_statement"]
        parts = [self.lower(one) for one in children(node) if one not in loose]
        main = Function(self.span(node), MAIN, (), self.steps(node, map(self.lower, loose)))
        return self.steps(node, [*parts, *([main] if loose else [])])

    def on_namespace_declaration(self, node: Node) -> Expr:
        return self.steps(node, map(self.lower, children(node)[1:]))

    on_file_scoped_namespace_declaration = on_namespace_declaration

    # Text

    def on_boolean_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node) == "true")

    def on_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node)[1:-1]))

    on_character_literal = on_string_literal

    def on_verbatim_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node)[2:-1].replace('""', '"'))

    def on_interpolated_string_expression(self, node: Node) -> Expr:
        _, *parts = children(node)
        if not re.match(r'\$"(?!"")', self.text(node)):
            return syntax.Other(self.span(node), tuple(map(self._piece, parts)))
        call = node.parent and node.parent.parent and node.parent.parent.parent
        is_format = call and self.text_of(call, "function").endswith("Output.Format")
        return self.builtin(
            node, " interpolate" if is_format else " text", *map(self._piece, parts)
        )

    def _piece(self, node: Node) -> Expr:
        if node.type != "interpolation":
            text = unescape(self.text(node)).replace("{{", "{").replace("}}", "}")
            return syntax.Literal(self.span(node), text)
        _, value, *rest = children(node)
        return (
            syntax.Other(self.span(node), (self.lower(value),)) if rest[1:] else self.lower(value)
        )

    # Members and calls

    def on_base(self, node: Node) -> Expr:
        return syntax.Name(self.span(node), SUPER)

    def on_generic_name(self, node: Node) -> Expr:
        return self.lower(children(node)[0])

    def on_qualified_name(self, node: Node) -> Expr:
        return self.type_named(node, node)

    def on_member_access_expression(self, node: Node) -> Expr:
        name = self.bare_type(node.child_by_field_name("name"))
        return syntax.Member(self.span(node), self.lower(node.children[0]), name)

    def on_conditional_access_expression(self, node: Node) -> Expr:
        name = self.bare_type(children(node)[-1].child_by_field_name("name"))
        owner = self.part(node, "condition")
        return syntax.Member(self.span(node), owner, name) if name else self.other(node)

    def on_element_access_expression(self, node: Node) -> Expr:
        index = self._arguments(node.child_by_field_name("subscript"), node).items[0].value
        return self.subscript(node, self.part(node, "expression"), index)

    def on_invocation_expression(self, node: Node) -> Expr:
        arguments = self._arguments(node.child_by_field_name("arguments"), node)
        # `RunAsync<MyStack>()` is given a class.
        if not arguments.items and (
            given := re.search(r"Async<(\w+)>$", self.text_of(node, "function"))
        ):
            arguments = replace(
                arguments, items=(Item(arguments.span, syntax.Name(arguments.span, given[1])),)
            )
        return syntax.Call(self.span(node), self.part(node, "function"), arguments)

    def _arguments(self, listed: Node | None, at: Node) -> syntax.Bracketed:
        items = (
            Item(self.span(one), self.lower(one.children[-1]), self.text_of(one, "name") or None)
            for one in children(listed)
        )
        return syntax.Bracketed(self.span(listed or at), tuple(items))

    def on_declaration_expression(self, node: Node) -> Expr:
        """What a call sets with `out`, or the left of `var (a, b) =`."""
        if node.parent and node.parent.type == "argument":
            name = syntax.Name(self.span(node), self.text_of(node, "name"))
            return syntax.Pointer(self.span(node), name)
        return self._target(children(node)[-1])

    def _target(self, node: Node) -> Expr:
        if not children(node):
            return syntax.Name(self.span(node), self.text(node))
        parts = (Part(self._target(one), at) for at, one in enumerate(children(node)))
        return syntax.Pattern(self.span(node), tuple(parts))

    def on_tuple_expression(self, node: Node) -> Expr:
        items = self._arguments(node, node).items
        is_named = any(item.key for item in items)
        return self.other(node) if is_named else syntax.Array(self.span(node), items)

    # Objects and collections

    def on_object_creation_expression(self, node: Node) -> Expr:
        parts = {one.type: one for one in children(node)}
        stated = node.child_by_field_name("type") or _declared_type(node)
        name, arguments = self.bare_type(stated), self._arguments(parts.get("argument_list"), node)
        is_list, given = bool(_LIST.search(name)), parts.get("initializer_expression")
        data = self._initializer(given, is_list) if given else None
        span = self.span(node)
        if not arguments.items and (is_list or _HOLDS_ONLY_DATA.search(name)):
            return data or (syntax.Array if is_list else syntax.Record)(span, ())
        callee = syntax.Member(span, self.type_named(stated, node), "new")
        made = syntax.Call(span, callee, arguments)
        return self.builtin(node, " initialized", made, data) if data else made

    on_implicit_object_creation_expression = on_object_creation_expression

    def on_initializer_expression(self, node: Node) -> Expr:
        return self._initializer(node, is_list=True)

    def _initializer(self, node: Node, is_list: bool) -> Expr:
        entries = [self._entry(one) for one in children(node)]
        if all(entries) and (entries or not is_list):
            return syntax.Record(self.span(node), tuple(filter(None, entries)))
        return self._list(node)

    def _entry(self, node: Node) -> Item | None:
        if node.type == "initializer_expression" and len(pair := children(node)) == 2:
            return self.entry(node, self.lower(pair[0]), self.lower(pair[1]))
        left = node.child_by_field_name("left") if node.type == "assignment_expression" else None
        if left and children(left):
            return self.entry(
                node, self._arguments(left, node).items[0].value, self.part(node, "right")
            )
        return left and Item(self.span(node), self.part(node, "right"), self.text(left))

    def _list(self, node: Node) -> Expr:
        items = (Item(self.span(one), self.lower(one)) for one in children(node))
        return syntax.Array(self.span(node), tuple(items))

    def on_array_creation_expression(self, node: Node) -> Expr:
        last = children(node)[-1]
        return self._list(last) if last.type == "initializer_expression" else self.other(node)

    on_implicit_array_creation_expression = on_array_creation_expression

    def on_collection_expression(self, node: Node) -> Expr:
        inner = (children(one)[0] for one in children(node))
        items = (
            Item(self.span(one), self.lower(children(one)[0]), is_spread="spread" in one.type)
            for one in inner
        )
        return syntax.Array(self.span(node), tuple(items))

    def on_anonymous_object_creation_expression(self, node: Node) -> Expr:
        items = []
        for one in children(node):
            before, after = one.prev_sibling, one.next_sibling
            if not (after and after.type == "="):
                key = self.text(before.prev_sibling if before and before.type == "=" else one)
                items.append(Item(self.span(one), self.lower(one), key.rpartition(".")[2], False))
        return syntax.Record(self.span(node), tuple(items))

    # Control

    def on_foreach_statement(self, node: Node) -> Expr:
        target = self._target(node.child_by_field_name("left") or node)
        items = self.builtin(node, " of", self.part(node, "right"))
        return syntax.Loop(self.span(node), target, items, self.part(node, "body"))

    def on_switch_statement(self, node: Node) -> Expr:
        cases = []
        for section in children(node.child_by_field_name("body")):
            statements = [
                one for one in children(section) if re.search("statement|block", one.type)
            ]
            tests = [one for one in children(section) if one not in statements]
            cases.append((self._values(tests), statements))
        return self.falling_through(node, self.part(node, "value"), cases)

    def on_switch_expression(self, node: Node) -> Expr:
        subject, *arms = children(node)
        cases = [(self._values(children(arm)[:-1]), self.lower(children(arm)[-1])) for arm in arms]
        return self.chosen(node, self.lower(subject), cases)

    def _values(self, tests: list[Node]) -> list[Expr]:
        """None for the default."""
        if any(one.type not in ("constant_pattern", "or_pattern", "discard") for one in tests):
            return [self.unknown(one) for one in tests]
        return [
            value
            for one in tests
            for value in (
                self._values(children(one))
                if one.type == "or_pattern"
                else map(self.lower, children(one))
            )
        ]

    def on_is_pattern_expression(self, node: Node) -> Expr:
        operator = {"null": "==", "not null": "!="}.get(self.text_of(node, "pattern"))
        subject = self.part(node, "expression")
        return (
            self.operation(node, operator, subject, self.nothing(node))
            if operator
            else self.other(node)
        )

    # Classes

    def initial_value(self, named: Node) -> Expr | None:
        if named.type == "variable_declarator":
            return self.lower(children(named)[-1]) if children(named)[1:] else None
        return super().initial_value(named)

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        if node and node.type == "implicit_parameter":
            return (Parameter(syntax.Name(self.span(node), self.text(node))),)
        return tuple(
            Parameter(
                syntax.Name(self.span(one), self.text_of(one, "name") or self.text(one)),
                self.lower(children(one)[-1])
                if any(it.type == "=" for it in one.children)
                else None,
                "" if one.type == "parameter" else "*",
            )
            for one in children(node)
            if one.type in ("parameter", "identifier")
        )

    def bases(self, cls: Node) -> list[Node]:
        listed = (
            one for part in children(cls) if part.type == "base_list" for one in children(part)
        )
        return [one.child_by_field_name("type") or one for one in listed][:1]

    def first_of_header(self, cls: Node) -> Expr:
        listed = (
            one for part in children(cls) if part.type == "base_list" for one in children(part)
        )
        inner = (it for one in listed for it in (one, *children(one)) if it.type == "argument_list")
        return next(
            (self.chained(cls, True, self._arguments(it, cls)) for it in inner), self.nothing(cls)
        )

    def method(self, member: Node) -> Function | None:
        value = member.child_by_field_name("value")
        if member.type == "property_declaration" and value and value.type.startswith("arrow"):
            body = syntax.Leave(self.span(value), self.lazily(value))
            return Function(
                self.span(member), self.text_of(member, "name"), (), body, THIS, None, True
            )
        function = super().method(member)
        first = next(
            (one for one in children(member) if one.type == "constructor_initializer"), None
        )
        if not (function and first and function.name == CONSTRUCTOR):
            return function
        call = self.chained(
            first, "base" in self.text(first)[:8], self._arguments(children(first)[0], first)
        )
        return replace(function, body=self.steps(member, (call, function.body)))


def _declared_type(creation: Node) -> Node | None:
    """What a bare `new` makes, where the declaration that it stands in says so."""
    holder = creation.parent
    holder = holder.parent if holder and holder.type == "variable_declarator" else holder
    return holder.child_by_field_name("type") if holder and "declaration" in holder.type else None
