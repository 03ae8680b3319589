"""Java's syntax tree, lowered."""

from typing import ClassVar

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.classes import ClassLowering
from bot.languages.programs.lowering import Lowering, children, unescape
from bot.languages.programs.syntax import Expr, Item, Parameter
from bot.model.text import Span


class JavaLowering(ClassLowering):
    constants: ClassVar = {"true": True, "false": False, "null_literal": None}
    transparent = frozenset({"expression_statement", "parenthesized_expression"})
    sequences = frozenset({"constructor_body", "program"})
    declarers = frozenset(
        {"variable_declarator", "formal_parameter", "enhanced_for_statement"}
        | {"lambda_expression", "inferred_parameters"}
    )

    on_decimal_integer_literal = on_decimal_floating_point_literal = ClassLowering.sized_number
    on_unary_expression = on_update_expression = ClassLowering.unary
    on_local_variable_declaration = ClassLowering.declaration
    on_ternary_expression = ClassLowering.on_if_statement
    on_yield_statement = ClassLowering.on_return_statement
    on_import_declaration = on_package_declaration = on_interface_declaration = Lowering.unknown
    on_super = Lowering.on_identifier

    def on_string_literal(self, node: Node) -> Expr:
        text = self.text(node)
        is_block = text.startswith('"""')
        return (
            self.unknown(node)
            if is_block
            else syntax.Literal(self.span(node), unescape(text[1:-1]))
        )

    def on_field_access(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.part(node, "object"), self.text_of(node, "field")
        )

    def on_method_reference(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.lower(node.children[0]), self.text(node.children[-1])
        )

    def on_array_access(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "array"), self.part(node, "index"))

    def on_method_invocation(self, node: Node) -> Expr:
        name, owner = node.child_by_field_name("name") or node, node.child_by_field_name("object")
        span = Span(self.file, node.start_byte, name.end_byte)
        callee = (
            syntax.Member(span, self.lower(owner), self.text(name)) if owner else self.lower(name)
        )
        return syntax.Call(self.span(node), callee, self._arguments(node))

    def on_object_creation_expression(self, node: Node) -> Expr:
        span, made = self.span(node), self.type_named(node.child_by_field_name("type"), node)
        return syntax.Call(span, syntax.Member(span, made, "new"), self._arguments(node))

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        return self.chained(
            node, self.text_of(node, "constructor") == "super", self._arguments(node)
        )

    def _arguments(self, call: Node) -> syntax.Bracketed:
        listed = call.child_by_field_name("arguments") or call
        return syntax.Bracketed(self.span(listed), self._items(listed))

    def _items(self, node: Node) -> tuple[Item, ...]:
        return tuple(Item(self.span(one), self.lower(one)) for one in children(node))

    def on_array_initializer(self, node: Node) -> Expr:
        return syntax.Array(self.span(node), self._items(node))

    def on_array_creation_expression(self, node: Node) -> Expr:
        return self.part(node, "value") if node.child_by_field_name("value") else self.unknown(node)

    def on_enhanced_for_statement(self, node: Node) -> Expr:
        target = syntax.Name(self.span(node), self.text_of(node, "name"))
        return syntax.Loop(
            self.span(node), target, self.part(node, "value"), self.part(node, "body")
        )

    def on_switch_expression(self, node: Node) -> Expr:
        subject, arms = self.part(node, "condition"), children(node.child_by_field_name("body"))
        cases = [(self._labels(children(arm)[0]), children(arm)[1:]) for arm in arms]
        if any(arm.type != "switch_rule" for arm in arms):
            return self.falling_through(node, subject, cases)
        lowered = [(values, self.lower(body[0])) for values, body in cases]
        is_statement = node.parent and node.parent.type in ("block", "constructor_body")
        return (self.choice if is_statement else self.chosen)(node, subject, lowered)

    def _labels(self, node: Node) -> list[Expr]:
        """A bare name in capitals is a member of an enumeration, unless it is the class's own."""
        values = map(self.lower, children(node))
        return [
            syntax.Literal(it.span, it.name) if isinstance(it, syntax.Name) else it for it in values
        ]

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        listed = [node] if node and node.type == "identifier" else children(node)
        return tuple(
            Parameter(
                syntax.Name(self.span(one), self.text(one).replace("...", " ").split()[-1]),
                gathers="*" * (one.type == "spread_parameter"),
            )
            for one in listed
        )

    def bases(self, cls: Node) -> list[Node]:
        return children(cls.child_by_field_name("superclass"))
