"""Python's syntax tree, lowered."""

from typing import ClassVar

from tree_sitter import Node

from bot.readers.programs import syntax
from bot.readers.programs.lowering import Lowering, children, identifiers, literal_key, unescape
from bot.readers.programs.syntax import Expr, Item, Parameter

_KEYWORD_SPREAD = "**"
_PLAIN_PARAMETERS = ("identifier", "default_parameter", "typed_default_parameter")


class PythonLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "none": None}
    transparent = frozenset({"await", "parenthesized_expression"})
    sequences = frozenset({"block", "expression_statement", "module"})

    on_integer = on_float = Lowering.number
    on_type = Lowering.unknown

    def on_string(self, node: Node) -> Expr:
        opening, *inside, _ = node.named_children
        read = str if "r" in self.text(opening).lower() else unescape
        if all(it.type == "string_content" for it in inside):
            return syntax.Literal(self.span(node), read("".join(map(self.text, inside))))
        parts = (
            self._interpolation(it)
            if it.type == "interpolation"
            else syntax.Literal(self.span(it), read(self.text(it)))
            for it in inside
        )
        return syntax.Template(self.span(node), (syntax.Literal(self.span(node), ""), *parts))

    def _interpolation(self, node: Node) -> Expr:
        return self.part(node, "expression") if len(children(node)) == 1 else self.other(node)

    def on_concatenated_string(self, node: Node) -> Expr:
        return syntax.Template(self.span(node), tuple(map(self.lower, children(node))))

    def on_import_statement(self, node: Node) -> Expr:
        package = self.text_of(node, "module_name")
        bindings = []
        for imported in node.children_by_field_name("name"):
            alias = self.text_of(imported, "alias")
            path = (self.text_of(imported, "name") or self.text(imported)).split(".")
            if package:
                name, path = alias or path[0], [*package.split("."), *path]
            else:
                name, path = (alias, path) if alias else (path[0], path[:1])
            value = syntax.Import(self.span(imported), tuple(it or "." for it in path))
            bindings.append(self.bind(imported, name, value, declares=False))
        return self.steps(node, bindings)

    on_import_from_statement = on_import_statement

    def on_attribute(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.part(node, "object"), self.text_of(node, "attribute")
        )

    def on_subscript(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "value"), self.part(node, "subscript"))

    def on_binary_operator(self, node: Node) -> Expr:
        span, left, right = self.span(node), self.part(node, "left"), self.part(node, "right")
        match self.text_of(node, "operator").rstrip("="):
            case "+":
                return syntax.Template(span, (left, right))
            case "|":
                spreads = tuple(Item(it.span, it, is_spread=True) for it in (left, right))
                return syntax.Record(span, spreads)
            case "or":
                return syntax.Fallback(span, left, right)
        return syntax.Other(span, (left, right))

    on_boolean_operator = on_binary_operator

    def on_conditional_expression(self, node: Node) -> Expr:
        first, _, second = children(node)
        return syntax.Either(self.span(node), (self.lower(first), self.lower(second)))

    def on_call(self, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments")
        if arguments is None or arguments.type != "argument_list":
            return self.other(node)
        bracketed = syntax.Bracketed(self.span(arguments), self._items(arguments))
        return syntax.Call(self.span(node), self.part(node, "function"), bracketed)

    def on_list(self, node: Node) -> Expr:
        return syntax.Array(self.span(node), self._items(node))

    def on_dictionary(self, node: Node) -> Expr:
        return syntax.Record(self.span(node), self._items(node))

    def _items(self, node: Node) -> tuple[Item, ...]:
        return tuple(map(self._item, children(node)))

    def _item(self, node: Node) -> Item:
        span = self.span(node)
        match node.type:
            case "keyword_argument":
                return Item(span, self.part(node, "value"), self.text_of(node, "name"))
            case "pair":
                key = literal_key(self.part(node, "key"))
                return Item(span, self.part(node, "value"), key, is_identifier=False)
            case "dictionary_splat":
                return Item(span, self.lower(children(node)[0]), _KEYWORD_SPREAD, is_spread=True)
            case "list_splat":
                return Item(span, self.lower(children(node)[0]), is_spread=True)
        return Item(span, self.lower(node))

    def on_list_comprehension(self, node: Node) -> Expr:
        clauses = [it for it in children(node) if it.type == "for_in_clause"]
        variables = [
            it for clause in clauses for it in self.forget(clause.child_by_field_name("left"))
        ]
        return self.perhaps(node, *variables, self.other(node))

    on_dictionary_comprehension = on_set_comprehension = on_list_comprehension
    on_generator_expression = on_list_comprehension

    def on_assignment(self, node: Node) -> Expr:
        target, value = node.child_by_field_name("left") or node, node.child_by_field_name("right")
        if value is None:
            return self.unknown(node)
        if target.type in ("identifier", "attribute", "subscript"):
            return syntax.Assign(self.span(node), self.lower(target), self.lower(value))
        return self.steps(node, (self.lower(value), *self.forget(target, declares=False)))

    def on_augmented_assignment(self, node: Node) -> Expr:
        return syntax.Assign(
            self.span(node), self.part(node, "left"), self.on_binary_operator(node)
        )

    def on_as_pattern_target(self, node: Node) -> Expr:
        return self.steps(node, self.forget(node, declares=False))

    def on_if_statement(self, node: Node) -> Expr:
        alternatives = node.children_by_field_name("alternative")
        blocks = [self.part(node, "consequence"), *map(self.other, alternatives)]
        if not alternatives or alternatives[-1].type != "else_clause":
            blocks.append(self.nothing(node))
        return self.steps(node, (self.part(node, "condition"), self.branches(node, *blocks)))

    def on_for_statement(self, node: Node) -> Expr:
        variables = self.forget(node.child_by_field_name("left"), declares=False)
        return self.perhaps(node, *variables, self.other(node))

    on_while_statement = on_except_clause = on_case_clause = on_for_statement

    def on_return_statement(self, node: Node) -> Expr:
        value = self.lower(children(node)[0]) if children(node) else self.nothing(node)
        return syntax.Leave(self.span(node), value)

    def on_raise_statement(self, node: Node) -> Expr:
        return syntax.Leave(self.span(node), None)

    def on_function_definition(self, node: Node) -> Expr:
        parameters = tuple(map(self._parameter, children(node.child_by_field_name("parameters"))))
        span, name, body = self.span(node), self.text_of(node, "name"), self.part(node, "body")
        if node.type == "lambda":
            return syntax.Function(span, None, parameters, syntax.Leave(body.span, body))
        if parameters and parameters[0].names == ("self",):
            return syntax.Function(span, name, parameters[1:], body, "self", _class_of(node))
        return syntax.Function(span, name, parameters, body)

    on_lambda = on_function_definition

    def _parameter(self, node: Node) -> Parameter:
        pattern = node.child_by_field_name("name") or (children(node) or [node])[0]
        default = self.part(node, "value") if node.child_by_field_name("value") else None
        is_typed = node.type == "typed_parameter" and pattern.type == "identifier"
        is_plain = is_typed or node.type in _PLAIN_PARAMETERS
        return Parameter(tuple(map(self.text, identifiers(pattern))), default, is_plain)


def _class_of(method: Node) -> str:
    node = method.parent
    while node and node.type != "class_definition":
        node = node.parent
    return str((node or method).start_byte)
