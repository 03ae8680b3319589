"""The syntax tree of TypeScript and JavaScript, lowered."""

from typing import ClassVar

from tree_sitter import Node

from bot.readers.programs import syntax
from bot.readers.programs.lowering import Lowering, children, identifiers, literal_key, unescape
from bot.readers.programs.syntax import Expr, Item, Parameter


class TypeScriptLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "null": None, "undefined": None}
    transparent = frozenset(
        {
            "as_expression",
            "await_expression",
            "else_clause",
            "expression_statement",
            "non_null_expression",
            "parenthesized_expression",
            "satisfies_expression",
        }
    )
    sequences = frozenset(
        {"export_statement", "lexical_declaration", "program", "variable_declaration"}
    )

    on_number = Lowering.number
    on_this = on_shorthand_property_identifier = Lowering.on_identifier
    on_interface_declaration = on_type_alias_declaration = on_type_annotation = Lowering.unknown

    def on_type_assertion(self, node: Node) -> Expr:
        return self.lower(children(node)[-1])

    def on_string(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node)[1:-1]))

    def on_template_string(self, node: Node) -> Expr:
        parts = tuple(
            self.lower(children(it)[0])
            if it.type == "template_substitution"
            else syntax.Literal(self.span(it), unescape(self.text(it)))
            for it in children(node)
        )
        return syntax.Template(self.span(node), (syntax.Literal(self.span(node), ""), *parts))

    def on_import_statement(self, node: Node) -> Expr:
        clause = children(node)[0]
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        package = self.text(source)[1:-1]
        bindings = []
        for part in children(clause):
            for it in children(part) if part.type == "named_imports" else [part]:
                member = (self.text_of(it, "name"),) if it.type == "import_specifier" else ()
                value = syntax.Import(self.span(it), (package, *member))
                bindings += [self.bind(it, self.text(name), value) for name in identifiers(it)[-1:]]
        return self.steps(node, bindings)

    def on_member_expression(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.part(node, "object"), self.text_of(node, "property")
        )

    def on_subscript_expression(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "object"), self.part(node, "index"))

    def on_binary_expression(self, node: Node) -> Expr:
        span, left, right = self.span(node), self.part(node, "left"), self.part(node, "right")
        match self.text_of(node, "operator"):
            case "+":
                return syntax.Template(span, (left, right))
            case "??" | "||":
                return syntax.Fallback(span, left, right)
            case "&&":
                return syntax.Either(span, (self.nothing(node), right))
        return syntax.Other(span, (left, right))

    def on_ternary_expression(self, node: Node) -> Expr:
        options = (self.part(node, "consequence"), self.part(node, "alternative"))
        return syntax.Either(self.span(node), options)

    def on_call_expression(self, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments")
        is_new = node.type == "new_expression"
        callee = self.part(node, "constructor" if is_new else "function")
        if arguments is None or arguments.type == "template_string":
            is_plain_text = arguments and callee.span.text.endswith("interpolate")
            return self.lower(arguments) if arguments and is_plain_text else self.other(node)
        if is_new:
            callee = syntax.Member(callee.span, callee, "new")
        bracketed = syntax.Bracketed(self.span(arguments), self._elements(arguments))
        return syntax.Call(self.span(node), callee, bracketed)

    on_new_expression = on_call_expression

    def on_array(self, node: Node) -> Expr:
        return syntax.Array(self.span(node), self._elements(node))

    def on_object(self, node: Node) -> Expr:
        return syntax.Record(self.span(node), tuple(map(self._entry, children(node))))

    def _elements(self, node: Node) -> tuple[Item, ...]:
        return tuple(map(self._element, children(node)))

    def _element(self, node: Node) -> Item:
        is_spread = node.type == "spread_element"
        value = self.lower(children(node)[0] if is_spread else node)
        return Item(self.span(node), value, is_spread=is_spread)

    def _entry(self, node: Node) -> Item:
        key = node.child_by_field_name("key")
        if node.type == "shorthand_property_identifier":
            return Item(self.span(node), self.lower(node), self.text(node))
        if key is None:
            return self._element(node)
        name = self.text(key) if key.type == "property_identifier" else literal_key(self.lower(key))
        return Item(self.span(node), self.part(node, "value"), name)

    def on_variable_declarator(self, node: Node) -> Expr:
        pattern, value = node.child_by_field_name("name") or node, self.part(node, "value")
        if pattern.type == "identifier":
            return self.bind(node, self.text(pattern), value)
        # The value is evaluated once, under a name that no program can use.
        whole = syntax.Name(self.span(node), " destructured")
        statements = [self.bind(node, whole.name, value), *self.forget(pattern)]
        for part in children(pattern) if pattern.type == "object_pattern" else []:
            local = part.child_by_field_name("value") or part
            if identifiers(local) == [local]:
                key = self.text_of(part, "key") or self.text(part)
                member = syntax.Member(self.span(part), whole, key)
                statements.append(self.bind(part, self.text(local), member))
        return self.steps(node, statements)

    def on_assignment_expression(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.part(node, "left"), self.part(node, "right"))

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.lower(children(node)[0]), self.other(node))

    on_update_expression = on_augmented_assignment_expression

    def on_statement_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_if_statement(self, node: Node) -> Expr:
        choice = self.branches(node, self.part(node, "consequence"), self.part(node, "alternative"))
        return self.steps(node, (self.part(node, "condition"), choice))

    def on_for_statement(self, node: Node) -> Expr:
        return self.perhaps(node, *map(self.lower, children(node)))

    on_while_statement = on_do_statement = on_catch_clause = on_for_statement
    on_switch_case = on_switch_default = on_for_statement

    def on_for_in_statement(self, node: Node) -> Expr:
        variables = self.forget(node.child_by_field_name("left"))
        return self.perhaps(node, self.part(node, "right"), *variables, self.part(node, "body"))

    def on_return_statement(self, node: Node) -> Expr:
        value = self.lower(children(node)[0]) if children(node) else self.nothing(node)
        return syntax.Leave(self.span(node), value)

    def on_throw_statement(self, node: Node) -> Expr:
        return syntax.Leave(self.span(node), None)

    def on_function_declaration(self, node: Node) -> Expr:
        listed = children(node.child_by_field_name("parameters"))
        parameters = tuple(map(self._parameter, listed or node.children_by_field_name("parameter")))
        body, block = self.part(node, "body"), node.child_by_field_name("body")
        if block and block.type != "statement_block":
            body = syntax.Leave(body.span, body)
        span, name = self.span(node), self.text_of(node, "name") or None
        if node.type == "method_definition" and node.parent:
            return syntax.Function(
                span, name, parameters, body, "this", str(node.parent.start_byte)
            )
        return syntax.Function(span, name, parameters, body)

    on_arrow_function = on_function_expression = on_method_definition = on_function_declaration

    def _parameter(self, node: Node) -> Parameter:
        pattern = node.child_by_field_name("pattern") or node
        default = self.part(node, "value") if node.child_by_field_name("value") else None
        names = tuple(map(self.text, identifiers(pattern)))
        return Parameter(names, default, is_plain=pattern.type == "identifier")
