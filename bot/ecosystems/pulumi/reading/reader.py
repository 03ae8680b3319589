"""The way into `reading`. It loads the rest only for a change that touches a program."""

from collections.abc import Collection

from bot.ecosystems.pulumi.discovery.affected import affected_programs
from bot.ecosystems.pulumi.discovery.projects import passed_over
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.files.workspace import Workspace


def read_programs(old: Workspace, new: Workspace, changed: Collection[str]) -> Programs:
    affected = affected_programs(old, new, changed)
    found = Programs(doubts=list(passed_over(affected.passed_over, new.scope)))
    found.head.failures |= affected.head.failures
    if affected.pairs or affected.libraries or affected.manifests:
        # Most reviews hold no program, so the evaluator and the grammars load only here.
        from bot.ecosystems.pulumi.reading.comparison import read_into

        read_into(found, affected)
    return found
