"""Python's syntax tree, lowered."""

import re
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.lowering import Lowering, children, identifiers, unescape
from bot.languages.programs.syntax import CONSTRUCTOR, SUPER, Expr, Item, Parameter, Part

_KEYWORD_SPREAD = "**"
_GATHERS = {"list_splat_pattern": "*", "dictionary_splat_pattern": "**"}
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
_YIELD = re.compile(r"(?m)^\s*(\w+ = )?yield\b")


class PythonLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "none": None}
    transparent = frozenset({"await", "parenthesized_expression"})
    sequences = frozenset(
        {"block", "else_clause", "expression_statement", "finally_clause", "module"}
        | {"with_clause", "with_item", "with_statement"}
    )

    on_integer = on_float = Lowering.number
    on_type = Lowering.unknown

    def on_string(self, node: Node) -> Expr:
        opening, *inside, _ = node.named_children
        prefix = self.text(opening).lower()

        def read(part: Node) -> str:
            text = self.text(part) if "r" in prefix else unescape(self.text(part))
            return text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text

        if all(child.type == "string_content" for child in inside):
            return syntax.Literal(self.span(node), "".join(map(read, inside)))
        parts = (
            self._interpolation(child)
            if child.type == "interpolation"
            else syntax.Literal(self.span(child), read(child))
            for child in inside
        )
        return self.builtin(node, "str", *parts)

    def _interpolation(self, node: Node) -> Expr:
        return self.part(node, "expression") if len(children(node)) == 1 else self.other(node)

    def on_concatenated_string(self, node: Node) -> Expr:
        return syntax.Template(self.span(node), tuple(map(self.lower, children(node))))

    def on_import_statement(self, node: Node) -> Expr:
        package = self.text_of(node, "module_name")
        dots = package[: len(package) - len(package.lstrip("."))]
        start = tuple(filter(None, [dots, *package.lstrip(".").split(".")]))
        if children(node)[-1].type == "wildcard_import":
            return syntax.Include(self.span(node), syntax.Import(self.span(node), start))
        statements: list[Expr] = []
        for imported in node.children_by_field_name("name"):
            alias = self.text_of(imported, "alias")
            path = (self.text_of(imported, "name") or self.text(imported)).split(".")
            value = syntax.Import(self.span(imported), (*start, *path))
            if not (package or alias) and path[1:]:
                statements.append(value)
                value = replace(value, path=(path[0],))
            statements.append(self.bind(imported, alias or path[0], value, declares=False))
        return self.steps(node, statements)

    on_import_from_statement = on_import_statement

    def on_attribute(self, node: Node) -> Expr:
        name = self.text_of(node, "attribute")
        key = CONSTRUCTOR if name == "__init__" else name
        return syntax.Member(self.span(node), self.part(node, "object"), key)

    def on_subscript(self, node: Node) -> Expr:
        owner, index = self.part(node, "value"), node.child_by_field_name("subscript")
        if not (index and index.type == "slice"):
            return self.subscript(node, owner, self.part(node, "subscript"))
        bounds = [self.nothing(node)]
        for child in index.children:
            bounds[-1:] = (
                [bounds[-1], self.nothing(node)] if child.type == ":" else [self.lower(child)]
            )
        return (
            self.builtin(node, " slice", owner, *bounds) if len(bounds) == 2 else self.other(node)
        )

    def on_binary_operator(self, node: Node) -> Expr:
        left, right = self.part(node, "left"), self.part(node, "right")
        match operator := self.text_of(node, "operator").rstrip("="):
            case "|":
                spreads = tuple(Item(side.span, side, is_spread=True) for side in (left, right))
                return syntax.Record(self.span(node), spreads)
            case "%" if isinstance(left, syntax.Literal) and isinstance(left.value, str):
                given = (
                    [item.value for item in right.items]
                    if isinstance(right, syntax.Array)
                    else [right]
                )
                return self.builtin(node, " percent", left, *given)
        return self.operation(node, operator, left, right)

    on_boolean_operator = on_binary_operator

    def on_comparison_operator(self, node: Node) -> Expr:
        if len(operands := [self.lower(child) for child in children(node)]) != 2:
            return syntax.Other(self.span(node), tuple(operands))
        operator = " ".join(self.text_of(node, "operators").split())
        if operator == "not in":
            return self.operation(node, "not", self.operation(node, "in", *operands))
        return self.operation(node, operator, *operands)

    def on_not_operator(self, node: Node) -> Expr:
        return self.operation(node, "not", self.part(node, "argument"))

    def on_unary_operator(self, node: Node) -> Expr:
        zero, operator = syntax.Literal(self.span(node), 0), self.text_of(node, "operator")
        return self.operation(node, operator, zero, self.part(node, "argument"))

    def on_conditional_expression(self, node: Node) -> Expr:
        then, condition, otherwise = map(self.lower, children(node))
        return syntax.If(self.span(node), condition, then, otherwise)

    def on_call(self, node: Node) -> Expr:
        arguments, callee = (
            node.child_by_field_name("arguments") or node,
            self.part(node, "function"),
        )
        if isinstance(callee, syntax.Name) and callee.name == SUPER:
            return callee
        is_list = arguments.type == "argument_list"
        items = self._items(arguments) if is_list else (self._item(arguments),)
        is_constructor = isinstance(callee, syntax.Member) and callee.key == CONSTRUCTOR
        if is_constructor and items and items[0].span.text == "self":
            callee = syntax.Member(callee.span, syntax.Name(callee.span, SUPER), CONSTRUCTOR)
            items = items[1:]
        return syntax.Call(self.span(node), callee, syntax.Bracketed(self.span(arguments), items))

    def on_list(self, node: Node) -> Expr:
        return syntax.Array(self.span(node), self._items(node))

    on_tuple = on_set = on_expression_list = on_list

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
                return self.entry(node, self.part(node, "key"), self.part(node, "value"))
            case "dictionary_splat":
                return Item(span, self.lower(children(node)[0]), _KEYWORD_SPREAD, is_spread=True)
            case "list_splat":
                return Item(span, self.lower(children(node)[0]), is_spread=True)
        return Item(span, self.lower(node))

    def on_list_comprehension(self, node: Node) -> Expr:
        span, (result, *clauses) = self.span(node), children(node)
        is_map = result.type == "pair"
        key = self.part(result, "key") if is_map else None
        body: Expr = syntax.Yield(
            span, self.part(result, "value") if is_map else self.lower(result), key
        )
        for clause in reversed(clauses):
            if clause.type == "if_clause":
                body = syntax.If(span, self.lower(children(clause)[0]), body, self.nothing(node))
            else:
                body = self._loop(clause, body)
        return syntax.Gather(span, body, is_map)

    on_dictionary_comprehension = on_set_comprehension = on_list_comprehension
    on_generator_expression = on_list_comprehension

    def on_yield(self, node: Node) -> Expr:
        return self.yielded(node, is_each=any(child.type == "from" for child in node.children))

    # Assignments

    def on_assignment(self, node: Node) -> Expr:
        if node.child_by_field_name("right") is None:
            return self.unknown(node)
        target = self._target(node.child_by_field_name("left") or node)
        value = self.part(node, "right")
        if isinstance(target, syntax.Name) and isinstance(value, syntax.Function):
            value = replace(value, name=target.name)
        return syntax.Assign(self.span(node), target, value)

    def _target(self, node: Node) -> Expr:
        if node.type not in _PATTERNS:
            return self.lower(node)
        parts = children(node)
        if any(part.type in _GATHERS for part in parts):
            unknown = (Part(self.lower(name), None) for name in identifiers(node))
            return syntax.Pattern(self.span(node), tuple(unknown))
        known = (Part(self._target(part), index) for index, part in enumerate(parts))
        return syntax.Pattern(self.span(node), tuple(known))

    def on_augmented_assignment(self, node: Node) -> Expr:
        return syntax.Assign(
            self.span(node), self.part(node, "left"), self.on_binary_operator(node)
        )

    def on_named_expression(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.part(node, "name"), self.part(node, "value"))

    def on_as_pattern(self, node: Node) -> Expr:
        given, alias = self.lower(children(node)[0]), node.child_by_field_name("alias")
        if self.text(alias).isidentifier():
            return self.bind(node, self.text(alias), self.builtin(node, " as", given), False)
        return self.taken_apart(node, alias, given, declares=False)

    def on_delete_statement(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.lower(children(node)[0]), self.nothing(node))

    def on_global_statement(self, node: Node) -> Expr:
        return syntax.Outer(self.span(node), tuple(map(self.text, children(node))))

    on_nonlocal_statement = on_global_statement

    # Control

    def on_if_statement(self, node: Node) -> Expr:
        chain = self.nothing(node)
        for clause in reversed([node, *node.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                chain = self.lower(clause)
            else:
                then = self.lazily(clause.child_by_field_name("consequence"))
                chain = syntax.If(self.span(clause), self.part(clause, "condition"), then, chain)
        return chain

    def on_for_statement(self, node: Node) -> Expr:
        loop = self._loop(node, self.part(node, "body"))
        return self.steps(node, (loop, self.perhaps(node, self.part(node, "alternative"))))

    def _loop(self, node: Node, body: Expr) -> Expr:
        target = self._target(node.child_by_field_name("left") or node)
        return syntax.Loop(self.span(node), target, self.part(node, "right"), body)

    def on_while_statement(self, node: Node) -> Expr:
        parts = self.part(node, "condition"), self.part(node, "body"), self.nothing(node)
        return syntax.While(self.span(node), *parts)

    def on_match_statement(self, node: Node) -> Expr:
        cases = map(self._case, children(node.child_by_field_name("body")))
        return self.choice(node, self.part(node, "subject"), cases)

    def _case(self, node: Node) -> tuple[list[Expr], Expr]:
        patterns, body = children(children(node)[0]), self.part(node, "consequence")
        if patterns and patterns[0].type == "union_pattern":
            patterns = children(patterns[0])
        if node.child_by_field_name("guard"):
            return [self.unknown(node)], body
        return [self._value_of(pattern) for pattern in patterns], body

    def _value_of(self, pattern: Node) -> Expr:
        if pattern.type == "dotted_name" and (names := children(pattern))[1:]:
            value = self.lower(names[0])
            for name in names[1:]:
                value = syntax.Member(self.span(pattern), value, self.text(name))
            return value
        is_literal = pattern.type in ("string", "integer", *self.constants)
        return self.lower(pattern) if is_literal else self.unknown(pattern)

    def on_try_statement(self, node: Node) -> Expr:
        body, *rest = children(node)
        handlers = tuple(
            self.steps(clause, map(self.lower, children(clause)))
            for clause in rest
            if "except" in clause.type
        )
        after = (self.lower(clause) for clause in rest if "except" not in clause.type)
        return self.steps(node, (syntax.Try(self.span(node), self.lower(body), handlers), *after))

    def on_return_statement(self, node: Node) -> Expr:
        value = self.lower(children(node)[0]) if children(node) else self.nothing(node)
        return syntax.Leave(self.span(node), value)

    def on_raise_statement(self, node: Node) -> Expr:
        return syntax.Leave(self.span(node), None)

    # Functions and classes

    def on_decorated_definition(self, node: Node) -> Expr:
        defined = self.part(node, "definition")
        decorators = self.file.text[node.start_byte : defined.span.start]
        is_function = isinstance(defined, syntax.Function)
        return replace(defined, decorators=decorators) if is_function else defined  # type: ignore[call-arg]

    def on_function_definition(self, node: Node) -> syntax.Function:
        listed = children(node.child_by_field_name("parameters"))
        parameters = tuple(
            self._parameter(parameter) for parameter in listed if "separator" not in parameter.type
        )
        span, body = self.span(node), self.lazily(node.child_by_field_name("body"))
        if node.type == "lambda":
            body = syntax.Leave(body.span, body)
        elif "yield" in body.span.text and _YIELD.search(body.span.text):
            body = syntax.Leave(body.span, syntax.Gather(body.span, body))
        return syntax.Function(span, self.text_of(node, "name") or None, parameters, body)

    on_lambda = on_function_definition

    def _parameter(self, node: Node) -> Parameter:
        written = children(node)[0] if node.type == "typed_parameter" else node
        name = (identifiers(written.child_by_field_name("name") or written) or [written])[0]
        default = self.part(node, "value") if node.child_by_field_name("value") else None
        return Parameter(self.on_identifier(name), default, _GATHERS.get(written.type, ""))

    def on_class_definition(self, node: Node) -> Expr:
        listed = children(node.child_by_field_name("superclasses"))
        bases = tuple(
            self.lower(parameter) for parameter in listed if parameter.type != "keyword_argument"
        )
        methods, fields = [], []
        for statement in children(node.child_by_field_name("body")):
            definition = statement.child_by_field_name("definition") or statement
            if definition.type == "function_definition":
                decorators = self.file.text[statement.start_byte : definition.start_byte]
                methods += (
                    [self._method(definition, decorators)] if ".setter" not in decorators else []
                )
            for child in children(statement):
                if child.type == "assignment":
                    default = (
                        self.part(child, "right") if child.child_by_field_name("right") else None
                    )
                    stated = self.part(child, "type") if child.child_by_field_name("type") else None
                    fields.append(Parameter(self.part(child, "left"), default, type=stated))
        name = self.text_of(node, "name")
        return syntax.Class(self.span(node), name, bases, tuple(methods), tuple(fields))

    def _method(self, node: Node, decorators: str) -> syntax.Function:
        function = self.on_function_definition(node)
        name = CONSTRUCTOR if function.name == "__init__" else function.name
        if "@staticmethod" in decorators or not function.parameters:
            return replace(function, decorators=decorators)
        receiver, *rest = function.parameters
        is_getter = "property" in decorators
        return syntax.Function(
            function.span,
            name,
            tuple(rest),
            function.body,
            receiver.name,
            None,
            is_getter,
            decorators,
        )
