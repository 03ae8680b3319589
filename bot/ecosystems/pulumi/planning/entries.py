"""The Plan's entries: what happens to each resource, and what is not known of each stack."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

from bot.ecosystems.pulumi.planning.pairing import PairedPrograms
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.model import (
    Change,
    Plan,
    PlanAction,
    Planned,
    PulumiProject,
    PulumiResource,
    PulumiStack,
    code,
    code_list,
    same_value,
)
from bot.providers.actions import Fate, is_live, planned
from bot.providers.dependents import with_dependents
from bot.providers.facts import PROVIDERS
from bot.providers.places import stack_moves

# The keys of Pulumi.yaml that only describe the project, and those that are followed.
_ACCOUNTED_FOR = frozenset(
    {"author", "description", "license", "template", "website"}
    | {"config", "configuration", "main", "name", "resources", "stackConfigDir", "variables"}
)


class Entries:
    def __init__(self, programs: Programs, paired: PairedPrograms) -> None:
        self._programs, self._paired = programs, paired
        self._pairs = Plan(paired.changes)

    def all(self) -> list[Planned]:
        entries = [*self._of_resources(), *self._of_lone_stacks()]
        telling = {entry.change.resource.target.name for entry in entries}
        for name, stack in self._programs.head.stacks.items():
            entries += filter(None, [self._of_stack(stack, has_entries=name in telling)])
        reason = "other versions of packages are not read, and may deploy something else"
        for packages in self._programs.dependencies:
            entries.append(Planned(Change(packages, packages), PlanAction.UNKNOWN, reason))
        return entries

    def _of_resources(self) -> Iterator[Planned]:
        changes = [
            cast(Change[PulumiResource], change)
            for change in self._paired.changes
            if isinstance(change.resource, PulumiResource)
        ]
        fates = {own.resource: fate for own in changes if (fate := planned(own, self._pairs))}
        for stack in self._programs.head.stacks.values():
            with_dependents(stack, fates, self._pairs)
        for own in changes:
            before, after, resource = own.before, own.after, own.resource
            fate = fates.get(resource)
            doubt = self._paired.unsure.get(resource, "")
            if fate and fate.action is PlanAction.REPLACE:
                doubt = ""
            if before and after and before.stack.project != after.stack.project:
                doubt = f"its stack is stored under the project {code(before.stack.project)}"
            if doubt and is_live(resource):
                yield (fate or Fate(own, PlanAction.UNKNOWN)).in_doubt(doubt)
            elif fate:
                yield fate
        for own, reason in self._paired.unpaired.items():
            if is_live(own.resource):
                yield Fate(own, PlanAction.UNKNOWN, reason)

    def _of_lone_stacks(self) -> Iterator[Planned]:
        """The stack stands for those of its resources that were not seen."""
        for stack, reason in self._programs.base.lone_stacks.items():
            for gone in _with_resources(stack):
                yield Fate(Change(gone, None), PlanAction.UNKNOWN, reason)
        for stack in self._programs.head.lone_stacks:
            for new in _with_resources(stack):
                yield Fate(Change(None, new), PlanAction.CREATE)

    def _of_stack(self, after: PulumiStack, has_entries: bool) -> Planned | None:
        """For what may happen beyond the resources that were seen."""
        files = self._files_by_stack.get(after.target.name)
        before = self._programs.base.stacks.get(after.target.name)
        change = Change(before, after)
        if not files:
            return None
        if not before:
            is_told = has_entries and after.is_complete and not after.foreign_calls
            return None if is_told else Fate(change, PlanAction.CREATE)
        settings = _edited_provider_settings(before, after)
        named = [] if has_entries else sorted(self._programs.only_named.intersection(files))
        keys = self._edited_project_keys.get(after.folder)
        reasons = (
            self._paired.unsure.get(after),
            not (before.is_complete and after.is_complete)
            and "its program is not followed in full",
            before.project != after.project and "its project is renamed",
            not (after.project or has_entries) and "the programs that use the package are not seen",
            settings and "the settings of its providers change",
            keys and f"its project's {code_list(keys)} changes",
            named and f"its program may use {code_list(named)}, whose text is not followed",
        )
        if reason := "; ".join(reason for reason in reasons if isinstance(reason, str)):
            moves = list(stack_moves(before, after, self._pairs))
            return Fate(change, PlanAction.UNKNOWN, reason, tuple(settings), moves=moves)
        return None

    @cached_property
    def _files_by_stack(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path, targets in self._programs.read.items():
            for target in targets:
                files.setdefault(target, []).append(path)
        return files

    @cached_property
    def _edited_project_keys(self) -> dict[str, list[str]]:
        """By folder, those that are not followed, such as `backend`."""
        return {
            after.folder: [
                key
                for key in sorted((before.body.keys() | after.body.keys()) - _ACCOUNTED_FOR)
                if not same_value(before.body.get(key), after.body.get(key))
            ]
            for change in self._paired.changes
            if (before := change.before) and isinstance(after := change.after, PulumiProject)
        }


def _with_resources(stack: PulumiStack) -> list[PulumiResource | PulumiStack]:
    live = list(filter(is_live, stack.resources))
    is_told = live and stack.is_complete and not stack.foreign_calls
    return [*live] if is_told else [*live, stack]


def _edited_provider_settings(before: PulumiStack, after: PulumiStack) -> list[str]:
    """A program may read a provider's setting too, or one of a namespace of its own."""
    providers = {*PROVIDERS, *(made.provider for made in after.resources if not made.is_component)}
    unread = before.provider_settings | after.provider_settings
    return [
        key
        for key in sorted(before.settings.keys() | after.settings.keys())
        if before.settings.get(key) != after.settings.get(key)
        if key in unread or key.partition(":")[0] in providers
    ]
