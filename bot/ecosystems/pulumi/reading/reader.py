"""The way into `reading`. It loads the rest only for a change that touches a program."""

from collections.abc import Collection

from bot.ecosystems.pulumi.discovery.affected import AffectedPrograms, affected_programs
from bot.ecosystems.pulumi.discovery.projects import is_pulumi_file, passed_over
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.files.workspace import Workspace
from bot.languages.programs.doubts import Doubt


def read_programs(old: Workspace, new: Workspace, changed: Collection[str]) -> Programs:
    affected = affected_programs(old, new, changed)
    found = Programs(doubts=list(passed_over(affected.passed_over, new.scope)))
    found.head.failures |= affected.head.failures
    found.unread.update(*affected.passed_over.values())
    if affected.pairs or affected.libraries or affected.manifests:
        # Most reviews hold no program, so the evaluator and the grammars load only here.
        from bot.ecosystems.pulumi.reading.comparison import read_into

        read_into(found, affected)
    _note_strays(found, affected)
    return found


def _note_strays(found: Programs, affected: AffectedPrograms) -> None:
    """The project files and stack files that no program took."""
    head = affected.head
    for path in sorted(filter(is_pulumi_file, affected.changed)):
        is_listed = path in found.read or path in found.unread or path in found.head.failures
        if not is_listed and head.scope.includes(path):
            found.doubts.append(Doubt(path, "no project that can be read is seen to use it"))
            found.unread.add(path)
