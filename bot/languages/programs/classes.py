"""What C# and Java share: all code stands in classes, whose members are named without `this`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from bot.files.paths import within
from bot.languages.programs import containers, syntax
from bot.languages.programs.evaluator import CallTarget
from bot.languages.programs.interpreter import Interpreter
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.lowering import Lowering, children
from bot.languages.programs.syntax import CONSTRUCTOR, SUPER, Expr, Function, Item, Parameter
from bot.languages.programs.values import Symbol, Value
from bot.languages.programs.variables import Closure, Module, Type
from bot.model.text import Span, TextFile

THIS, MAIN = "this", " main"

_IN_TESTS = re.compile(r"(?i)(^|/)[\w.]*tests?/")
_TYPE_ARGUMENTS = re.compile(r"<.*>|[?\s]|global::")


class ClassLowering(Lowering):
    classes: ClassVar = frozenset({"class_declaration", "record_declaration", "struct_declaration"})
    declarers: ClassVar[frozenset[str]] = frozenset()
    """Node types that declare a variable, in their field `name` or `left`, or as bare names."""

    on_this = Lowering.on_identifier

    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        self._members: dict[int, dict[str, bool]] = {}
        self._locals: dict[int, set[str]] = {}

    # Names

    def on_identifier(self, node: Node) -> Expr:
        name, span, inner = self.text(node), self.span(node), node
        while holder := inner.parent:
            if holder.parent and holder.parent.type in self.classes:
                is_static = self._members_of(holder.parent).get(name)
                if is_static is not None and name not in self._locals_of(inner):
                    owner = self.text_of(holder.parent, "name") if is_static else THIS
                    return syntax.Member(span, syntax.Name(span, owner), name)
            inner = holder
        return syntax.Name(span, name)

    def _members_of(self, cls: Node) -> dict[str, bool]:
        """With whether each is static."""
        if cls.id not in self._members:
            given = {self.text_of(one, "name"): False for one in children(self.header_of(cls))}
            self._members[cls.id] = given | {
                self.text_of(named, "name"): self._is_static(member)
                for member in children(cls.child_by_field_name("body"))
                if member.type not in (*self.classes, "constructor_declaration", "enum_declaration")
                for named in self.declarators(member) or [member]
            }
        return self._members[cls.id]

    def _locals_of(self, member: Node) -> set[str]:
        if member.id not in self._locals:
            queue, names = [] if member.type == "field_declaration" else [member], set[str]()
            for node in queue:
                queue += children(node)
                if node.type in self.declarers:
                    own = [node, *map(node.child_by_field_name, ("name", "left", "parameters"))]
                    names.update(
                        map(
                            self.text,
                            [*own, *(children(node) if "parameters" in node.type else ())],
                        )
                    )
            self._locals[member.id] = names
        return self._locals[member.id]

    def _is_static(self, member: Node) -> bool:
        words = (self.text(child) for child in member.children if child.type.startswith("modifier"))
        return bool(re.search(r"\b(static|const)\b", " ".join(words)))

    def type_named(self, node: Node | None, at: Node) -> Expr:
        span, (first, *rest) = self.span(node or at), self.bare_type(node).split(".")
        named: Expr = syntax.Name(span, first)
        for name in rest:
            named = syntax.Member(span, named, name)
        return named

    def bare_type(self, node: Node | None) -> str:
        return _TYPE_ARGUMENTS.sub("", self.text(node))

    # Classes

    def header_of(self, cls: Node) -> Node | None:
        """A record's parameters."""
        return next(
            (one for one in children(cls) if "parameter" in one.type and "type" not in one.type),
            None,
        )

    def declarators(self, node: Node) -> list[Node]:
        inner = (one for child in children(node) for one in (child, *children(child)))
        is_field = "declaration" in node.type and node.child_by_field_name("name") is None
        return [one for one in inner if one.type == "variable_declarator"] if is_field else []

    def initial_value(self, named: Node) -> Expr | None:
        return self.part(named, "value") if named.child_by_field_name("value") else None

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        raise NotImplementedError

    def bases(self, cls: Node) -> list[Node]:
        raise NotImplementedError

    def method(self, member: Node) -> Function | None:
        is_method = member.type in ("method_declaration", "constructor_declaration")
        if not (is_method and member.child_by_field_name("body")):
            return None
        name = CONSTRUCTOR if "constructor" in member.type else self.text_of(member, "name")
        return replace(self.function(member), name=name, receiver=THIS)

    def function(self, node: Node) -> Function:
        block = node.child_by_field_name("body")
        body = self.lazily(block)
        if block and block.type not in ("block", "constructor_body"):
            body = syntax.Leave(body.span, body)
        parameters = self.parameters(node.child_by_field_name("parameters"))
        return Function(self.span(node), self.text_of(node, "name") or None, parameters, body)

    on_lambda_expression = function

    def on_class_declaration(self, node: Node) -> Expr:
        span, members = self.span(node), children(node.child_by_field_name("body"))
        nested = [one for one in members if one.type in (*self.classes, "enum_declaration")]
        methods = [method for one in members if (method := self.method(one))]
        inner_names = (syntax.Name(span, self.text_of(one, "name")) for one in nested)
        statics, header = (
            [Parameter(name, name) for name in inner_names],
            self.parameters(self.header_of(node)),
        )
        fields = [_set_field(span, one.name, one.target) for one in header]
        for member in (one for one in members if one not in nested and not self.method(one)):
            for named in self.declarators(member) or [member]:
                name, value = self.text_of(named, "name"), self.initial_value(named)
                if value and self._is_static(member):
                    statics.append(Parameter(syntax.Name(span, name), value))
                elif value:
                    fields.append(_set_field(self.span(named), name, value))
        if (header or fields) and not any(one.name == CONSTRUCTOR for one in methods):
            methods.append(Function(span, CONSTRUCTOR, header, self.first_of_header(node), THIS))
        methods = [
            replace(one, body=syntax.Steps(one.body.span, (*fields, one.body)))
            if one.name == CONSTRUCTOR
            else one
            for one in methods
        ]
        bases = tuple(self.type_named(base, node) for base in self.bases(node))
        own = syntax.Class(
            span, self.text_of(node, "name"), bases, tuple(_by_arity(methods)), tuple(statics)
        )
        return self.steps(node, [own, *map(self.lower, nested)])

    on_record_declaration = on_struct_declaration = on_class_declaration

    def first_of_header(self, cls: Node) -> Expr:
        """What a constructor that is not written does."""
        return self.nothing(cls)

    def on_enum_declaration(self, node: Node) -> Expr:
        cases = (
            one for one in children(node.child_by_field_name("body")) if "enum_body" not in one.type
        )
        names = ((self.span(one), self.text_of(one, "name")) for one in cases)
        items = tuple(Item(span, syntax.Literal(span, name), name) for span, name in names)
        name, values = (
            syntax.Name(self.span(node), self.text_of(node, "name")),
            syntax.Record(self.span(node), items),
        )
        return syntax.Assign(self.span(node), name, values, declares=True, is_deferred=True)

    def chained(self, node: Node, to_parent: bool, arguments: syntax.Bracketed) -> Expr:
        """A call of another constructor."""
        span = self.span(node)
        owner = syntax.Name(span, SUPER if to_parent else THIS)
        return syntax.Call(span, syntax.Member(span, owner, CONSTRUCTOR), arguments)

    # Statements and expressions that both spell alike

    def on_block(self, node: Node) -> Expr:
        return self.branches(node, self.steps(node, map(self.lower, children(node))))

    def on_variable_declarator(self, node: Node) -> Expr:
        return self.bind(
            node, self.text_of(node, "name"), self.initial_value(node) or self.nothing(node)
        )

    def declaration(self, node: Node) -> Expr:
        return self.steps(node, map(self.lower, self.declarators(node)))

    def on_assignment_expression(self, node: Node) -> Expr:
        target, value = self.part(node, "left"), self.part(node, "right")
        if operator := self.text(node.children[1])[:-1]:
            value = self.operation(node, operator, target, value)
        return syntax.Assign(self.span(node), target, value)

    def on_binary_expression(self, node: Node) -> Expr:
        operands = self.part(node, "left"), self.part(node, "right")
        return self.operation(node, self.text_of(node, "operator"), *operands)

    def unary(self, node: Node) -> Expr:
        span, operand = self.span(node), self.lower(children(node)[0])
        sign = next(self.text(child) for child in node.children if not child.is_named)
        if sign in ("++", "--"):
            step = self.operation(node, sign[0], operand, syntax.Literal(span, 1))
            return self.steps(node, [syntax.Assign(span, operand, step)])
        if sign == "-":
            return self.operation(node, "-", syntax.Literal(span, 0), operand)
        if sign == "!":
            # After a value, it only says that the value is not null.
            return operand if node.children[0].is_named else self.operation(node, "not", operand)
        return self.other(node)

    def on_cast_expression(self, node: Node) -> Expr:
        return self.part(node, "value")

    def on_if_statement(self, node: Node) -> Expr:
        parts = (self.part(node, field) for field in ("condition", "consequence", "alternative"))
        return syntax.If(self.span(node), *parts)

    def on_for_statement(self, node: Node) -> Expr:
        start = node.child_by_field_name("initializer") or node.child_by_field_name("init")
        counters = tuple(
            self.text_of(one, "name") for one in (self.declarators(start) if start else ())
        )
        parts = (self.part(node, field) for field in ("condition", "body", "update"))
        loop = syntax.While(self.span(node), next(parts), next(parts), next(parts), counters)
        return self.branches(
            node, self.steps(node, [*([self.lower(start)] if start else []), loop])
        )

    def on_while_statement(self, node: Node) -> Expr:
        parts = self.part(node, "condition"), self.part(node, "body"), self.nothing(node)
        return syntax.While(self.span(node), *parts)

    def on_try_statement(self, node: Node) -> Expr:
        clauses = children(node)
        handlers = tuple(self.part(one, "body") for one in clauses if one.type == "catch_clause")
        last = (self.lower(children(one)[0]) for one in clauses if one.type == "finally_clause")
        return self.steps(
            node, (syntax.Try(self.span(node), self.part(node, "body"), handlers), *last)
        )

    def on_return_statement(self, node: Node) -> Expr:
        return syntax.Leave(
            self.span(node), next(map(self.lower, children(node)), self.nothing(node))
        )

    def on_throw_statement(self, node: Node) -> Expr:
        return syntax.Leave(self.span(node), None)

    def falling_through(
        self, node: Node, subject: Expr, cases: list[tuple[list[Expr], list[Node]]]
    ) -> Expr:
        bodies = [list(map(self.lower, statements)) for _, statements in cases]
        whole = (
            syntax.Steps(self.span(node), tuple(one for body in bodies[at:] for one in body))
            for at in range(len(cases))
        )
        return self.choice(node, subject, zip((values for values, _ in cases), whole, strict=True))

    def chosen(self, node: Node, subject: Expr, cases: list[tuple[list[Expr], Expr]]) -> Expr:
        """A switch that gives a value."""
        span = self.span(node)
        body = self.choice(
            node, subject, ((values, syntax.Leave(span, value)) for values, value in cases)
        )
        return syntax.Call(span, Function(span, None, (), body), syntax.Bracketed(span, ()))

    def sized_number(self, node: Node) -> Expr:
        text = self.text(node).replace("_", "").rstrip("LlFfDdMmUu")
        if not re.fullmatch(r"(0|[1-9]\d{0,17})(\.\d+)?", text):
            return self.unknown(node)
        return syntax.Literal(self.span(node), float(text) if "." in text else int(text))


