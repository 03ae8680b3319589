"""Every stack, for `wedgewatch targets`."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from bot.ecosystems.pulumi.discovery.projects import PROJECT_FILES
from bot.ecosystems.pulumi.reading.declarations import Declarations
from bot.files.paths import folder_of, folders_above
from bot.files.workspace import Workspace
from bot.model import Plan, PulumiStack, code
from bot.model.inventory import FoundTarget, Inventory, Omission


def take_inventory(declared: Declarations, plan: Plan, side: Workspace) -> Inventory:
    stacks = declared.stacks.values()
    reasons, unreadable = defaultdict(list), []
    for gap in plan.unchecked:
        owners = _owners(gap.path, stacks)
        unreadable += [] if owners else [Omission(gap.path, gap.reason)]
        for stack in owners:
            where = "" if gap.path == stack.target.name else f"{code(gap.path)}: "
            reasons[stack].append(where + gap.reason)
    folders = {stack.folder for stack in stacks}
    passed_over = (
        Omission(path, reason)
        for path in side.contents.named(*PROJECT_FILES)
        if folder_of(path) not in folders and (reason := side.scope.why_left_out(path))
    )
    targets = (_target(stack, reasons[stack]) for stack in stacks)
    return Inventory(tuple(targets), tuple(unreadable), tuple(passed_over))


def _target(stack: PulumiStack, reasons: list[str]) -> FoundTarget:
    return FoundTarget(
        stack.target.name,
        "Pulumi stack" if stack.name else "Pulumi program",
        stack.folder,
        stack.target.applier,
        len(stack.resources),
        tuple(reasons) or (() if stack.is_complete else ("its program cannot be read in full",)),
        stack=stack.name or None,
    )


def _owners(path: str, stacks: Collection[PulumiStack]) -> list[PulumiStack]:
    """The stack of a stack's file, or the stacks of the program above."""
    candidates = chain(
        [[stack for stack in stacks if stack.name and stack.target.name == path]],
        ([stack for stack in stacks if stack.folder == folder] for folder in folders_above(path)),
    )
    return next(filter(None, candidates), [])
