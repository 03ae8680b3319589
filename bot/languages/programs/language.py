"""The files of a program, and how its language finds and runs them."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from posixpath import basename, splitext
from typing import ClassVar

from bot.files.contents import Contents
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import folders_above, join
from bot.languages.programs.data_syntax import DataLowering
from bot.languages.programs.dialect import Dialect
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import Struct, Symbol, Value
from bot.languages.programs.variables import Type
from bot.languages.yaml.documents import load_documents
from bot.languages.yaml.scalars import as_kubectl, as_yaml_1_2
from bot.model.text import TextFile

Lowered = dict[tuple[str, str], Expr | Unreadable]
"""By path and blob id, so that both sides and all stacks share the work."""

_MAX_DATA_CHARS = 200_000


class Language(Dialect):
    """One program's view of its language."""

    functions: ClassVar[Mapping[str, Builtin]] = {}
    """By package and names, joined with dots. A built-in has no package."""
    methods: ClassVar[Mapping[str, Builtin]] = {}
    methods_of: ClassVar[Mapping[type, Mapping[str, Builtin]]] = {}
    """Those that count only on a known text (Scalar), list (Series) or map (Struct)."""
    reads_yaml_1_1: ClassVar[bool] = False
    built_in: ClassVar[re.Pattern[str]] = re.compile(".*")
    """The names that need no import."""
    runs_on_import: ClassVar[bool] = True
    suffixes: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, contents: Contents, folder: str, lowered: Lowered, changed: Collection[str] = ()
    ) -> None:
        self.contents, self.folder, self._lowered = contents, folder, lowered
        self.paths_read: set[str] = set()
        self.failures: dict[str, Unreadable] = {}
        self._changed = changed

    @cached_property
    def _revisions(self) -> dict[str, int]:
        """The changed files' texts, by each name under which the program may reach them."""
        own, revisions = folders_above(join(self.folder, "_")), dict[str, int]()
        for path in sorted(self._changed):
            stem, suffix = splitext(basename(path))
            names = [basename(path)]
            if suffix in self.suffixes:
                names += [stem, *(basename(up) for up in folders_above(path) if up not in own)]
            for name in names:
                revisions[name] = recipe_of(revisions.get(name), self.contents.blob_ids.get(path))
        return revisions

    def revision_of(self, name: str) -> int:
        """Differs between the sides where a path, or an unresolved import, may name an edit."""
        return self._revisions.get(basename(name), 0)

    @abstractmethod
    def find_module(self, name: str, importer: str) -> str | None:
        """The file or folder that an import names, if the repository has it."""

    @abstractmethod
    def is_standard(self, package: str) -> bool:
        """Whether a package comes with the language, and so changes nothing that it is given."""

    def submodule(self, module: str, name: str) -> str | None:
        return None

    def module_of(self, path: str) -> str:
        return path

    def files_of(self, module: str) -> list[str]:
        return [module] if self.contents.has(module) else []

    def predefined(self, file: TextFile, is_entry: bool) -> dict[str, Value]:
        """The variables that a module starts with."""
        return {}

    def function(self, symbol: Symbol) -> Builtin | None:
        return self.functions.get(".".join(filter(None, symbol.path)))

    def method(self, receiver: Value, name: str) -> Builtin | None:
        return self.methods_of.get(type(receiver), {}).get(name) or self.methods.get(name)

    def attribute(self, owner: Value, name: str) -> Value | None:
        """A member of one of the standard library's values."""
        return None

    def is_plain_base(self, base: Symbol) -> bool:
        """Whether a library's class adds nothing to its subclasses but what `fill` does."""
        return False

    def fill(self, instance: Struct, cls: Type, use: Use) -> Value:
        """Makes an object of a type that has no constructor of its own."""
        return instance

    def imports_in(self, file: TextFile) -> Iterable[str]:
        """The repository's files that one may load. It is told from the text alone."""
        return ()

    def data(self, path: str) -> Expr | None:
        """A YAML or JSON file, where it is one document of modest size."""
        key = path, self.contents.blob_ids[path]
        if key not in self._lowered:
            file = self.contents.text(path)
            self._lowered[key] = Unreadable("it is no data")
            if file and len(file.text) <= _MAX_DATA_CHARS:
                with suppress(Unreadable, ValueError, RecursionError):
                    (one,) = load_documents(
                        file, as_kubectl if self.reads_yaml_1_1 else as_yaml_1_2
                    )
                    self._lowered[key] = DataLowering().lower(one.root, one.data)
        return found if isinstance(found := self._lowered[key], Expr) else None

    def code(self, paths: list[str]) -> list[Expr]:
        """Those that can be read. The others go to `failures`."""
        self.paths_read.update(paths)
        keys = {path: (path, self.contents.blob_ids[path]) for path in paths}
        for path, blob in self.contents.read(
            path for path in paths if keys[path] not in self._lowered
        ):
            try:
                self._lowered[keys[path]] = self.lower(decode(self.contents.real(path), blob))
            except Unreadable as error:
                self._lowered[keys[path]] = error
            except RecursionError:
                self._lowered[keys[path]] = Unreadable("its code is nested too deeply")
        found = {path: self._lowered[keys[path]] for path in paths}
        self.failures |= {
            path: code for path, code in found.items() if isinstance(code, Unreadable)
        }
        return [code for code in found.values() if isinstance(code, Expr)]