def _set_field(span: Span, name: str, value: Expr) -> Expr:
    return syntax.Assign(span, syntax.Member(span, syntax.Name(span, THIS), name), value)


def _by_arity(methods: list[Function]) -> Iterator[Function]:
    """Overloads get names of their own, and one method that picks by the number of arguments."""
    groups = defaultdict(list)
    for method in methods:
        groups[method.name].append(method)
    for name, group in groups.items():
        if not group[1:]:
            yield group[0]
            continue
        span = group[0].span
        given = syntax.Name(span, " arguments")
        passed = syntax.Bracketed(span, (Item(span, given, is_spread=True),))
        # Where the number does not decide, it is a call of something that is not read.
        body: Expr = syntax.Call(span, syntax.Name(span, f"overloaded {name}"), passed)
        counts = [len(method.parameters) for method in group]
        for method, count in zip(group, counts, strict=True):
            if counts.count(count) == 1:
                yield replace(method, name=f"{name}/{count}")
                own = syntax.Call(
                    span, syntax.Member(span, syntax.Name(span, THIS), f"{name}/{count}"), passed
                )
                test = syntax.Operation(
                    span, "==", (syntax.builtin(span, " count", given), syntax.Literal(span, count))
                )
                body = syntax.If(span, test, own, body)
        yield Function(span, name, (Parameter(given, gathers="*"),), syntax.Leave(span, body), THIS)


