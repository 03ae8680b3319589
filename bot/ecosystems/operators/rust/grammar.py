"""Rust's syntax tree, lowered."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.ecosystems.operators.rust.macros import MacroReader
from bot.languages.programs import syntax
from bot.languages.programs.lowering import Lowering, children, identifiers, unescape
from bot.languages.programs.syntax import Expr, Item, Parameter

MUTABLE_BORROW = "&mut"
REST = ".."
"""The key of a literal's `..base`."""

_TEST = re.compile(r"#\[(cfg\((all\()?test\b|(\w+::)?test\b)")
_KEEPS_VALUE = re.compile(
    r"into|to_owned|to_string|clone|cloned|as_str|as_ref|as_deref|unwrap|expect|to_vec"
)
_MUTATES = re.compile(
    r"push|insert|extend|append|entry|get_or_insert\w*|replace|take|clear|retain|remove|\w*mut"
)


class RustLowering(Lowering):
    transparent = frozenset(
        {
            "expression_statement",
            "parenthesized_expression",
            "try_expression",
            "await_expression",
            "type_cast_expression",
            "generic_function",
            "generic_type_with_turbofish",
            "else_clause",
            "unsafe_block",
        }
    )

    on_integer_literal = on_float_literal = Lowering.number
    on_struct_item = on_enum_item = on_attribute_item = on_macro_definition = Lowering.unknown
    on_type_identifier = on_self = Lowering.on_identifier

    def on_source_file(self, node: Node) -> Expr:
        return self.steps(node, map(self.lower, self._outside_tests(node)))

    on_declaration_list = on_source_file

    def on_mod_item(self, node: Node) -> Expr:
        return self.branches(node, self.part(node, "body"))

    on_impl_item = on_mod_item

    def _outside_tests(self, node: Node) -> Iterator[Node]:
        is_test = False
        for child in children(node):
            if child.type == "inner_attribute_item" and "cfg(test)" in self.text(child):
                return
            if child.type == "attribute_item":
                is_test |= bool(_TEST.match(self.text(child)))
                continue
            if not is_test:
                yield child
            is_test = False

    def on_boolean_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node) == "true")

    def on_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node).partition('"')[2][:-1]))

    def on_raw_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node).rstrip("#").partition('"')[2][:-1])

    def on_identifier(self, node: Node) -> Expr:
        return self.nothing(node) if self.text(node) == "None" else super().on_identifier(node)

    def on_scoped_identifier(self, node: Node) -> Expr:
        return syntax.Member(self.span(node), self.part(node, "path"), self.text_of(node, "name"))

    on_scoped_type_identifier = on_scoped_identifier

    def on_crate(self, node: Node) -> Expr:
        return syntax.Name(self.span(node), self.text(node))

    on_super = on_crate

    def on_use_declaration(self, node: Node) -> Expr:
        used = self._used(node.child_by_field_name("argument") or node, ())
        return self.steps(
            node,
            (
                self.bind(node, name, syntax.Import(self.span(node), ("", *path)))
                for name, path in used
            ),
        )

    def _used(self, node: Node, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
        has_path = node.type in ("scoped_use_list", "use_as_clause")
        path = (*above, *re.findall(r"\w+", self.text_of(node, "path") if has_path else ""))
        if node.type in ("scoped_use_list", "use_list"):
            for child in children(node.child_by_field_name("list") or node):
                yield from self._used(child, path)
        elif node.type == "use_as_clause":
            yield self.text_of(node, "alias"), path
        elif node.type != "use_wildcard":
            path = (*above, *re.findall(r"\w+", self.text(node)))
            path = path[:-1] if path[-1:] == ("self",) else path
            yield from ((last, path) for last in path[-1:])

    def on_field_expression(self, node: Node) -> Expr:
        return syntax.Member(self.span(node), self.part(node, "value"), self.text_of(node, "field"))

    def on_index_expression(self, node: Node) -> Expr:
        return self.subscript(node, *map(self.lower, children(node)[:2]))

    def on_reference_expression(self, node: Node) -> Expr:
        value = self.part(node, "value")
        is_mutable = any(child.type == "mutable_specifier" for child in node.children)
        return self._borrowed(node, value) if is_mutable else value

    def _borrowed(self, node: Node, place: Expr) -> Expr:
        span = self.span(node)
        return syntax.Call(
            span, syntax.Name(span, MUTABLE_BORROW), syntax.Bracketed(span, (Item(span, place),))
        )

    def on_call_expression(self, node: Node) -> Expr:
        callee, arguments = (
            self.part(node, "function"),
            node.child_by_field_name("arguments") or node,
        )
        items = tuple(
            Item(self.span(argument), self.lower(argument)) for argument in children(arguments)
        )
        function = node.child_by_field_name("function")
        if isinstance(callee, syntax.Name) and callee.name in ("Some", "Ok") and items:
            return items[0].value
        if isinstance(callee, syntax.Member) and function and function.type == "field_expression":
            if _KEEPS_VALUE.fullmatch(callee.key or ""):
                return callee.owner
            if _MUTATES.fullmatch(callee.key or ""):
                # `labels_mut()` and the like reach only the metadata, which is always open.
                is_metadata = (callee.key or "").startswith(
                    ("labels", "annotations", "meta", "owner", "finalizers")
                )
                borrow = callee.owner if is_metadata else self._borrowed(node, callee.owner)
                return syntax.Other(self.span(node), (borrow, *(item.value for item in items)))
        return syntax.Call(self.span(node), callee, syntax.Bracketed(self.span(arguments), items))

    def on_struct_expression(self, node: Node) -> Expr:
        body = node.child_by_field_name("body") or node
        items = [self._field(child) for child in children(body) if child.type != "attribute_item"]
        return syntax.Record(self.span(body), tuple(items), self.part(node, "name"))

    def _field(self, node: Node) -> Item:
        value = self.lower(children(node)[-1])
        if node.type == "base_field_initializer":
            return Item(self.span(node), value, REST)
        name = self.text_of(node, "field") or self.text(children(node)[-1])
        return Item(self.span(node), value, name.removeprefix("r#"))

    def on_array_expression(self, node: Node) -> Expr:
        return syntax.Array(
            self.span(node),
            tuple(Item(self.span(child), self.lower(child)) for child in children(node)),
        )

    on_tuple_expression = on_array_expression

    def on_macro_invocation(self, node: Node) -> Expr:
        return MacroReader(self).read(
            self.text_of(node, "macro").rpartition("::")[2], children(node)[-1]
        )

    def on_let_declaration(self, node: Node) -> Expr:
        pattern = node.child_by_field_name("pattern")
        value = (
            self.part(node, "value") if node.child_by_field_name("value") else self.unknown(node)
        )
        if pattern and pattern.type == "identifier":
            return self.bind(node, self.text(pattern), value)
        return self.steps(node, [self.taken_apart(node, pattern, value)])

    on_let_condition = on_let_declaration

    def on_const_item(self, node: Node) -> Expr:
        return self.bind(node, self.text_of(node, "name"), self.part(node, "value"))

    on_static_item = on_const_item

    def on_assignment_expression(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.part(node, "left"), self.part(node, "right"))

    def on_compound_assignment_expr(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.part(node, "left"), self.unknown(node))

    def on_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_if_expression(self, node: Node) -> Expr:
        choice = self.branches(node, self.part(node, "consequence"), self.part(node, "alternative"))
        return self.branches(node, self.steps(node, (self.part(node, "condition"), choice)))

    def on_match_arm(self, node: Node) -> Expr:
        pattern = node.child_by_field_name("pattern")
        return self.perhaps(
            node,
            *self.forget(pattern),
            *(self.lower(child) for child in children(node) if child != pattern),
        )

    on_for_expression = on_while_expression = on_loop_expression = on_match_arm

    def on_return_expression(self, node: Node) -> Expr:
        return syntax.Leave(
            self.span(node), next(map(self.lower, children(node)), self.unknown(node))
        )

    def on_function_item(self, node: Node) -> Expr:
        declared = (
            parameter
            for parameter in children(node.child_by_field_name("parameters"))
            if parameter.type != "self_parameter"
        )
        patterns = (
            identifiers(parameter.child_by_field_name("pattern") or parameter)
            for parameter in declared
        )
        parameters = tuple(Parameter(self._target(node, pattern)) for pattern in patterns)
        body = node.child_by_field_name("body") or node
        parts = children(body) if body.type == "block" else [body]
        statements = list(map(self.lower, parts))
        # The last expression is the result.
        last = statements.pop() if statements else self.unknown(node)
        steps = self.steps(node, (*statements, syntax.Leave(self.span(node), last)))
        return syntax.Function(
            self.span(node), self.text_of(node, "name") or None, parameters, steps
        )

    on_closure_expression = on_function_item

    def _target(self, node: Node, names: list[Node]) -> Expr:
        if len(names) == 1:
            return self.on_identifier(names[0])
        parts = (syntax.Part(self.on_identifier(identifier), None) for identifier in names)
        return syntax.Pattern(self.span(node), tuple(parts))
