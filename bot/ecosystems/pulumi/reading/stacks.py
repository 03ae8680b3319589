"""Reads one side of a program, once for each stack."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from bot.ecosystems.pulumi.discovery.programs import Program
from bot.ecosystems.pulumi.evaluation.config import StackConfig, read_config
from bot.ecosystems.pulumi.evaluation.front import Front
from bot.ecosystems.pulumi.evaluation.relevance import DeclarationKey
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.ecosystems.pulumi.reading.declarations import Declarations
from bot.ecosystems.pulumi.reading.objects import object_of
from bot.ecosystems.pulumi.reading.resources import ResourceMaker
from bot.files.failures import Unreadable, Unsupported
from bot.languages.fixed_place import FixedPlace
from bot.languages.programs.language import Lowered
from bot.languages.programs.syntax import Literal
from bot.languages.yaml.source import YamlSource
from bot.model import Applier, ConfigKey, PulumiProject, PulumiStack, Reach, Target
from bot.model.paths import Address
from bot.model.pulumi.resources import ENVIRONMENT
from bot.model.resource import Traced
from bot.model.text import Span, TextFile

MAX_STEPS = 1_500_000
"""For one stack. A step is one expression."""
MAX_STEPS_IN_ALL = 6_000_000
"""For one side of a program, with all its stacks."""

# Its deletions and replacements have rules of their own.
_PULUMI = Applier("pulumi", server_side=True, prunes=False)
_FRONTS = {
    "csharp": "CSharpFront",
    "go": "GoFront",
    "java": "JavaFront",
    "python": "PythonFront",
    "typescript": "TypeScriptFront",
    "yaml": "YamlFront",
}


def front_of(program: Program, lowered: Lowered, changed: Collection[str] = ()) -> Front:
    module = import_module(f"bot.ecosystems.pulumi.fronts.{program.language}")
    front: type[Front] = getattr(module, _FRONTS[program.language])
    return front(program.side.contents, program.folder, lowered, changed)


@dataclass
class StackReader:
    into: Declarations
    program: Program
    named_after: Program
    lowered: Lowered
    changed: Collection[str]
    only: Collection[DeclarationKey] | None
    """The functions to follow, where that is not all of them."""

    def read(self, stacks: Sequence[str], lone_stacks: Mapping[str, str]) -> set[str]:
        """Returns the files read. `lone_stacks` says of each why the other side lacks it."""
        program = self.program
        configs = [read_config(program, name) for name in (*stacks, *lone_stacks)]
        if project := program.project:
            target, names = (
                Target(self.named_after.label, _PULUMI, is_program=True),
                tuple(program.stack_files),
            )
            self.into.facts.append(
                PulumiProject(
                    "project", "", project.data, YamlSource(project), target, program.folder, names
                )
            )
        front = front_of(program, self.lowered, self.changed) if program.language else None
        runs = self._runs(front, configs) if front else []
        read = []
        for index, config in enumerate(configs):
            run = runs[index] if runs else None
            stack = self._stack(config, run)
            read.append(stack)
            self._add_keys(stack, config, run, configs)
            if config.name in stacks:
                self.into.stacks[stack.target.name] = stack
                self._add_resources(stack, run, with_dead_code=not index)
                self.into.objects += filter(None, map(object_of, stack.resources))
            else:
                self.into.lone_stacks[stack] = lone_stacks[config.name]
                self._add_resources(stack, run, with_dead_code=False)
        for stack in read:
            stack.others.extend(other for other in read if other is not stack)
        if any(run.is_cut_short for run in runs):
            self.into.failures[self._place.file.path] = Unsupported(
                "the program is too large to follow to its end"
            )
        if front:
            self.into.failures |= {
                path: Unreadable(failure.reason, failure.at)
                for path, failure in front.failures.items()
            }
        return front.paths_read if front else set()

    def _runs(self, front: Front, configs: list[StackConfig]) -> list[Run]:
        program, steps = self.program, MAX_STEPS_IN_ALL
        paths = program.pulumi_paths if program.language != "yaml" else []
        entry = front.entry(program.main) if program.project else None
        runs: list[Run] = []
        for config in configs:
            if runs and not runs[0].depends_on_stack:
                runs.append(runs[0])
                continue
            allowed = 0 if runs and runs[-1].is_cut_short else min(steps, MAX_STEPS)
            runs.append(run := Run(front, config, allowed, self.only))
            if entry:
                run.from_entry(entry)
            if not entry or run.has_lost_track:
                run.from_anywhere(paths, Reach.UNSEEN, ())
            steps -= allowed - run.steps_left
        if entry and not runs[0].is_cut_short:
            unread = [
                path
                for path in paths
                if runs[0].is_loaded(front.module_of(path)) or path not in front.paths_read
            ]
            runs[0].steps_left = min(steps, MAX_STEPS)
            runs[0].from_anywhere(
                unread, Reach.NEVER, {function for run in runs for function in run.entered}
            )
        return runs

    @property
    def _place(self) -> Span:
        program = self.program
        return (
            program.project.span.file.at(0)
            if program.project
            else TextFile(program.folder, "").at(0)
        )

    def _stack(self, config: StackConfig, run: Run | None) -> PulumiStack:
        folder = self.named_after.folder
        name = self.named_after.stack_files.get(config.name) or self.named_after.label
        project = self.named_after.name or self.named_after.label
        target = Target(
            name,
            _PULUMI,
            environment=frozenset({"/".join(filter(None, [project, config.name]))}),
            is_program=True,
            is_mentioned=bool(config.name),
        )
        written = {key: value for key, value in config.values.items() if isinstance(value, Literal)}
        source = _Settings(
            config.place or self._place, {key: value.span for key, value in config.values.items()}
        )
        is_complete = bool(run and not (run.is_cut_short or run.front.failures))
        unread = set(config.recipes)
        if run:
            unread = unread - run.settings_read if run.may_read_any_setting else set()
        return PulumiStack(
            "stack",
            config.name,
            {key: literal.value for key, literal in written.items()},
            source,
            target,
            folder,
            is_complete,
            frozenset(run.foreign_calls if run else ()),
            frozenset(run.starts if run else ()),
            config.recipes,
            frozenset(unread),
            frozenset(
                key
                for key in config.recipes.keys()
                - {ENVIRONMENT, *(run.settings_read if run else ())}
                if not key.startswith(f"{config.project}:")
            ),
            config.project,
            bool(run and run.front.translates_keys),
            bool(run and run.has_lost_track) or not self.program.project,
        )

    def _add_keys(
        self, stack: PulumiStack, config: StackConfig, run: Run | None, configs: list[StackConfig]
    ) -> None:
        required = config.declared | (run.required if run else {})
        for key, span in required.items() if not config.is_open else ():
            name, is_shown = (
                key.removeprefix(f"{config.project}:"),
                any(key in other.values for other in configs),
            )
            self.into.keys.append(
                ConfigKey(
                    "setting",
                    name,
                    {"isSet": key in config.values},
                    FixedPlace(span),
                    stack.target,
                    stack,
                    key,
                    is_shown,
                )
            )

    def _add_resources(self, stack: PulumiStack, run: Run | None, with_dead_code: bool) -> None:
        if run is None:
            return
        maker = ResourceMaker(run, stack)
        for made in run.constructions:
            if with_dead_code or made.reach is not Reach.NEVER:
                maker.add(made)


@dataclass(frozen=True)
class _Settings(FixedPlace, Traced):
    places: dict[str, Span]

    def locate(self, address: Address, earlier: Any = None) -> Span:
        key = str(address[0]) if address else ""
        return self.places.get(key, self.span)

    def origins(self, address: Address) -> list[Span]:
        return [self.places[key] for key in map(str, address[:1]) if key in self.places]
