"""Follows a whole program: its imports, its calls and its objects."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bot.files.paths import within
from bot.languages.programs import syntax
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.evaluator import CallTarget
from bot.languages.programs.flow import Frame
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Host, Use
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import (
    CONSTRUCTOR,
    DEFAULT_EXPORT,
    Call,
    Function,
    Member,
    Name,
    words_in,
)
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    depending_on,
    derived,
    member,
    opaque,
    overlay,
    perhaps,
    possible,
    text_in,
)
from bot.languages.programs.variables import Closure, Inherited, Module, Partial, Type, Variables
from bot.model.pulumi.computed_text import CHECKOUT

_MAX_CALL_DEPTH = 24
_MAX_RECURSION = 10
_CACHES = re.compile(r"(?i)cache|memo|once|singleton")
_MUTATES = re.compile(
    r"(?i)add|append|clear|delete|discard|extend|insert|pop|push|remove|set|setdefault|update"
    r"|write\w*"
)
_ONLY_READS = re.compile(r"(?i)(log|debug|info|warn(ing)?|error|print(ln)?|export)f?")


class Interpreter(Host):
    def __init__(self, language: Language, steps: int) -> None:
        super().__init__(language, steps)
        self.language = language
        self.entered: set[Function] = set()
        self._modules: dict[str, Module] = {}
        self._started: set[Module] = set()
        self._files: dict[Variables, Variables] = {}
        self._closures: dict[Function, Closure] = {}
        self._mentioned: set[Function | Type | str] = set()
        self._keeping: list[Closure] = []
        self._cached: dict[tuple[Function, int], list[tuple[Arguments, Value]]] = {}

    # Modules

    def load(self, path: str, is_entry: bool = False) -> Module:
        module = self._module(path)
        if module in self._started:
            return module
        self._started.add(module)
        files = self.language.code(self.language.files_of(path))
        with self.flow.entered(Frame()):
            for code in files:
                scope = module.variables
                scope.values |= self.language.predefined(code.span.file, is_entry)
                if not self.language.runs_on_import:
                    # Each file of a package has imports of its own.
                    scope = Variables(scope)
                    self._files[scope] = module.variables
                self.value(code, scope)
        return module

    def is_loaded(self, path: str) -> bool:
        return self._modules.get(path) in self._started

    def imported(self, name: str, importer: str) -> Value:
        path = self.language.find_module(name, importer)
        if path is None:
            return Symbol((name,))
        if path.endswith(".json"):
            return self.data_in(path) or opaque(self.language.revision_of(path))
        return self.load(path) if self.language.runs_on_import else self._module(path)

    def _within(self, path: str) -> str:
        whole = posixpath.join(f"{CHECKOUT}/{self.language.folder}", path)
        return posixpath.relpath(whole, CHECKOUT)

    def names_in(self, folder: str) -> list[str]:
        inner = self._within(folder)
        paths = self.language.contents.under(inner)
        return sorted({within(path, inner).partition("/")[0] for path in paths})

    def file_at(self, path: str) -> tuple[str, str] | None:
        inner = self._within(path)
        if blob := self.language.contents.blob_ids.get(inner):
            self.language.paths_read.add(inner)
        return (inner, blob) if blob else None

    def data_in(self, path: str) -> Value | None:
        self.language.paths_read.add(path)
        code = self.language.data(path)
        return self.value(code, Variables()) if code else None

    def home(self, scope: Variables) -> Variables:
        return self._files.get(scope, scope)

    def _module(self, path: str) -> Module:
        if path not in self._modules:
            variables = Variables(is_block=False)
            self._modules[path] = Module(variables, path)
        return self._modules[path]

    def _on_import(self, expr: syntax.Import, _: Variables) -> Value:
        package, *names = expr.path
        value = self.imported(package, expr.span.file.path) if package else Symbol(("",))
        for name in names:
            value = self._exported(value, name)
        return value

    def _on_include(self, expr: syntax.Include, scope: Variables) -> Value:
        if isinstance(module := self.value(expr.module, scope), Module):
            scope.included += (module.variables, *module.variables.included)
        return UNKNOWN

    def _exported(self, module: Value, name: str) -> Value:
        if not isinstance(module, Module):
            return module if name == DEFAULT_EXPORT else member(module, name)
        variables = self.load(module.path).variables
        if found := variables.get(name):
            return found
        if inner := self.language.submodule(module.path, name):
            return self.load(inner)
        return self.exports_of(module) if name == DEFAULT_EXPORT else self._common_js(module, name)

    def exports_of(self, module: Module) -> Value:
        """What was assigned to `module.exports`, or else the module itself."""
        holder = module.variables.get("module")
        given = member(holder, "exports") if isinstance(holder, Struct) else NOTHING
        return (
            module if given == NOTHING or (isinstance(given, Struct) and not given.slots) else given
        )

    def _common_js(self, module: Module, name: str) -> Value:
        exports = self.exports_of(module)
        found = NOTHING if exports is module else self.member(exports, name)
        return self._missing(module, name) if found == NOTHING else found

    def _missing(self, module: Module, name: str) -> Value:
        """The module may pass it on from a library."""
        return opaque(name, library=module.path)

    # Objects

    def _on_name(self, expr: Name, scope: Variables) -> Value:
        return self._noted(super()._on_name(expr, scope))

    def member(self, owner: Value, key: str | None) -> Value:
        if key is None:
            return super().member(owner, key)
        if known := self.language.attribute(owner, key):
            return known
        if isinstance(owner, Module):
            return self._noted(self._exported(owner, key))
        if isinstance(owner, Perhaps):
            return perhaps(self.member(owner.value, key), owner.condition)
        if isinstance(owner, Type):
            return owner if key == "new" else self._of_type(owner, owner, key) or opaque(owner, key)
        if isinstance(owner, Inherited):
            parents = replace(owner.owner, methods={}, fields=())
            return self._of_type(parents, owner.receiver, key) or opaque(key)
        if isinstance(owner, Struct) and isinstance(owner.cls, Type) and key not in owner.slots:
            return self._of_type(owner.cls, owner, key) or member(owner, key)
        self._mentioned.add(key)
        if key == "year" and isinstance(owner, Computed):
            # It changes too seldom to count as the clock.
            return UNKNOWN
        return member(owner, key)

    def _of_type(self, cls: Type, receiver: Value, key: str) -> Value | None:
        if method := cls.method(key):
            is_of_class = "classmethod" in method.function.decorators
            own_type = receiver.cls if isinstance(receiver, Struct) else None
            bound = replace(method, receiver=own_type if is_of_class and own_type else receiver)
            return self._enter(bound, None) if method.function.is_getter else bound
        is_unknown = isinstance(receiver, Struct) and receiver.term
        for ancestor in cls.lineage():
            if not isinstance(ancestor, Type) or is_unknown:
                continue
            default = next((field.default for field in ancestor.fields if field.name == key), None)
            if default and key not in ancestor.statics.slots:
                # The default may name its own class.
                ancestor.statics.slots[key] = Slot(UNKNOWN, default.span)
                value = self.value(default, ancestor.variables)
                ancestor.statics.slots[key] = Slot(value, default.span)
            if key in ancestor.statics.slots:
                return member(ancestor.statics, key)
            embedded = receiver.slots.get(ancestor.name) if isinstance(receiver, Struct) else None
            if embedded and (found := self.member(embedded.value, key)) != NOTHING:
                return found
        return None

    def set_member(self, owner: Value, key: str | Value, slot: Slot) -> None:
        if isinstance(owner, Module) and isinstance(key, str):
            self.assign(Name(slot.span, key), slot, owner.variables, declares=True)
        else:
            super().set_member(owner.statics if isinstance(owner, Type) else owner, key, slot)

    def items_of(self, value: Value, written: syntax.Expr) -> tuple[Slot, ...]:
        if isinstance(value, Type):
            # Only an enumeration can be gone through.
            members = (field for field in value.fields if field.default)
            return tuple(Slot(self.member(value, one.name), one.target.span) for one in members)
        return super().items_of(value, written)

    def _noted(self, value: Value) -> Value:
        if isinstance(value, Closure | Type):
            self._mentioned.add(value.function if isinstance(value, Closure) else value)
        return value

    def _on_record(self, literal: syntax.Record, scope: Variables) -> Value:
        struct = super()._on_record(literal, scope)
        cls = self.value(literal.type, scope) if literal.type else None
        if isinstance(struct, Struct) and isinstance(cls, Type):
            struct.cls = cls
        return struct

    def _on_array(self, literal: syntax.Array, scope: Variables) -> Value:
        items = self._arguments(literal, scope).positional
        cls = self.value(literal.type, scope) if literal.type else None
        if not (isinstance(cls, Type) and cls.fields):
            return items
        return Struct(
            dict(zip((field.name for field in cls.fields), items.slots, strict=False)), cls=cls
        )

    # Calls

    def call(self, callee: Value, call: Call, arguments: Arguments, scope: Variables) -> Value:
        return self.invoke(CallTarget(callee), call, arguments, scope)

    def invoke(
        self, called: CallTarget, call: Call, arguments: Arguments, scope: Variables
    ) -> Value:
        callee, use = possible(called.callee), Use(self, call, arguments, scope)
        if isinstance(callee, Module):
            callee = self.exports_of(callee)
        if isinstance(callee, Partial):
            slots = (*callee.positional.slots, *arguments.positional.slots)
            whole = Arguments(Series(slots), overlay(callee.named, arguments.named))
            return self.call(callee.callee, call, whole, scope)
        if isinstance(callee, Closure):
            return self._enter(callee, use)
        if isinstance(callee, Type):
            return self._instance(callee, use)
        if isinstance(called.receiver, Inherited) and called.method == CONSTRUCTOR:
            instance, cls = called.receiver.receiver, called.receiver.owner
            if not self._inherit(instance, cls, use) and isinstance(instance, Struct):
                self.language.fill(
                    instance, instance.cls if isinstance(instance.cls, Type) else cls, use
                )
            return UNKNOWN
        if isinstance(callee, Symbol) and (function := self.language.function(callee)):
            return _run_builtin(function, callee.path[-1], use)
        receiver = called.receiver
        self._note_mutation(called, use)
        if receiver and called.method and (method := self.language.method(receiver, called.method)):
            slots = (Slot(receiver, call.callee.span), *arguments.positional.slots)
            unsure = None if arguments.unsure_from is None else arguments.unsure_from + 1
            given = Arguments(Series(slots), arguments.named, unsure)
            return _run_builtin(method, called.method, replace(use, arguments=given))
        return self.not_followed(called, use)

    def not_followed(self, called: CallTarget, use: Use) -> Value:
        callee, call, given = called.callee, use.call, use.arguments.values
        files = (
            self.language.revision_of(text) for text in map(text_in, given) if text and "." in text
        )
        whole = opaque(callee, called.method, use.arguments, *files)
        for item in call.arguments.items:
            if isinstance(item.value, syntax.Pointer):
                self.assign(item.value.target, Slot(whole, call.span), use.scope)
        is_standard = isinstance(callee, Symbol) and self._is_standard(callee)
        library = self._library_of(callee) or self._library_of(called.receiver)
        if isinstance(callee, Symbol):
            result = derived(given, whole) if is_standard else opaque(whole, library=library)
        else:
            result = derived(
                [called.receiver or callee, *(given if called.receiver else ())], whole
            )
        if not _ONLY_READS.fullmatch(called.method or ""):
            for value in () if is_standard else given:
                self.memory.open(value, call.span, whole)
            self.handed_over(library, called, use, result)
        return result

    def _library_of(self, value: Value | None) -> str:
        value = value and possible(value)
        if isinstance(value, Struct) and isinstance(value.cls, Type):
            bases = (base for base in value.cls.lineage() if isinstance(base, Symbol))
            return next(filter(None, map(self._library_of, bases)), "")
        if isinstance(value, Symbol):
            return "" if self._is_standard(value) else next(filter(None, value.path), "")
        return value.library if isinstance(value, Computed) else ""

    def _note_mutation(self, called: CallTarget, use: Use) -> None:
        """What is put into an unknown, such as a `Map`, is part of how it is computed."""
        receiver, callee, span = called.receiver, use.call.callee, use.call.span
        if not (
            receiver and isinstance(callee, Member) and _MUTATES.fullmatch(called.method or "")
        ):
            return
        if isinstance(receiver, Struct) and not self.language.method(receiver, called.method or ""):
            self.memory.open(receiver, span, opaque(called.method, use.arguments))
        if not isinstance(possible(receiver), Computed):
            return
        slot = Slot(depending_on(receiver, called.method, use.arguments, self.flow.condition), span)
        if isinstance(callee.owner, Name) and (holder := use.scope.holder_of(callee.owner.name)):
            self.assign(callee.owner, slot, holder, declares=True)
        elif isinstance(callee.owner, Member) and isinstance(callee.owner.owner, Name):
            self.assign(callee.owner, slot, use.scope)

    def _is_standard(self, symbol: Symbol) -> bool:
        if package := symbol.path[0]:
            return self.language.is_standard(package)
        return bool(self.language.built_in.fullmatch("".join(symbol.path[1:2])))

    def _enter(self, closure: Closure, use: Use | None) -> Value:
        frames, function = self.flow.frames, closure.function
        if len(frames) > _MAX_CALL_DEPTH:
            self.has_lost_track = True
        if len(frames) > _MAX_CALL_DEPTH or self._recurses_blindly(function, use):
            result = opaque(closure, use and use.arguments)
            if use:
                self.went_too_deep(closure, use, result)
            return result
        if not self.is_worth_following(closure):
            return opaque(syntax.bare_text(function), use and use.arguments)
        self.entered.add(function)
        if _CACHES.search(function.decorators) and (use or function.is_getter):
            return self._once(closure, use)
        return self._followed(closure, use)

    def _followed(self, closure: Closure, use: Use | None) -> Value:
        if use:
            return self.follow(closure, use.arguments, use.call, use.scope)
        return self.follow(closure, None)

    def _recurses_blindly(self, function: Function, use: Use | None) -> bool:
        """Recursion is followed for as long as known conditions steer it."""
        own = [frame for frame in self.flow.frames if frame.function is function]
        is_steered = use and own and own[0].doubts == self.flow.doubts
        return len(own) > (_MAX_RECURSION if is_steered else 1)

    def _once(self, closure: Closure, use: Use | None) -> Value:
        """As with Python's caches, a value by position and the same by name are two calls."""
        given = use.arguments if use else Arguments(Series(), Struct())
        owner = id(closure.receiver or closure.variables)
        earlier = self._cached.setdefault((closure.function, owner), [])
        for arguments, result in earlier:
            if recipe_of(arguments) == recipe_of(given):
                return result
        follow = partial(self._followed, closure, use)
        is_new = not any(_may_be_alike(arguments, given) for arguments, _ in earlier)
        result = follow() if is_new else possible(self.flow.perhaps(follow, recipe_of(given)))
        # The closure keeps its object's id from being used again.
        earlier.append((given, result))
        self._keeping.append(closure)
        return result

    def is_worth_following(self, closure: Closure) -> bool:
        return True

    def went_too_deep(self, closure: Closure, use: Use, result: Value) -> None:
        """Hears of a call of the program's own code that is not followed."""

    def handed_over(self, library: str, called: CallTarget, use: Use, result: Value) -> None:
        """Hears of each call of code that cannot be read. `library` is empty where unknown."""

    def _instance(self, cls: Type, use: Use) -> Value:
        instance = Struct(cls=cls)
        if constructor := cls.method(CONSTRUCTOR):
            self._enter(replace(constructor, receiver=instance), use)
        elif not self._inherit(instance, cls, use):
            return self.language.fill(instance, cls, use)
        return instance

    def _inherit(self, instance: Value, cls: Type, use: Use) -> bool:
        """Runs a library's constructor for one of the program's objects, if it is a known one."""
        for base in cls.lineage():
            is_foreign = isinstance(base, Symbol) and not self.language.is_plain_base(base)
            if is_foreign and isinstance(base, Symbol) and isinstance(instance, Struct):
                if self.inherit(instance, base, use):
                    return True
                result = opaque(base, use.arguments)
                self.memory.open(instance, use.call.span, result)
                self.handed_over(self._library_of(base), CallTarget(base), use, result)
        return False

    def inherit(self, instance: Struct, base: Symbol, use: Use) -> bool:
        return False

    # Functions that nothing was seen to call

    def defined(self, closure: Closure) -> None:
        self._closures[closure.function] = closure

    def may_be_called(self, closure: Closure) -> bool:
        function = closure.function
        if function.name == CONSTRUCTOR:
            return False
        if closure.owner:
            return function.name in self._mentioned
        return not function.name or function in self._mentioned

    def unentered(self, is_wanted: Callable[[Closure], bool]) -> Iterator[Closure]:
        """Callers come before what they call, which walking them then enters."""
        passed: set[Function] = set()
        while pending := [
            closure
            for function, closure in self._closures.items()
            if function not in self.entered and function not in passed and is_wanted(closure)
        ]:
            called = {
                word
                for closure in pending
                for word in words_in(closure.function) - {name_of(closure)}
            }
            ready = [closure for closure in pending if name_of(closure) not in called] or pending[
                :1
            ]
            # A callback that wraps another is made after it.
            unnamed = reversed([closure for closure in ready if not name_of(closure)])
            for closure in [*filter(name_of, ready), *unnamed]:
                passed.add(closure.function)
                if closure.function not in self.entered:
                    yield closure

    def walk(self, closure: Closure) -> None:
        """Follow a function with unknown arguments, and leave everything as it was."""
        if closure.function.name == CONSTRUCTOR:
            closure = replace(closure, receiver=Struct(cls=closure.owner))
        with self.memory.apart():
            self.enter(closure)

    def enter(self, closure: Closure) -> None:
        self._enter(closure, None)


def _run_builtin(function: Builtin, name: str, use: Use) -> Value:
    """An unknown that it makes, and does not just pass on, depends on all that it is given."""
    result = function(use)
    if not (isinstance(result, Computed) and len(result.parts) == 1):
        return result
    given = use.arguments.values
    if any(isinstance(value, Computed) and value.parts[0] is result.parts[0] for value in given):
        return result
    # A callback has been followed into the result.
    data = (value for value in given if not isinstance(value, Closure))
    return depending_on(result, name, *data)


def _may_be_alike(one: Arguments, other: Arguments) -> bool:
    shapes = [(len(call.positional.slots), [*call.named.slots]) for call in (one, other)]
    pairs = zip(one.values, other.values, strict=False)
    differ = (isinstance(a, Scalar) and isinstance(b, Scalar) and a != b for a, b in pairs)
    return shapes[0] == shapes[1] and not any(differ)


def name_of(closure: Closure) -> str:
    """What its callers write."""
    is_constructor = closure.function.name == CONSTRUCTOR
    return closure.owner.name if closure.owner and is_constructor else closure.function.name or ""
