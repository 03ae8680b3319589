"""Follows one program with one stack's settings, and collects its resource constructors."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from bot.ecosystems.pulumi.evaluation.config import StackConfig
from bot.ecosystems.pulumi.evaluation.construction import (
    Construction,
    ConstructorParts,
    Freezer,
    Transform,
)
from bot.ecosystems.pulumi.evaluation.front import Front
from bot.ecosystems.pulumi.evaluation.libraries import (
    function_name,
    is_given_settings,
    is_lookup,
    is_published_by_pulumi,
    is_utility,
    may_make_resources,
)
from bot.ecosystems.pulumi.evaluation.outputs import as_output
from bot.ecosystems.pulumi.evaluation.relevance import DeclarationKey, key_of
from bot.ecosystems.pulumi.evaluation.transforms import own_transforms, transformed
from bot.languages.programs.data import origins_in
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.evaluator import CallTarget, OutOfSteps
from bot.languages.programs.interpreter import Interpreter, name_of
from bot.languages.programs.library import Use
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Call, Expr, Function, Member, words_in
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Scalar,
    Struct,
    Symbol,
    Value,
    depending_on,
    derived,
    member,
    origins_of,
    possible,
    text_in,
    unknown,
)
from bot.languages.programs.variables import Closure, Variables
from bot.model import Reach
from bot.model.pulumi.computed_text import MINTS_A_TOKEN
from bot.model.pulumi.resources import ForeignCall
from bot.model.text import Span
from bot.providers.inputs import is_listed

MAX_RESOURCES = 5_000
_PEEK_STEPS = 5_000
_SMALL_CHARS = 800
_OF_THE_SDK = re.compile(r"_|pulumi_resource|PulumiResource")
_READS_OUTPUT = re.compile(r"(?i)(get|require)_?(string)?output")
_ACCESS_TOKEN = frozenset({"access_token", "accessToken", "AccessToken"})
_CLIENT_CONFIG = re.compile(r"(?i)get_?client_?config")


class Run(Interpreter):
    def __init__(
        self, front: Front, config: StackConfig, steps: int, only: Collection[DeclarationKey] | None
    ) -> None:
        super().__init__(front, steps)
        self.front, self.config = front, config
        self.constructions: list[Construction] = []
        self.required: dict[str, Span] = {}
        """The settings that every run asks for."""
        self.stack_transforms: list[Transform] = []
        self.depends_on_stack = False
        self.is_cut_short = False
        self.applies = 0
        """How many `apply` callbacks the code that runs now lies in."""
        self.starts = {""}
        self.foreign_calls: set[ForeignCall] = set()
        self.settings_read: set[str] = set()
        self.may_read_any_setting = False
        self._only = only
        self._makers: Collection[str] = ()
        self._reach, self._start = Reach.CERTAIN, ""

    # What to follow

    def from_entry(self, module: str) -> None:
        with self._bounded():
            for closure in self.front.started_by(self, self.load(module, is_entry=True)):
                self.enter(closure)
            self._walk_rest(self.may_be_called, Reach.UNSEEN, is_named=False)

    def from_anywhere(
        self, paths: Collection[str], reach: Reach, known: Collection[Function]
    ) -> None:
        """The files and functions that nothing was seen to run, but for those that are `known`."""
        with self._bounded():
            self._makers = frozenset(paths)
            for module in dict.fromkeys(map(self.front.module_of, paths)):
                self._begin(module, reach)
                self.load(module, is_entry=True)
            self._walk_rest(
                lambda closure: closure.function not in known and self._is_wanted(closure), reach
            )

    def _is_wanted(self, closure: Closure) -> bool:
        key = _key(closure)
        is_declared = key[1] and closure.variables.function.outer is None
        is_affected = self._only is None or not is_declared or key in self._only
        return is_affected and closure.function.span.file.path in self._makers

    def is_worth_following(self, closure: Closure) -> bool:
        """Most of a large package's code that does not import Pulumi talks to other services."""
        span = closure.function.span
        return (
            self._only is None
            or span.file.path in self._makers
            or span.end - span.start < _SMALL_CHARS
            or _key(closure) in self._only
        )

    def _walk_rest(
        self, is_wanted: Callable[[Closure], bool], reach: Reach, is_named: bool = True
    ) -> None:
        for closure in self.unentered(is_wanted):
            self._begin((name_of(closure) or "callback") if is_named else "", reach)
            self.walk(closure)

    def _begin(self, start: str, reach: Reach) -> None:
        self._start, self._reach = start, reach
        self.starts.add(start)

    @contextmanager
    def _bounded(self) -> Iterator[None]:
        try:
            yield
        except (OutOfSteps, RecursionError):
            self.is_cut_short = True

    def peek(self, code: Expr, scope: Variables) -> Value:
        """What some code would give at a place of the program, which it leaves as it was."""
        count, self.steps_left = len(self.constructions), _PEEK_STEPS
        try:
            with self.memory.apart():
                return self.value(code, scope)
        except (OutOfSteps, RecursionError):
            return UNKNOWN
        finally:
            del self.constructions[count:]

    # What is not followed

    def imported(self, name: str, importer: str) -> Value:
        module = super().imported(name, importer)
        if not isinstance(module, Symbol) or is_utility(name):
            return module
        is_standard = self.front.is_standard(name)
        self.may_read_any_setting |= not is_standard
        if is_standard and not self._may_be_library(name):
            return module
        # It may be a workspace package, which the change edits.
        return replace(module, revision=self.front.revision_of(name))

    def _may_be_library(self, package: str) -> bool:
        """A team's own package is often named like a provider."""
        return self.front.is_provider(package) and not is_published_by_pulumi(package)

    def handed_over(self, library: str, called: CallTarget, use: Use, result: Value) -> None:
        package = called.callee.path[0] if isinstance(called.callee, Symbol) else ""
        if self._may_be_library(package) and not is_lookup(function_name(called)):
            library, self.may_read_any_setting = package, True
        # Without a project, most of a package's calls have nothing to do with Pulumi.
        is_program = self.config.project or (
            use.call.span.file.path in self._makers and is_given_settings(use)
        )
        if is_program and may_make_resources(library, called, use):
            self._note_call(function_name(called) or library, use, result)

    def went_too_deep(self, closure: Closure, use: Use, result: Value) -> None:
        """Recursion is common in code that only works on data, and that names no provider."""
        named = map(closure.variables.get, words_in(closure.function))
        is_recursive = any(frame.function is closure.function for frame in self.flow.frames)
        if not is_recursive or any(
            isinstance(value, Symbol) and self.front.is_provider(value.path[0]) for value in named
        ):
            self._note_call(name_of(closure) or "a callback", use, result)

    def _note_call(self, name: str, use: Use, result: Value) -> None:
        if self._reach is not Reach.NEVER:
            given = use.arguments.values
            given += [member(value, "name") for value in given if isinstance(value, Struct)]
            texts = frozenset(filter(None, map(text_in, given)))
            recipe = recipe_of(result, self.flow.condition)
            self.foreign_calls.add(
                ForeignCall(recipe, name, (use.call.span, *origins_in(given)), texts)
            )

    # What the SDK does

    @property
    def is_certain(self) -> bool:
        return self._reach is Reach.CERTAIN and not self.flow.doubts

    def member(self, owner: Value, key: str | None) -> Value:
        found = super().member(owner, key)
        if isinstance(found, Symbol) and (
            named := self.front.properties.get(".".join(found.path[-2:]))
        ):
            return self.stack_name() if named == "stack" else self.project_name()
        is_output = isinstance(owner, Construction) and key and not _OF_THE_SDK.match(key)
        if is_output and self.front.has_outputs and _is_plain(owner):
            return as_output(found)
        return found

    def _on_member(self, expr: Member, scope: Variables) -> Value:
        found = super()._on_member(expr, scope)
        is_token = expr.key in _ACCESS_TOKEN and _CLIENT_CONFIG.search(expr.span.file.text)
        return _short_lived(found, expr.span) if is_token else found

    def invoke(
        self, called: CallTarget, call: Call, arguments: Arguments, scope: Variables
    ) -> Value:
        result = super().invoke(called, call, arguments, scope)
        if isinstance(called.receiver, Construction) and _READS_OUTPUT.fullmatch(
            called.method or ""
        ):
            return as_output(result)
        if _mints_a_token(call.callee):
            return _short_lived(derived([result]), call.callee.span)
        return result

    def construct(self, parts: ConstructorParts, use: Use) -> Construction:
        if len(self.constructions) >= MAX_RESOURCES:
            raise OutOfSteps
        given = self._named(parts.options)
        parent = possible(member(given, "parent"))
        parent = parent.handle if isinstance(parent, Struct) and parent.handle else parent
        transforms = (
            *own_transforms(given),
            *(parent.transforms if isinstance(parent, Construction) else self.stack_transforms),
        )
        parts, unfollowed = transformed(parts, transforms, self.front, use)
        freezer = Freezer()
        options = freezer.struct(self._named(parts.options))
        made = Construction(
            replace(parts, inputs=freezer.struct(parts.inputs), options=options),
            use.call.span,
            Reach.CONDITIONAL if self._reach is Reach.CERTAIN and self.flow.doubts else self._reach,
            self._start,
            bool(self.applies),
            transforms,
            tuple(unfollowed),
            (
                *origins_of(reversed(self.reasons)),
                *(
                    frame.call.span.first_line()
                    for frame in reversed(self.flow.frames)
                    if frame.call
                ),
            ),
            self.flow.condition,
        )
        self.constructions.append(made)
        return made

    def _named(self, options: Struct) -> Struct:
        slots = {self.front.input_name(key): slot for key, slot in options.slots.items()}
        return replace(options, slots=slots)

    def inherit(self, instance: Struct, base: Symbol, use: Use) -> bool:
        made = self.front.inherited(base, use)
        instance.handle = made or instance.handle
        return bool(made)

    def stack_name(self) -> Value:
        self.depends_on_stack = True
        return Scalar(self.config.name) if self.config.name else unknown("stack")

    def project_name(self) -> Value:
        return Scalar(self.config.project) if self.config.project else unknown("project")

    def setting(self, key: str, required_at: Span | None = None) -> Value:
        self.depends_on_stack = True
        key = self.config.full_key(key)
        self.settings_read.add(key)
        if required_at and self.is_certain and not (self.guards or self.applies):
            self.required.setdefault(key, required_at)
        if written := self.config.values.get(key):
            return self.value(written, Variables())
        is_unset = not (self.config.is_open or required_at or key in self.config.declared)
        if is_unset:
            return NOTHING
        setting = unknown(f"config {key.partition(':')[2]}")
        default = self.config.recipes.get(key)
        return setting if default is None else depending_on(setting, default)


def _key(closure: Closure) -> DeclarationKey:
    return key_of(closure.function, closure.owner.name if closure.owner else None)


def _is_plain(made: Value) -> bool:
    """Each member of a provider's own resource is an output, unlike a component's."""
    token = made.parts.token if isinstance(made, Construction) else ""
    return is_listed(token) or bool(re.match(r"kubernetes:(?!helm|yaml|kustomize)", token))


def _short_lived(value: Value, source: Span) -> Value:
    return replace(value, unstable=source) if isinstance(value, Computed) else value


def _mints_a_token(callee: Expr) -> bool:
    name = callee.key if isinstance(callee, Member) else getattr(callee, "name", None)
    return bool(name and MINTS_A_TOKEN.search(name))
