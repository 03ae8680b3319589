"""Which of the projects that import an edited file use what is edited in it.

It goes by names alone, and errs towards yes. A shared list of versions is imported by every
project, and each of its lines is used by one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from posixpath import basename, splitext

from bot.ecosystems.pulumi.discovery.affected import AffectedPrograms
from bot.ecosystems.pulumi.discovery.programs import Program, language_of
from bot.ecosystems.pulumi.reading.stacks import front_of
from bot.languages.programs import syntax
from bot.languages.programs.language import Lowered
from bot.languages.programs.syntax import DEFAULT_EXPORT, Expr

_BY_NAMES = ("python", "typescript")
"""The languages in which a file runs when it is imported, and nothing else starts by itself."""


class Users:
    def __init__(self, affected: AffectedPrograms, lowered: Lowered) -> None:
        self._affected, self._lowered = affected, lowered
        self._touched: dict[str, tuple[set[str], set[str]]] = {}

    def may_use(self, before: Program, after: Program, causes: Collection[str]) -> bool:
        is_shared = (
            language_of(path) == after.language and path not in after.code_paths for path in causes
        )
        if not (all(is_shared) and before.language == after.language in _BY_NAMES):
            return True
        if after.language not in self._touched:
            self._touched[after.language] = self._spread(before, after)
        naming, acting = self._touched[after.language]
        own = {*after.code_paths, after.main, *after.side.code_under(after.main, after.language)}
        reached = after.side.files_reached(after.language)[after.folder]
        return not (naming.isdisjoint(own) and acting.isdisjoint(reached))

    def _spread(self, before: Program, after: Program) -> tuple[set[str], set[str]]:
        """The files that name something edited, and those that do something with it on import."""
        old, new = (front_of(program, self._lowered) for program in (before, after))
        changed = [path for path in self._affected.changed if language_of(path) == after.language]
        naming, acting = set(changed), set[str]()
        queue, known = list[tuple[str, set[str]]](), defaultdict[str, set[str]](set)

        def note(path: str, statements: list[Expr], is_unsure: bool) -> None:
            acting.update([path] if is_unsure or any(map(_acts, statements)) else ())
            if fresh := _names_of(statements) - known[path]:
                known[path] |= fresh
                queue.append((path, fresh))

        for path in changed:
            sides = [
                _statements(one.code([path] if one.contents.has(path) else []))
                for one in (old, new)
            ]
            was, now = (Counter(one.span.text for one in side) for side in sides)
            edited = [
                one for side in sides for one in side if was[one.span.text] != now[one.span.text]
            ]
            is_reordered = not edited and list(was) != list(now)
            note(path, edited, is_reordered or path in old.failures or path in new.failures)
        for home, names in queue:
            pattern = _uses(home, names)
            for path, file in after.side.contents.texts(after.side.importers_of(home)).items():
                if pattern.search(file.text):
                    naming.add(path)
                    using = [
                        one
                        for one in _statements(new.code([path]))
                        if pattern.search(one.span.text)
                    ]
                    note(path, using, path in new.failures)
        return naming, acting


def _uses(path: str, names: set[str]) -> re.Pattern[str]:
    """A module that is handed on whole gives away all its names."""
    words, module = "|".join(map(re.escape, names)), re.escape(splitext(basename(path))[0])
    return re.compile(rf"\b({words})\b|\(\s*{module}\s*[,)]|\b{module}\[|\.\.\.{module}\b")


def _statements(code: Iterable[Expr]) -> list[Expr]:
    return list(_flat(code))


def _flat(code: Iterable[Expr]) -> Iterator[Expr]:
    for one in code:
        yield from _flat(one.statements) if isinstance(one, syntax.Steps) else [one]


def _name_of(statement: Expr) -> str | None:
    named = statement.target if isinstance(statement, syntax.Assign) else statement
    is_named = isinstance(named, syntax.Name | syntax.Function | syntax.Class)
    return getattr(named, "name", None) if is_named else None


def _names_of(statements: Iterable[Expr]) -> set[str]:
    return set(filter(None, map(_name_of, statements)))


def _acts(statement: Expr) -> bool:
    """Whether it may do more than give something a name by which others know it."""
    if isinstance(statement, syntax.Literal):
        return False
    if _name_of(statement) in (None, DEFAULT_EXPORT):
        return True
    value = statement.value if isinstance(statement, syntax.Assign) else None
    return bool(
        value and not isinstance(value, syntax.Function | syntax.Import) and "(" in value.span.text
    )
