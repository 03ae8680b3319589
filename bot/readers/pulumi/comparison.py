"""Reads each affected program on both sides, for the same stacks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from posixpath import splitext
from typing import Any

from bot.model import Applier, ConfigKey, PulumiProject, PulumiStack, Reach, Target, code_list
from bot.model.paths import Address
from bot.model.resource import Traced
from bot.model.text import Span, TextFile
from bot.readers.programs.sources import Lowered
from bot.readers.programs.syntax import Literal
from bot.readers.pulumi import Declarations, Programs
from bot.readers.pulumi.config import StackConfig, read_config
from bot.readers.pulumi.fronts.front import Front
from bot.readers.pulumi.objects import object_of
from bot.readers.pulumi.packages import Line, read_packages
from bot.readers.pulumi.programs import UNREAD_LANGUAGES, Affected, Program
from bot.readers.pulumi.resources import ResourceMaker
from bot.readers.pulumi.run import Run
from bot.readers.reading import Unreadable, Unsupported
from bot.readers.yaml.source import YamlSource

MAX_STACKS = 20
MAX_STEPS = 1_500_000
"""For one side of a program, with all its stacks. A step is one expression."""

# Its deletions and replacements have rules of their own.
_PULUMI = Applier("pulumi", server_side=True, prunes=False)
_FRONTS = {
    "go": "GoFront",
    "python": "PythonFront",
    "typescript": "TypeScriptFront",
    "yaml": "YamlFront",
}


def read_into(found: Programs, affected: Affected) -> None:
    lowered: Lowered = {}
    read: set[str] = set()
    for before, after in affected.pairs:
        if after:
            read |= _compare(found, before, after, affected.changed, lowered)
        else:
            # Nothing deploys a project that is gone, so its resources stay.
            read.update(before.code_paths if before and before.language else ())
    for (folder, language), paths in affected.libraries.items():
        if paths - read:
            sides = (Program(it, folder, language) for it in (affected.base, affected.head))
            _compare(found, next(sides), next(sides), affected.changed, lowered)
    for side, declarations in ((affected.base, found.base), (affected.head, found.head)):
        for file in side.contents.texts(affected.manifests).values():
            declarations.facts += read_packages(file, side)
        declarations.failures |= side.failures


def _compare(
    found: Programs,
    before: Program | None,
    after: Program,
    changed: Collection[str],
    lowered: Lowered,
) -> set[str]:
    """Returns the files read. A new stack has nothing live, so only its settings count."""
    lasting = [it for it in after.stack_files if not before or it in before.stack_files]
    stacks = sorted(after.stack_files, key=lambda it: after.stack_files[it] not in changed)
    if stacks[MAX_STACKS:] and after.project:
        reason = (
            f"only {MAX_STACKS} stacks are read, which leaves out {code_list(stacks[MAX_STACKS:])}"
        )
        found.head.failures[after.project.span.file.path] = Unsupported(reason)
    stacks = stacks[:MAX_STACKS]
    compared = [it for it in stacks if it in lasting] or [""]
    for path in changed if after.project and not after.language else ():
        language = UNREAD_LANGUAGES.get(splitext(path)[1])
        if language and after.side.project_above(path) == after.folder:
            reason = f"Pulumi programs in {language} are not read"
            found.head.failures[after.label] = Unsupported(reason)
    read = _Reader(found.head, after, after, lowered).read(
        compared, [it for it in stacks if it not in compared]
    )
    return read | (
        _Reader(found.base, before, after, lowered).read(compared, []) if before else set()
    )


@dataclass
class _Reader:
    into: Declarations
    program: Program
    named_after: Program
    lowered: Lowered

    def read(self, stacks: Sequence[str], new_stacks: Sequence[str]) -> set[str]:
        program, configs = (
            self.program,
            [read_config(self.program, it) for it in (*stacks, *new_stacks)],
        )
        if project := program.project:
            target, names = Target(self.named_after.label, _PULUMI), tuple(program.stack_files)
            self.into.facts.append(
                PulumiProject(
                    "project", "", project.data, YamlSource(project), target, program.folder, names
                )
            )
        front = self._front()
        runs = self._runs(front, configs) if front else []
        for index, config in enumerate(configs):
            run = runs[index] if runs else None
            stack = self._stack(config, run)
            self._add_keys(stack, config, run, configs)
            if config.name in stacks:
                self.into.stacks[stack.target.name] = stack
                self._add_resources(stack, run, with_dead_code=not index)
        if any(it.is_cut_short for it in runs):
            self.into.failures[self._place.file.path] = Unsupported(
                "the program is too large to follow to its end"
            )
        if front:
            self.into.failures |= {
                path: Unreadable(it.reason, it.at) for path, it in front.failures.items()
            }
        return front.paths_read if front else set()

    def _front(self) -> Front | None:
        program = self.program
        if not program.language:
            return None
        module = import_module(f"bot.readers.pulumi.fronts.{program.language}")
        front: Front = getattr(module, _FRONTS[program.language])(
            program.side.contents, program.folder, self.lowered
        )
        return front

    def _runs(self, front: Front, configs: list[StackConfig]) -> list[Run]:
        program, steps = self.program, MAX_STEPS
        paths = program.pulumi_paths if program.language != "yaml" else []
        entry = front.entry(program.main) if program.project else None
        runs: list[Run] = []
        for config in configs:
            if runs and not runs[0].depends_on_stack:
                runs.append(runs[0])
                continue
            runs.append(run := Run(front, config, steps))
            if entry:
                run.from_entry(entry)
            if not entry or run.has_lost_track:
                run.from_anywhere(paths, Reach.UNSEEN, ())
            steps = run.steps_left
        if entry and not runs[0].is_cut_short:
            unread = [
                it
                for it in paths
                if runs[0].is_loaded(front.module_of(it)) or it not in front.paths_read
            ]
            runs[0].steps_left = steps
            runs[0].from_anywhere(unread, Reach.NEVER, {it for run in runs for it in run.entered})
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
        target = Target(name, _PULUMI, environment=frozenset({name}))
        written = {key: it for key, it in config.values.items() if isinstance(it, Literal)}
        source = _Settings(
            config.place or self._place, {key: it.span for key, it in written.items()}
        )
        is_complete = bool(run and not (run.is_cut_short or run.front.failures))
        calls, starts = map(frozenset, (run.foreign_calls, run.starts) if run else ((), ()))
        return PulumiStack(
            "stack",
            config.name,
            {key: it.value for key, it in written.items()},
            source,
            target,
            folder,
            is_complete,
            calls,
            starts,
        )

    def _add_keys(
        self, stack: PulumiStack, config: StackConfig, run: Run | None, configs: list[StackConfig]
    ) -> None:
        required = config.declared | (run.required if run else {})
        for key, span in required.items() if not config.is_open else ():
            name, is_shown = (
                key.removeprefix(f"{config.project}:"),
                any(key in it.values for it in configs),
            )
            self.into.keys.append(
                ConfigKey(
                    "setting",
                    name,
                    {"isSet": key in config.values},
                    Line(span),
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
        self.into.objects += filter(None, map(object_of, stack.resources))


@dataclass(frozen=True)
class _Settings(Line, Traced):
    places: dict[str, Span]

    def locate(self, address: Address, earlier: Any = None) -> Span:
        key = str(address[0]) if address else ""
        return self.places.get(key, self.span)

    def origins(self, address: Address) -> list[Span]:
        return [self.places[key] for key in map(str, address[:1]) if key in self.places]
