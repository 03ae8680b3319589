"""One side's stacks, as they answer the rules' questions."""

from collections.abc import Sequence

from bot.ecosystems.pulumi.reading.declarations import Declarations
from bot.model import CRD, Found, KubernetesObject, PulumiResource, Resource, Target, code
from bot.model.environment import Definition, Deployments, Question


class PulumiDeployments(Deployments):
    def __init__(self, declared: Declarations) -> None:
        self._declared = declared

    def find(self, question: Question) -> Found[Resource]:
        near = question.near
        if not isinstance(near, PulumiResource):
            return Found([obj for obj in self._declared.objects if obj.type == question.type])
        stack = self._declared.stacks.get(near.target.name)
        if stack is None:
            return Found()
        made = [one for one in stack.resources if one.type == question.type and not one.is_lookup]
        is_whole = stack.is_complete and not stack.foreign_calls
        return Found(
            made, [] if is_whole else [f"not all of {code(stack.target.name)} was followed"]
        )

    def beside(self, resource: Resource) -> Sequence[KubernetesObject]:
        return [obj for obj in self._declared.objects if obj.target.name == resource.target.name]

    def has_target(self, target: Target) -> bool:
        return target.applier.tool == "pulumi" and not target.is_loose

    def definition_of(self, resource: Resource) -> Definition | None:
        crds = (obj for obj in self._declared.objects if obj.type == CRD)
        copies = resource.neighbours_among(crd for crd in crds if crd.defined_type == resource.type)
        return Definition(copies[0], is_deployed=True) if copies else None
