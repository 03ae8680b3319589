"""The recipe for the objects that an ApplicationSet or a ResourceSet makes of its templates."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.gitops.generators.failures import Refused
from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Remarks, Rendering, Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model.kubernetes.provenance import Provenance
from bot.model.paths import Address


class Made(NamedTuple):
    text: str
    """The object, as JSON."""
    template: Address
    file: str = ""
    """The one that its parameters come from."""
    is_optional: bool = False


@dataclass(frozen=True)
class Generated:
    made: tuple[Made, ...]
    gaps: tuple[str, ...] = ()
    shown: frozenset[str] = frozenset()
    refusal: Refused | None = field(default=None, compare=False)

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return ()

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        assert unit.owner
        owner, rendering = unit.owner, Rendering(gaps=list(self.gaps), shown=set(self.shown))
        if refusal := self.refusal:
            at = owner.source.locate(refusal.address)
            raise NotRendered(
                str(refusal), is_verdict=refusal.is_certain, path=at.file.path, line=at.line
            )
        is_whole = not any(
            isinstance(recipe, Remarks | Generated) and recipe.gaps for recipe in unit.recipes
        )
        doubt = (
            "" if is_whole else f"Its {owner.kind} is not expanded in full, which may change that."
        )
        for made in self.made:
            body, template = json.loads(made.text), [Writing(owner.at(made.template))]
            place = RenderedSource(owner.source.path, body, template.copy, owner.source.extent)
            if obj := object_from(body, place, unit.target):
                own = Provenance(
                    doubt=doubt, generated_from=made.file, is_optional=made.is_optional
                )
                rendering.objects.append(replace(obj, provenance=own))
            else:
                rendering.gaps.append("its template gives an object with no name or type")
        return rendering
