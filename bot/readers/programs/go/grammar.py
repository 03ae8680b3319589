"""Go's syntax tree, lowered."""

import re
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from bot.readers.programs import syntax
from bot.readers.programs.lowering import Lowering, children, literal_key, unescape
from bot.readers.programs.syntax import Expr, Item, Parameter

_MAJOR_VERSION = re.compile(r"/v[0-9]+$")
_API_PACKAGE = re.compile(r"/go/kubernetes/|/apis?/")
_LIST_TYPE = re.compile(r"^\[|Array$")
_MAP_TYPE = re.compile(r"^map\[|Map$")


class GoLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "nil": None}
    transparent = frozenset(
        {
            "expression_statement",
            "literal_element",
            "parenthesized_expression",
            "type_assertion_expression",
        }
    )
    sequences = frozenset(
        {
            "const_declaration",
            "import_declaration",
            "import_spec_list",
            "source_file",
            "statement_list",
            "var_declaration",
            "var_spec_list",
        }
    )

    on_int_literal = on_float_literal = Lowering.number
    on_type_declaration = Lowering.unknown

    def on_interpreted_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node)[1:-1]))

    def on_raw_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node)[1:-1].replace("\r", ""))

    def on_import_spec(self, node: Node) -> Expr:
        path = self.text_of(node, "path")[1:-1]
        # Kubernetes packages are really called v1; elsewhere the suffix is the module's version.
        package = path if _API_PACKAGE.search(path) else _MAJOR_VERSION.sub("", path)
        name = self.text_of(node, "name") or package.rpartition("/")[2]
        return self.bind(node, name, syntax.Import(self.span(node), (package,)))

    def on_selector_expression(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.part(node, "operand"), self.text_of(node, "field")
        )

    def on_index_expression(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "operand"), self.part(node, "index"))

    def on_unary_expression(self, node: Node) -> Expr:
        is_pointer = self.text_of(node, "operator") in ("&", "*")
        return self.part(node, "operand") if is_pointer else self.other(node)

    def on_binary_expression(self, node: Node) -> Expr:
        if self.text_of(node, "operator") != "+":
            return self.other(node)
        return syntax.Template(self.span(node), (self.part(node, "left"), self.part(node, "right")))

    def on_call_expression(self, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments") or node
        items = tuple(map(self._element, children(arguments)))
        bracketed = syntax.Bracketed(self.span(arguments), items)
        return syntax.Call(self.span(node), self.part(node, "function"), bracketed)

    def on_composite_literal(self, node: Node) -> Expr:
        literal = self._literal(
            node.child_by_field_name("body") or node, self.text_of(node, "type")
        )
        is_named = isinstance(literal, syntax.Record) and not _MAP_TYPE.search(
            self.text_of(node, "type")
        )
        return (
            replace(literal, type=self.part(node, "type"))
            if is_named and isinstance(literal, syntax.Record)
            else literal
        )

    def on_qualified_type(self, node: Node) -> Expr:
        package = syntax.Name(self.span(node), self.text_of(node, "package"))
        return syntax.Member(self.span(node), package, self.text_of(node, "name"))

    def on_literal_value(self, node: Node) -> Expr:
        literal = self._literal(node, "")
        return (
            replace(literal, type=self.unknown(node.children[0]))
            if isinstance(literal, syntax.Record)
            else literal
        )

    def _literal(self, body: Node, type_name: str) -> Expr:
        elements = children(body)
        is_keyed = (
            elements[0].type == "keyed_element" if elements else not _LIST_TYPE.search(type_name)
        )
        if not is_keyed:
            return syntax.Array(self.span(body), tuple(map(self._element, elements)))
        is_map = bool(_MAP_TYPE.search(type_name))
        return syntax.Record(self.span(body), tuple(self._entry(it, is_map) for it in elements))

    def _element(self, node: Node) -> Item:
        is_spread = node.type == "variadic_argument"
        value = self.lower(children(node)[0] if is_spread else node)
        return Item(self.span(node), value, is_spread=is_spread)

    def _entry(self, node: Node, is_map: bool) -> Item:
        key, value = self.lower(children(node)[0]), self.lower(children(node)[-1])
        if isinstance(key, syntax.Name) and not is_map:
            return Item(self.span(node), value, key.name)
        return Item(self.span(node), value, literal_key(key), is_identifier=False)

    def on_var_spec(self, node: Node) -> Expr:
        names = [it for it in node.children_by_field_name("name") if it.is_named]
        values = children(node.child_by_field_name("value"))
        if values:
            return self._assignments(node, names, values, declares=True)
        # Any function may set a package's variable, and a constant repeats the one above it.
        zero = self.nothing if node.type == "var_spec" and _is_in_function(node) else self.unknown
        return self.steps(node, (self.bind(node, self.text(it), zero(node)) for it in names))

    on_const_spec = on_var_spec

    def on_assignment_statement(self, node: Node) -> Expr:
        targets, values = (children(node.child_by_field_name(it)) for it in ("left", "right"))
        if self.text_of(node, "operator") not in ("=", ""):
            return syntax.Assign(self.span(node), self.lower(targets[0]), self.other(values[0]))
        return self._assignments(node, targets, values, node.type == "short_var_declaration")

    on_short_var_declaration = on_assignment_statement

    def _assignments(
        self, node: Node, targets: list[Node], values: list[Node], declares: bool
    ) -> Expr:
        lowered = [*map(self.lower, values), *[self.unknown(node)] * len(targets)]
        pairs = zip(map(self.lower, targets), lowered, strict=False)
        return self.steps(node, (syntax.Assign(self.span(node), *it, declares) for it in pairs))

    def on_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_if_statement(self, node: Node) -> Expr:
        choice = self.branches(node, self.part(node, "consequence"), self.part(node, "alternative"))
        setup = (self.part(node, "initializer"), self.part(node, "condition"))
        return self.branches(node, self.steps(node, (*setup, choice)))

    def on_for_statement(self, node: Node) -> Expr:
        return self.perhaps(node, *map(self.lower, children(node)))

    on_expression_case = on_type_case = on_default_case = on_for_statement
    on_communication_case = on_for_statement

    def on_range_clause(self, node: Node) -> Expr:
        variables = self.forget(node.child_by_field_name("left"))
        return self.steps(node, (self.part(node, "right"), *variables))

    def on_for_clause(self, node: Node) -> Expr:
        counter = node.child_by_field_name("initializer")
        return self.steps(node, self.forget(counter and counter.child_by_field_name("left")))

    def on_inc_statement(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.lower(children(node)[0]), self.unknown(node))

    on_dec_statement = on_inc_statement

    def on_return_statement(self, node: Node) -> Expr:
        results = [self.lower(it) for values in children(node) for it in children(values)]
        first = results[0] if results else self.unknown(node)
        return self.steps(node, (*results[1:], syntax.Leave(self.span(node), first)))

    def on_function_declaration(self, node: Node) -> Expr:
        parameters = tuple(
            Parameter((name,), is_plain=declaration.type == "parameter_declaration")
            for declaration in children(node.child_by_field_name("parameters"))
            for name in self._names(declaration) or ["_"]
        )
        receiver, owner = None, None
        for declaration in children(node.child_by_field_name("receiver")):
            receiver = self.text_of(declaration, "name")
            owner = self.text_of(declaration, "type").lstrip("*")
        name, body = self.text_of(node, "name") or None, self.part(node, "body")
        return syntax.Function(self.span(node), name, parameters, body, receiver, owner)

    on_method_declaration = on_func_literal = on_function_declaration

    def _names(self, declaration: Node) -> list[str]:
        return [self.text(it) for it in declaration.children_by_field_name("name") if it.is_named]


def _is_in_function(node: Node | None) -> bool:
    while node and node.type != "block":
        node = node.parent
    return node is not None
