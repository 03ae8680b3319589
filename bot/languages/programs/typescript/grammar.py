"""The syntax tree of TypeScript and JavaScript, lowered."""

from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.lowering import Lowering, children, identifiers, unescape
from bot.languages.programs.syntax import (
    CONSTRUCTOR,
    DEFAULT_EXPORT,
    SUPER,
    Expr,
    Item,
    Parameter,
    Part,
)

_THIS = "this"
_MAKES_FIELD = ("accessibility_modifier", "readonly")


class TypeScriptLowering(Lowering):
    constants: ClassVar = {"true": True, "false": False, "null": None, "undefined": None}
    transparent = frozenset(
        {
            "as_expression",
            "await_expression",
            "computed_property_name",
            "else_clause",
            "expression_statement",
            "non_null_expression",
            "parenthesized_expression",
            "satisfies_expression",
        }
    )
    sequences = frozenset(
        {"finally_clause", "lexical_declaration", "program", "variable_declaration"}
    )

    on_number = Lowering.number
    on_this = on_super = on_import = on_shorthand_property_identifier = Lowering.on_identifier
    on_shorthand_property_identifier_pattern = Lowering.on_identifier
    on_interface_declaration = on_type_alias_declaration = on_type_annotation = Lowering.unknown
    on_ambient_declaration = on_function_signature = Lowering.unknown

    def on_regex(self, node: Node) -> Expr:
        parts = (self.text_of(node, field) for field in ("pattern", "flags"))
        return self.builtin(node, " regex", *(syntax.Literal(self.span(node), it) for it in parts))

    def on_type_assertion(self, node: Node) -> Expr:
        return self.lower(children(node)[-1])

    def on_string(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), unescape(self.text(node)[1:-1]))

    def on_template_string(self, node: Node) -> Expr:
        return self._template(node, "String")

    def _template(self, node: Node, function: str) -> Expr:
        parts = (
            self.lower(children(child)[0])
            if child.type == "template_substitution"
            else syntax.Literal(self.span(child), unescape(self.text(child)))
            for child in children(node)
        )
        return self.builtin(node, function, *parts)

    # Modules

    def on_import_statement(self, node: Node) -> Expr:
        clause = children(node)[0]
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if any(child.type == "type" for child in node.children):
            return self.unknown(node)
        statements = [self._imported(node, source)]
        for part in children(clause) if clause != source else []:
            for specifier in children(part) if part.type == "named_imports" else [part]:
                is_default = specifier.type == "identifier" and clause.type == "import_clause"
                name = DEFAULT_EXPORT if is_default else self.text_of(specifier, "name")
                value = self._imported(specifier, source, name)
                statements += [
                    self.bind(specifier, self.text(to), value) for to in identifiers(specifier)[-1:]
                ]
        return self.steps(node, statements)

    def _imported(self, node: Node, source: Node | None, name: str = "") -> Expr:
        return syntax.Import(
            self.span(node), (self.text(source)[1:-1] or ".", *filter(None, [name]))
        )

    def on_export_statement(self, node: Node) -> Expr:
        source, first = node.child_by_field_name("source"), children(node)[-1]
        if source and len(children(node)) == 1:
            return syntax.Include(self.span(node), self._imported(node, source))
        if (clause := children(node)[0]).type == "namespace_export":
            return self.bind(node, self.text(children(clause)[0]), self._imported(node, source))
        if clause.type == "export_clause":
            return self.steps(node, (self._exported(child, source) for child in children(clause)))
        value = self.lower(first)
        if any(child.type == "=" for child in node.children):
            module = syntax.Name(self.span(node), "module")
            return syntax.Assign(
                self.span(node), syntax.Member(module.span, module, "exports"), value
            )
        is_default = any(child.type == "default" for child in node.children)
        return self.bind(node, DEFAULT_EXPORT, value) if is_default else value

    def _exported(self, node: Node, source: Node | None) -> Expr:
        name, alias = self.text_of(node, "name"), self.text_of(node, "alias")
        if source:
            return self.bind(node, alias or name, self._imported(node, source, name))
        return (
            self.bind(node, alias, syntax.Name(self.span(node), name))
            if alias
            else self.unknown(node)
        )

    def on_enum_declaration(self, node: Node) -> Expr:
        items = tuple(
            Item(self.span(case), self.part(case, "value"), self.text_of(case, "name"))
            if case.type == "enum_assignment"
            else Item(self.span(case), self.unknown(case), self.text(case))
            for case in children(node.child_by_field_name("body"))
        )
        return self.bind(node, self.text_of(node, "name"), syntax.Record(self.span(node), items))

    # Expressions

    def on_member_expression(self, node: Node) -> Expr:
        owner, name = self.part(node, "object"), self.text_of(node, "property")
        return syntax.Member(self.span(node), owner, name)

    def on_subscript_expression(self, node: Node) -> Expr:
        return self.subscript(node, self.part(node, "object"), self.part(node, "index"))

    def on_binary_expression(self, node: Node) -> Expr:
        operands = self.part(node, "left"), self.part(node, "right")
        return self.operation(node, self.text_of(node, "operator"), *operands)

    def on_unary_expression(self, node: Node) -> Expr:
        span, operand = self.span(node), self.part(node, "argument")
        match self.text_of(node, "operator"):
            case "!":
                return self.operation(node, "not", operand)
            case "-":
                return self.operation(node, "-", syntax.Literal(span, 0), operand)
            case "typeof":
                return self.builtin(node, " typeof", operand)
            case "delete":
                return syntax.Assign(span, operand, self.nothing(node))
        return syntax.Other(span, (operand,))

    def on_ternary_expression(self, node: Node) -> Expr:
        parts = (self.part(node, field) for field in ("condition", "consequence", "alternative"))
        return syntax.If(self.span(node), *parts)

    def on_call_expression(self, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments")
        is_new = node.type == "new_expression"
        callee = self.part(node, "constructor" if is_new else "function")
        if arguments and arguments.type == "template_string":
            is_plain_text = callee.span.text.endswith("interpolate")
            return self._template(arguments, " interpolate") if is_plain_text else self.other(node)
        if is_new or callee.span.text == SUPER:
            callee = syntax.Member(callee.span, callee, "new" if is_new else CONSTRUCTOR)
        bracketed = syntax.Bracketed(self.span(arguments or node), self._elements(arguments))
        return syntax.Call(self.span(node), callee, bracketed)

    on_new_expression = on_call_expression

    def on_array(self, node: Node) -> Expr:
        return syntax.Array(self.span(node), self._elements(node))

    def on_object(self, node: Node) -> Expr:
        return syntax.Record(self.span(node), tuple(map(self._entry, children(node))))

    def _elements(self, node: Node | None) -> tuple[Item, ...]:
        return tuple(map(self._element, children(node)))

    def _element(self, node: Node) -> Item:
        is_spread = node.type == "spread_element"
        value = self.lower(children(node)[0] if is_spread else node)
        return Item(self.span(node), value, is_spread=is_spread)

    def _entry(self, node: Node) -> Item:
        span, key = self.span(node), node.child_by_field_name("key")
        if node.type == "shorthand_property_identifier":
            return Item(span, self.lower(node), self.text(node))
        if node.type == "method_definition":
            method = replace(self._function(node), name=None, receiver=_THIS)
            return Item(span, method, self.text_of(node, "name"))
        if key is None:
            return self._element(node)
        if key.type == "property_identifier":
            return Item(span, self.part(node, "value"), self.text(key))
        return self.entry(node, self.lower(key), self.part(node, "value"))

    # Assignments

    def on_variable_declarator(self, node: Node) -> Expr:
        target, value = self.part(node, "name"), self.part(node, "value")
        if isinstance(target, syntax.Name) and isinstance(value, syntax.Function | syntax.Class):
            return replace(value, name=target.name)
        is_hoisted = bool(node.parent and node.parent.type == "variable_declaration")
        return syntax.Assign(self.span(node), target, value, declares=not is_hoisted)

    def on_object_pattern(self, node: Node) -> Expr:
        parts = []
        for child in children(node):
            inner = child.child_by_field_name("value") or child
            key = child.child_by_field_name("key") or inner.child_by_field_name("left") or child
            parts.append(self._part(inner, self.text(key).strip("\"'")))
        return syntax.Pattern(self.span(node), tuple(parts))

    def on_array_pattern(self, node: Node) -> Expr:
        parts, position = [], 0
        for child in node.children:
            position += child.type == ","
            parts += [self._part(child, position)] if child.is_named and not child.is_extra else []
        return syntax.Pattern(self.span(node), tuple(parts))

    def _part(self, node: Node, key: str | int) -> Part:
        if node.type == "rest_pattern":
            return Part(self.lower(children(node)[0]), None)
        if node.type.endswith("assignment_pattern"):
            return Part(self.part(node, "left"), key, self.part(node, "right"))
        return Part(self.lower(node), key)

    def on_assignment_expression(self, node: Node) -> Expr:
        return syntax.Assign(self.span(node), self.part(node, "left"), self.part(node, "right"))

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        target, operator = self.part(node, "left"), self.text_of(node, "operator")[:-1]
        value = self.operation(node, operator, target, self.part(node, "right"))
        return syntax.Assign(self.span(node), target, value)

    def on_update_expression(self, node: Node) -> Expr:
        span, target = self.span(node), self.part(node, "argument")
        value = self.operation(
            node, self.text_of(node, "operator")[0], target, syntax.Literal(span, 1)
        )
        assigned = syntax.Assign(span, target, value)
        if node.children[0].type in ("++", "--"):
            return assigned
        both = syntax.Array(span, (Item(span, target), Item(span, assigned)))
        return syntax.Member(span, both, "0")

    # Control

    def on_statement_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_if_statement(self, node: Node) -> Expr:
        then, otherwise = (
            self.lazily(node.child_by_field_name("consequence")),
            self.part(node, "alternative"),
        )
        return syntax.If(self.span(node), self.part(node, "condition"), then, otherwise)

    def on_for_statement(self, node: Node) -> Expr:
        declared = children(node.child_by_field_name("initializer"))
        counters = tuple(
            filter(None, (self.text_of(declarator, "name") for declarator in declared))
        )
        parts = (self.part(node, field) for field in ("condition", "body", "increment"))
        loop = syntax.While(self.span(node), next(parts), next(parts), next(parts), counters)
        return self.branches(node, self.steps(node, (self.part(node, "initializer"), loop)))

    def on_while_statement(self, node: Node) -> Expr:
        parts = self.part(node, "condition"), self.part(node, "body"), self.nothing(node)
        return syntax.While(self.span(node), *parts)

    on_do_statement = on_while_statement

    def on_for_in_statement(self, node: Node) -> Expr:
        way = " keys" if self.text_of(node, "operator") == "in" else " of"
        items = self.builtin(node, way, self.part(node, "right"))
        return syntax.Loop(self.span(node), self.part(node, "left"), items, self.part(node, "body"))

    def on_switch_statement(self, node: Node) -> Expr:
        listed = children(node.child_by_field_name("body"))
        bodies = [
            [self.lower(part) for part in case.children_by_field_name("body")] for case in listed
        ]
        # A case runs on into those below it.
        cases = (
            (
                [self.part(case, "value")] if case.type == "switch_case" else [],
                syntax.Steps(
                    self.span(case), tuple(part for body in bodies[index:] for part in body)
                ),
            )
            for index, case in enumerate(listed)
        )
        return self.choice(node, self.part(node, "value"), cases)

    def on_try_statement(self, node: Node) -> Expr:
        clause = node.child_by_field_name("handler")
        handlers = (self.part(clause, "body"),) if clause else ()
        attempt = syntax.Try(self.span(node), self.part(node, "body"), handlers)
        return self.steps(node, (attempt, self.part(node, "finalizer")))

    def on_return_statement(self, node: Node) -> Expr:
        value = self.lower(children(node)[0]) if children(node) else self.nothing(node)
        return syntax.Leave(self.span(node), value)

    def on_throw_statement(self, node: Node) -> Expr:
        return syntax.Leave(self.span(node), None)

    # Functions and classes

    def _function(self, node: Node) -> syntax.Function:
        listed = children(node.child_by_field_name("parameters"))
        parameters = tuple(map(self._parameter, listed or node.children_by_field_name("parameter")))
        block = node.child_by_field_name("body")
        body = self.lazily(block)
        if block and block.type != "statement_block":
            body = syntax.Leave(body.span, body)
        elif any(child.type == "*" for child in node.children):
            body = syntax.Leave(body.span, syntax.Gather(body.span, body))
        return syntax.Function(
            self.span(node), self.text_of(node, "name") or None, parameters, body
        )

    on_function_declaration = on_generator_function_declaration = on_arrow_function = _function

    def on_function_expression(self, node: Node) -> Expr:
        return replace(self._function(node), name=None)

    on_generator_function = on_function_expression

    def on_yield_expression(self, node: Node) -> Expr:
        return self.yielded(node, is_each=any(child.type == "*" for child in node.children))

    def _parameter(self, node: Node) -> Parameter:
        pattern = node.child_by_field_name("pattern") or node
        if pattern.type == "rest_pattern":
            return Parameter(self.lower(children(pattern)[0]), gathers="*")
        default = self.part(node, "value") if node.child_by_field_name("value") else None
        return Parameter(self.lower(pattern), default)

    def on_class_declaration(self, node: Node) -> Expr:
        clauses = (
            child
            for part in children(node)
            if part.type == "class_heritage"
            for child in children(part)
        )
        bases = tuple(
            self.part(clause, "value") for clause in clauses if clause.type == "extends_clause"
        )
        methods, statics, fields, constructor = [], [], [], None
        for member in children(node.child_by_field_name("body")):
            words, name = {part.type for part in member.children}, self.text_of(member, "name")
            if member.type == "method_definition" and name == CONSTRUCTOR:
                constructor = member
            elif member.type == "method_definition" and "set" not in words:
                methods.append(
                    replace(self._function(member), receiver=_THIS, is_getter="get" in words)
                )
            elif member.child_by_field_name("value") and "static" in words:
                statics.append(
                    Parameter(syntax.Name(self.span(member), name), self.part(member, "value"))
                )
            elif member.child_by_field_name("value"):
                fields.append(self._set_field(member, name, self.part(member, "value")))
        if constructor or fields:
            methods.append(self._constructor(node, constructor, fields))
        name = self.text_of(node, "name")
        return syntax.Class(self.span(node), name or None, bases, tuple(methods), tuple(statics))

    on_abstract_class_declaration = on_class = on_class_declaration

    def _set_field(self, node: Node, name: str, value: Expr) -> Expr:
        span = self.span(node)
        return syntax.Assign(span, syntax.Member(span, syntax.Name(span, _THIS), name), value)

    def _constructor(self, owner: Node, node: Node | None, fields: list[Expr]) -> syntax.Function:
        """The fields are set right after the parent's constructor has run."""
        if node is None:
            span = self.span(owner)
            rest, parent = syntax.Name(span, " arguments"), syntax.Name(span, SUPER)
            passed = syntax.Bracketed(span, (Item(span, rest, is_spread=True),))
            call = syntax.Call(span, syntax.Member(span, parent, CONSTRUCTOR), passed)
            body = syntax.Steps(span, (call, *fields))
            return syntax.Function(span, CONSTRUCTOR, (Parameter(rest, gathers="*"),), body, _THIS)
        given = [
            self._set_field(
                parameter, self.text_of(parameter, "pattern"), self.part(parameter, "pattern")
            )
            for parameter in children(node.child_by_field_name("parameters"))
            if any(part.type in _MAKES_FIELD for part in parameter.children)
        ]
        written = children(block := node.child_by_field_name("body") or node)
        after = next(
            (
                n + 1
                for n, parameter in enumerate(written)
                if self.text(parameter).startswith("super(")
            ),
            0,
        )
        statements = [self.lower(parameter) for parameter in written]
        statements[after:after] = [*given, *fields]
        return replace(self._function(node), body=self.steps(block, statements), receiver=_THIS)
