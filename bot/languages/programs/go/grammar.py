"""Go's syntax tree, lowered."""

import re
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.lowering import Lowering, children, unescape
from bot.languages.programs.syntax import Expr, Item, Parameter, Part

_MAJOR_VERSION = re.compile(r"/v[0-9]+$")
_API_PACKAGE = re.compile(r"/go/kubernetes/|/apis?/")
_LIST_TYPE = re.compile(r"^\[|Array$")
# Pulumi names its maps so, as in `StringMap`. A ConfigMap is a struct.
_MAP_TYPE = re.compile(r"^map\[|(?<!Config)Map$")
_BASIC_TYPE = re.compile(r"any|error|bool|string|byte|rune|(u?int|float)\d*")
_HAS_FAILED = re.compile(r"(e|[\w.]*[eE]rr\w*) != nil")
_GIVES_UP = re.compile(r"(return\b|panic\(|log\.Fatal|os\.Exit)")
_NEW_ERROR = re.compile(r"(fmt\.Errorf|errors\.\w+)\(")
_MAY_BUILD = re.compile(r"\.New[A-Z]|Meta:|IsNotFound")
_TYPE_LITERAL = (
    r"(\[|map\[)([^{()]|\{\s*\}(?<=[et]\{\}))*\)|(<-\s*)?chan\b|(func|struct|interface)\b"
)
_NEW_OF_VALUE = re.compile(rf"\bnew\((?![*\s]*({_TYPE_LITERAL}))")


class GoLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "nil": None}
    transparent = frozenset(
        {
            "expression_statement",
            "generic_type",
            "literal_element",
            "parenthesized_expression",
            "pointer_type",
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
            "type_declaration",
            "var_declaration",
            "var_spec_list",
        }
    )

    on_int_literal = on_float_literal = Lowering.number
    on_type_identifier = Lowering.on_identifier
    on_iota = on_package_clause = on_interface_type = on_function_type = Lowering.unknown
    on_slice_type = on_array_type = on_map_type = Lowering.unknown

    def respelled(self, source: str) -> str:
        # Since Go 1.26 `new` takes an expression, like any function. The grammar wants a type.
        return _NEW_OF_VALUE.sub("New(", source)

    def on_interpreted_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node)[1:-1]))

    def on_raw_string_literal(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), self.text(node)[1:-1].replace("\r", ""))

    def on_import_spec(self, node: Node) -> Expr:
        path = self.text_of(node, "path")[1:-1]
        # Kubernetes packages are really called v1; elsewhere the suffix is the module's version.
        package = path if _API_PACKAGE.search(path) else _MAJOR_VERSION.sub("", path)
        # A folder such as helm/v3 may hold a package of either name.
        usual = (
            imported.rpartition("/")[2] for imported in (package, _MAJOR_VERSION.sub("", path))
        )
        names = [given] if (given := self.text_of(node, "name")) else dict.fromkeys(usual)
        value = syntax.Import(self.span(node), (package,))
        return self.steps(node, (self.bind(node, name, value) for name in names))

    def on_selector_expression(self, node: Node) -> Expr:
        return syntax.Member(
            self.span(node), self.part(node, "operand"), self.text_of(node, "field")
        )

    def on_qualified_type(self, node: Node) -> Expr:
        package = syntax.Name(self.span(node), self.text_of(node, "package"))
        return syntax.Member(self.span(node), package, self.text_of(node, "name"))

    def on_index_expression(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "operand"), self.part(node, "index"))

    def on_type_conversion_expression(self, node: Node) -> Expr:
        return self.part(node, "operand")

    def on_unary_expression(self, node: Node) -> Expr:
        operand = self.part(node, "operand")
        match self.text_of(node, "operator"):
            case "&" if isinstance(operand, syntax.Record):
                return replace(operand, is_copied=False)
            case "&" if isinstance(operand, syntax.Name | syntax.Member):
                return syntax.Pointer(self.span(node), operand)
            case "&" | "*":
                return operand
            case "!":
                return self.operation(node, "not", operand)
            case "-":
                return self.operation(node, "-", syntax.Literal(self.span(node), 0), operand)
        return self.other(node)

    def on_binary_expression(self, node: Node) -> Expr:
        operands = self.part(node, "left"), self.part(node, "right")
        return self.operation(node, self.text_of(node, "operator"), *operands)

    def on_call_expression(self, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments") or node
        given, callee = children(arguments), self.part(node, "function")
        if given and isinstance(callee, syntax.Name) and callee.name == "new":
            return self._allocation(node, self.lower(given[0]))
        items = tuple(self._element(value, None) for value in given)
        return syntax.Call(self.span(node), callee, syntax.Bracketed(self.span(arguments), items))

    def _allocation(self, node: Node, operand: Expr) -> Expr:
        """An imported name may be a type or a constant. Only in a variable is it filled later."""
        is_kept = node.parent and node.parent.type == "expression_list"
        if is_kept and isinstance(operand, syntax.Name | syntax.Member):
            return syntax.Record(self.span(node), (), operand, may_be_value=True)
        return operand

    # Literals and types

    def on_composite_literal(self, node: Node) -> Expr:
        body = node.child_by_field_name("body") or node
        return self._literal(body, node.child_by_field_name("type"), is_elided=False)

    def _literal(self, body: Node, type_: Node | None, is_elided: bool) -> Expr:
        span, elements, name = self.span(body), children(body), self.text(type_)
        inner = type_ and (
            type_.child_by_field_name("element") or type_.child_by_field_name("value")
        )
        if _MAP_TYPE.search(name):
            return syntax.Record(
                span, tuple(self._entry(element, inner, True) for element in elements)
            )
        is_own = type_ and type_.type != "qualified_type" and not _LIST_TYPE.search(name)
        lowered = self.lower(type_) if type_ and (is_own or not is_elided) else syntax.Other(span)
        if not (elements[0].type == "keyed_element" if elements else not _LIST_TYPE.search(name)):
            items = tuple(self._element(element, inner) for element in elements)
            return syntax.Array(span, items, lowered if is_own else None)
        return syntax.Record(
            span, tuple(self._entry(element, None, False) for element in elements), lowered, True
        )

    def _value(self, node: Node, type_: Node | None) -> Expr:
        """An element, which may leave out its type."""
        inner = children(node)[0] if node.type == "literal_element" else node
        if inner.type == "literal_value":
            return self._literal(inner, type_, is_elided=True)
        return self.lower(inner)

    def _element(self, node: Node, type_: Node | None) -> Item:
        is_spread = node.type == "variadic_argument"
        value = self._value(children(node)[0] if is_spread else node, type_)
        return Item(self.span(node), value, is_spread=is_spread)

    def _entry(self, node: Node, type_: Node | None, is_map: bool) -> Item:
        parts = children(node)
        key, value = self._value(parts[0], None), self._value(parts[-1], type_)
        if isinstance(key, syntax.Name) and not is_map:
            return Item(self.span(node), value, key.name)
        return self.entry(node, key, value)

    def on_type_spec(self, node: Node) -> Expr:
        name, type_ = self.text_of(node, "name"), self.part(node, "type")
        if isinstance(type_, syntax.Class):
            return replace(type_, name=name)
        conversion = syntax.Import(self.span(node), ("", " conversion"))
        return self._declared(node, syntax.Name(self.span(node), name), conversion)

    def on_type_alias(self, node: Node) -> Expr:
        return self._declared(node, self.part(node, "name"), self.part(node, "type"))

    def on_struct_type(self, node: Node) -> Expr:
        bases, fields = list[Expr](), list[Parameter]()
        for declaration in children(children(node)[0]):
            if not (names := self._names(declaration)):
                bases.append(self.part(declaration, "type"))
                names = [syntax.Name(bases[-1].span, bases[-1].span.text.rpartition(".")[2])]
            fields += map(Parameter, names)
        return syntax.Class(self.span(node), None, tuple(bases), fields=tuple(fields))

    def _names(self, declaration: Node) -> list[Expr]:
        named = declaration.children_by_field_name("name")
        return [self.on_identifier(identifier) for identifier in named if identifier.is_named]

    # Assignments

    def on_var_spec(self, node: Node) -> Expr:
        names, values = self._names(node), children(node.child_by_field_name("value"))
        if values and (_is_in_function(node) or len(names) != len(values)):
            return self._assignment(node, names, values, declares=True)
        given = [self.lazily(value) for value in values] or [self._zero(node)] * len(names)
        return self.steps(
            node, (self._declared(node, *pair) for pair in zip(names, given, strict=True))
        )

    on_const_spec = on_var_spec

    def _declared(self, node: Node, name: Expr, value: Expr) -> Expr:
        return syntax.Assign(self.span(node), name, value, True, not _is_in_function(node))

    def _zero(self, node: Node) -> Expr:
        # Any function may set a package's variable, and a constant repeats the one above it.
        if node.type != "var_spec" or not _is_in_function(node):
            return self.unknown(node)
        name = self.text_of(node, "type")
        if name.endswith("Args") or (name.isidentifier() and not _BASIC_TYPE.fullmatch(name)):
            is_pointer = name.startswith("*")
            struct = syntax.Record(self.span(node), (), self.part(node, "type"), True)
            return self.nothing(node) if is_pointer else struct
        return self.nothing(node)

    def on_assignment_statement(self, node: Node) -> Expr:
        left, values = (children(node.child_by_field_name(side)) for side in ("left", "right"))
        targets, operator = (
            [self.lower(place) for place in left],
            self.text_of(node, "operator")[:-1],
        )
        if operator:
            value = self.operation(node, operator, targets[0], self.lower(values[0]))
            return syntax.Assign(self.span(node), targets[0], value)
        return self._assignment(node, targets, values, node.type == "short_var_declaration")

    on_short_var_declaration = on_assignment_statement

    def _assignment(
        self, node: Node, targets: list[Expr], values: list[Node], declares: bool
    ) -> Expr:
        span, lowered = self.span(node), [self._assigned(value) for value in values]
        if len(targets) == len(values):
            first, value = targets[0], lowered[0]
            if declares and isinstance(first, syntax.Name) and isinstance(value, syntax.Function):
                lowered[0] = replace(value, name=first.name)
            pairs = zip(targets, lowered, strict=True)
            return self.steps(node, (syntax.Assign(span, *pair, declares) for pair in pairs))
        parts = tuple(Part(target, index) for index, target in enumerate(targets))
        return syntax.Assign(
            span, syntax.Pattern(span, parts, is_results=True), lowered[0], declares
        )

    def _assigned(self, node: Node) -> Expr:
        value = self.lower(node)
        is_read_through = node.type == "unary_expression" and self.text_of(node, "operator") == "*"
        return self.builtin(node, " copy", value) if is_read_through else value

    def on_inc_statement(self, node: Node) -> Expr:
        target, operator = self.lower(children(node)[0]), self.text(node)[-1]
        value = self.operation(node, operator, target, syntax.Literal(self.span(node), 1))
        return syntax.Assign(self.span(node), target, value)

    on_dec_statement = on_inc_statement

    # Control

    def on_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_if_statement(self, node: Node) -> Expr:
        body, otherwise = node.child_by_field_name("consequence"), self.part(node, "alternative")
        if self._only_gives_up(node):
            choice = otherwise
        else:
            condition = self.part(node, "condition")
            choice = syntax.If(self.span(node), condition, self.lazily(body), otherwise)
        if not node.child_by_field_name("initializer"):
            return choice
        return self.branches(node, self.steps(node, (self.part(node, "initializer"), choice)))

    def _only_gives_up(self, node: Node) -> bool:
        """Whether an `if` passes on an error. What follows it is then as good as certain."""
        if not _HAS_FAILED.fullmatch(self.text_of(node, "condition")):
            return False
        body = node.child_by_field_name("consequence")
        last = [statement for statements in children(body) for statement in children(statements)][
            -1:
        ]
        is_final = bool(last and _GIVES_UP.match(self.text(last[0])))
        return is_final and not _MAY_BUILD.search(self.text(body))

    def on_for_statement(self, node: Node) -> Expr:
        span, head, body = self.span(node), children(node)[0], self.part(node, "body")
        if head.type == "range_clause":
            names = map(self.lower, children(head.child_by_field_name("left")))
            target = syntax.Pattern(span, tuple(Part(name, n) for n, name in enumerate(names)))
            return syntax.Loop(
                span, target, self.builtin(head, " range", self.part(head, "right")), body
            )
        if head.type != "for_clause":
            condition = self.unknown(head) if head.type == "block" else self.lower(head)
            return syntax.While(span, condition, body, self.nothing(node))
        start = head.child_by_field_name("initializer")
        counters = tuple(map(self.text, children(start and start.child_by_field_name("left"))))
        is_bounded = head.child_by_field_name("condition")
        condition = self.part(head, "condition") if is_bounded else self.unknown(head)
        loop = syntax.While(span, condition, body, self.part(head, "update"), counters)
        return self.branches(node, self.steps(node, (self.part(head, "initializer"), loop)))

    def on_expression_switch_statement(self, node: Node) -> Expr:
        has_subject = node.child_by_field_name("value")
        subject = self.part(node, "value") if has_subject else syntax.Literal(self.span(node), True)
        cases = (self._case(child) for child in children(node) if child.type.endswith("_case"))
        choice = self.choice(node, subject, cases)
        return self.branches(node, self.steps(node, (self.part(node, "initializer"), choice)))

    on_type_switch_statement = on_select_statement = on_expression_switch_statement

    def _case(self, node: Node) -> tuple[list[Expr], Expr]:
        values = [self.lower(value) for value in children(node.child_by_field_name("value"))]
        statements = (
            self.lower(child) for child in children(node) if child.type == "statement_list"
        )
        tests = values or ([] if node.type == "default_case" else [self.unknown(node)])
        return tests, self.branches(node, self.steps(node, statements))

    def on_return_statement(self, node: Node) -> Expr:
        span, given = (
            self.span(node),
            [child for all_ in children(node) for child in children(all_)],
        )
        results = [self.lower(field) for field in given]
        if given and self._returns_error(node):
            first, last = self.text(given[0]), self.text(given[-1])
            if _NEW_ERROR.match(last) or (first == "nil" != last):
                return self.steps(node, (*results, syntax.Leave(span, None)))
            if results[1:]:
                return self.steps(node, (results[-1], self._result(node, results[:-1])))
        return self._result(node, results)

    def _result(self, node: Node, results: list[Expr]) -> Expr:
        span = self.span(node)
        if results[1:]:
            return syntax.Leave(
                span, syntax.Results(span, tuple(Item(result.span, result) for result in results))
            )
        return syntax.Leave(span, results[0] if results else self.unknown(node))

    def _returns_error(self, statement: Node) -> bool:
        node = statement.parent
        while node and not node.child_by_field_name("parameters"):
            node = node.parent
        return bool(node and self.text_of(node, "result").rstrip(")").endswith("error"))

    def on_function_declaration(self, node: Node) -> Expr:
        parameters = tuple(
            Parameter(
                name,
                gathers="*" * parameter.type.startswith("variadic"),
                type=self._own_type(parameter),
            )
            for parameter in children(node.child_by_field_name("parameters"))
            for name in self._names(parameter) or [self.unknown(parameter)]
        )
        receiver, owner = None, None
        for declaration in children(node.child_by_field_name("receiver")):
            receiver = self.text_of(declaration, "name")
            owner = self.text_of(declaration, "type").lstrip("*").partition("[")[0]
        name, body = (
            self.text_of(node, "name") or None,
            self.lazily(node.child_by_field_name("body")),
        )
        return syntax.Function(self.span(node), name, parameters, body, receiver, owner)

    on_method_declaration = on_func_literal = on_function_declaration

    def _own_type(self, declaration: Node) -> Expr | None:
        is_single = not declaration.type.startswith("variadic")
        return self.lazily(declaration.child_by_field_name("type")) if is_single else None


def _is_in_function(node: Node | None) -> bool:
    while node and node.type != "block":
        node = node.parent
    return node is not None