class ClassLanguage(Language):
    """A project is one module. Names from libraries are resolved by a file's imports, as text."""

    runs_on_import = False
    main_method: ClassVar[str]
    imports: ClassVar[re.Pattern[str]]
    """Its groups are `name`, and either `alias` or `all`."""

    def find_module(self, name: str, importer: str) -> str | None:
        return None

    def is_standard(self, package: str) -> bool:
        return False

    def module_of(self, path: str) -> str:
        return self.folder

    def files_of(self, module: str) -> list[str]:
        return [
            path
            for folder in self.source_folders
            for path in self.contents.under(folder)
            if path.endswith(self.suffixes) and not _IN_TESTS.search(within(path, folder))
        ]

    @cached_property
    def source_folders(self) -> list[str]:
        return [self.folder]

    def main_of(self, module: Module) -> list[Closure]:
        values = module.variables.values
        types = (one for one in values.values() if isinstance(one, Type))
        methods = (
            replace(one.methods[self.main_method], receiver=one)
            for one in types
            if self.main_method in one.methods
        )
        return [own] if isinstance(own := values.get(MAIN), Closure) else list(methods)[:1]

    def function(self, symbol: Symbol) -> Builtin | None:
        """By the end of the name, or else by what it may be in full."""
        names = symbol.path[1:]
        if names == (" count",):
            return containers.length
        plain = self.functions.get(".".join(names[-2:]))

        def call(use: Use) -> Value:
            if known := self.qualified(self.full_names(names, use.call.span.file)):
                return known(use)
            assert isinstance(use.host, Interpreter)
            return use.host.not_followed(CallTarget(symbol), use)

        return plain or call

    def qualified(self, candidates: list[str]) -> Builtin | None:
        """For a name of which one of these is the full form, the likeliest first."""
        return None

    def full_names(self, names: tuple[str, ...], file: TextFile) -> list[str]:
        stated = list(self.imports.finditer(f"{self.shared_imports}\n{file.text}"))
        for found in (one for one in stated if one["all"] is None):
            if names[0] == (found["alias"] or found["name"].rpartition(".")[2]):
                return [".".join([found["name"], *names[1:]])]
        spaces = (found["name"] for found in stated if found["all"] is not None)
        return [".".join(names), *(".".join([space, *names]) for space in spaces)]

    @cached_property
    def shared_imports(self) -> str:
        return ""
