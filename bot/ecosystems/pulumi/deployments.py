"""One side's stacks, as they answer the rules' questions."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bot.ecosystems.pulumi.discovery.object_makers import ObjectMakers
from bot.ecosystems.pulumi.discovery.programs import Codebase
from bot.ecosystems.pulumi.discovery.projects import is_pulumi_file
from bot.ecosystems.pulumi.reading.declarations import Declarations
from bot.files.workspace import Workspace
from bot.model import (
    CRD,
    Answer,
    Depth,
    Found,
    KubernetesObject,
    PulumiResource,
    PulumiStack,
    Reach,
    Resource,
    Target,
    code,
)
from bot.model.environment import Definition, Deployments, Question
from bot.model.target import environment_of
from bot.providers.facts import may_make_others


class PulumiDeployments(Deployments):
    def __init__(self, declared: Declarations, workspace: Workspace) -> None:
        self._declared, self._side = declared, Codebase(workspace)
        self._makers = ObjectMakers(self._side)

    def find(self, question: Question) -> Found[Resource]:
        near = question.near
        if near and not near.is_object:
            is_own = near.target.applier.tool == "pulumi"
            return self._in_stack(question, near) if is_own else Found()
        objects = self._objects(question.type)
        doubts = self._unseen_objects(question, objects) if question.depth is Depth.ALL else ()
        return Found(objects, list(doubts), _guesses(objects))

    def _in_stack(self, question: Question, near: Resource) -> Found[Resource]:
        stack = self._declared.stacks.get(near.target.name)
        if stack is None:
            is_absent = isinstance(near, PulumiResource) and self._lacks(near.stack)
            return Found(doubts=[] if is_absent else [f"{code(near.target.name)} was not read"])
        if ":" not in question.type:
            objects = self._objects(question.type)
            return Found(objects, ["the stack's cluster is not known"], _guesses(objects))
        made = [
            resource
            for resource in stack.resources
            if resource.type == question.type and not resource.is_lookup
        ]
        return Found(made, list(_gaps_of(stack)))

    def _lacks(self, stack: PulumiStack) -> bool:
        """For a stack of the other side."""
        return bool(stack.project) and stack.folder not in self._side.all_project_files

    def _objects(self, type_: str) -> list[KubernetesObject]:
        return [obj for obj in self._declared.objects if obj.type == type_]

    def _unseen_objects(self, question: Question, objects: list[KubernetesObject]) -> Iterator[str]:
        """Nothing says which cluster a stack fills, so it may be the one that is meant."""
        near, stacks = question.near, self._declared.stacks
        own = stacks.get(near.target.name) if near else None
        if own:
            yield from _gaps_of(own)
            if path := self._manifest_of_an_environment:
                yield f"the stack's cluster is not known, and may be that of {code(path)}"
        for obj in objects:
            is_apart = near and not near.may_meet(obj)
            is_sibling = own and stacks[obj.target.name].folder == own.folder
            is_called = obj.is_called(question.name, question.namespace) is not Answer.NO
            if is_apart and is_called and not is_sibling:
                yield f"{code(obj.target.name)} makes one, and its cluster is not known"
        seen = {own.folder} if own else set()
        if doubt := self._makers.doubt(question, seen | self._whole_projects):
            yield doubt

    @cached_property
    def _whole_projects(self) -> set[str]:
        """The folders of those of which every stack was read, with all that it makes."""
        stacks = self._declared.stacks
        whole = {name for name, stack in stacks.items() if not any(_gaps_of(stack))}
        projects = (
            self._side.project(folder) for folder in {stacks[name].folder for name in whole}
        )
        return {
            project.folder
            for project in projects
            if project and whole.issuperset(project.stack_files.values())
        }

    @cached_property
    def _manifest_of_an_environment(self) -> str | None:
        paths = self._side.contents.ending_in((".yaml", ".yml"))
        found = (path for path in paths if environment_of(path) and not is_pulumi_file(path))
        return next(filter(self._side.scope.includes, found), None)

    def beside(self, resource: Resource) -> Sequence[KubernetesObject]:
        return [obj for obj in self._declared.objects if obj.target.name == resource.target.name]

    def has_target(self, target: Target) -> bool:
        return target.applier.tool == "pulumi" and not target.is_loose

    def definition_of(self, resource: Resource) -> Definition | None:
        crds = (obj for obj in self._declared.objects if obj.type == CRD)
        copies = resource.neighbours_among(crd for crd in crds if crd.defined_type == resource.type)
        return Definition(copies[0], is_deployed=True) if copies else None


def _gaps_of(stack: PulumiStack) -> Iterator[str]:
    """Why it may hold more than the resources that were seen."""
    name = code(stack.target.name)
    if not stack.is_complete or stack.foreign_calls or stack.may_run_more:
        yield f"not all of {name} was followed"
    run = (resource for resource in stack.resources if resource.reach is not Reach.NEVER)
    if maker := next(filter(may_make_others, run), None):
        yield f"{code(maker.label)} in {name} may make resources of its own"


def _guesses(objects: list[KubernetesObject]) -> set[KubernetesObject]:
    """Those that the program may not get to."""
    return {
        obj
        for obj in objects
        if (resource := obj.provenance.declared_by) and resource.reach is not Reach.CERTAIN
    }
