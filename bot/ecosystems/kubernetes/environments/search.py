"""Answers "is there such an object?" for one side, and says what it could not see."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from bot.cluster.makers import MAKERS, comes_with_the_cluster, made_by
from bot.ecosystems.kubernetes.environments.untouched import (
    MAX_RENDERS,
    UntouchedTargets,
    in_environment,
    kind_of,
)
from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.files.failures import OtherToolsFile
from bot.files.paths import folder_of
from bot.model import Answer, Found, KubernetesObject, code, code_list
from bot.model.environment import Depth, Question
from bot.model.kubernetes.objects import RELEASE_NAME


class Search:
    def __init__(
        self,
        targets: FoundTargets,
        comparison: Comparison,
        untouched: Callable[[], UntouchedTargets],
    ) -> None:
        self._targets, self._comparison, self._untouched = targets, comparison, untouched
        self._workspace = targets.workspace
        self._found: dict[object, Found[KubernetesObject]] = {}
        self._loose = cache(self._read_loose)

    def find(self, question: Question) -> Found[KubernetesObject]:
        near = question.near
        key = replace(question, near=None), near and (near.environment, near.target.alternative)
        if key not in self._found:
            self._untouched().open(question, lambda: self._is_answered(question))
            found = self._gather(question)
            if question.depth is Depth.ALL and not self._is_answered(question):
                found = replace(found, doubts=[*self._makers(question), *found.doubts])
            self._found[key] = found
        return self._found[key]

    def _is_answered(self, question: Question) -> bool:
        if question.word or not question.name:
            return bool(question.word)
        seen = self._gather(replace(question, depth=Depth.OWN_FILES))
        return any(
            obj.is_called(question.name, question.namespace) is Answer.YES
            for obj in seen.resources
            if obj not in seen.guesses and (not question.near or question.near.may_meet(obj))
        )

    def _gather(self, question: Question) -> Found[KubernetesObject]:
        loose = self._loose(question.type)
        found, doubts = list(loose.resources), list(loose.doubts)
        unread: set[str] = set()
        for unit, rendering in self._renderings(question).items():
            made = [obj for obj in rendering.objects if obj.type == question.type]
            if rendering.failure:
                unread |= self._targets.inputs(unit)
            else:
                found += made
            if question.depth is Depth.ALL:
                doubts += self._doubts_about(unit, rendering, made, question)
        if left_out := self._untouched().left_out(question):
            unread |= self._targets.claimed(left_out)
            names = code_list(unit.target.name for unit in left_out)
            doubts.append(f"{names} would take more than {MAX_RENDERS} renders")
        written = self._workspace.plain.objects(question.type) if unread else []
        stand_ins = [obj for obj in written if obj.source.path in unread]
        return Found([*found, *stand_ins], doubts, {*loose.guesses, *stand_ins})

    def _renderings(self, question: Question) -> Mapping[Unit, Rendering]:
        untouched = self._untouched()
        units = [
            *(self._targets.units.get(name) for name in self._comparison.rendered),
            *(untouched.targets.units[name] for name in untouched.rendered),
        ]
        return {
            unit: untouched.rendered.get(name := unit.target.name) or self._targets.rendering(name)
            for unit in in_environment(filter(None, units), question)
        }

    def _doubts_about(
        self, unit: Unit, rendering: Rendering, made: list[KubernetesObject], question: Question
    ) -> Iterator[str]:
        untouched, name = self._untouched(), code(unit.target.name)
        signs, inputs = untouched.signs, self._targets.inputs(unit)
        is_named = not inputs.isdisjoint(signs.naming(kind_of(question)))
        is_opaque = signs.is_opaque(unit) or not inputs.isdisjoint(signs.opaque_files)
        lacks = [rendering.failure.reason] if rendering.failure else rendering.gaps
        if lacks and (is_named or is_opaque):
            yield f"for {name}, {lacks[0]}"
        # Nothing says how such a chart is installed. The Targets under review are taken as given.
        elif unit.target.alternative and unit.target.name in untouched.rendered:
            if is_named and not made:
                yield f"{name} may make one with other values"
            elif not question.name and any(RELEASE_NAME in obj.name for obj in made):
                yield f"the release name of {name} is not known"

    def _makers(self, question: Question) -> Iterator[str]:
        if comes_with_the_cluster(question.type, question.name or ""):
            yield "Kubernetes itself makes one of that name"
        for type_ in MAKERS.get(question.type, ()):
            makers = self.find(Question(type_, near=question.near, depth=Depth.OWN_FILES))
            for maker in makers.resources:
                is_near = not question.near or question.near.may_meet(maker)
                made = made_by(maker, question.type) if is_near else ()
                if any(one.may_be(question.name, question.namespace or "") for one in made):
                    yield f"a controller makes one from {code(maker.label)}"

    def _read_loose(self, type_: str) -> Found[KubernetesObject]:
        """The files that no Target takes, which somebody presumably applies."""
        plain, kustomizations = self._workspace.plain, self._workspace.kustomizations
        # One that this change takes out of a lasting Target is not applied by other means.
        dropped = {
            path
            for pair in (
                self._comparison.affected if self._targets is self._comparison.head else ()
            )
            if pair.base and pair.head
            for path in pair.base.inputs
        }
        mentions = self._targets.unclaimed(plain.mentioning(type_.partition(".")[0]))
        paths = set(mentions) - dropped
        objects = [obj for obj in plain.objects(type_) if obj.source.path in paths]
        failures = plain.read(paths - {obj.source.path for obj in objects}).failures
        return Found(
            objects,
            [
                f"{code(path)} cannot be read"
                for path, failure in failures.items()
                if not isinstance(failure, OtherToolsFile)
            ],
            {obj for obj in objects if folder_of(obj.source.path) in kustomizations.files},
        )
