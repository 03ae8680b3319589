"""Where an Argo CD or Flux object stands: what deploys it, and what it can refer to."""

from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import normpath

from bot.model import Applier, KubernetesObject, Target
from bot.model.target import environment_of
from bot.readers.rendering import Recipe, Unit
from bot.readers.workshop import Workshop


@dataclass(frozen=True)
class Context:
    shop: Workshop
    owner: KubernetesObject
    parent: Unit | None = None
    rendered: Sequence[KubernetesObject] = ()
    """What the parent renders, and then what its own parents do."""

    def find(
        self, type_: str, name: str | None, namespace: str | None = None
    ) -> list[KubernetesObject]:
        """One object, or where only files that are not rendered declare it, each of those."""
        namespace = namespace or self.owner.namespace

        def fits(obj: KubernetesObject) -> bool:
            return obj.type == type_ and obj.name == name and obj.may_be_in(namespace)

        if found := next(filter(fits, self.rendered), None):
            return [found]
        return self.owner.neighbours_among(filter(fits, self.shop.plain.objects(type_)))

    def has_folder(self, path: str) -> bool:
        return bool(self.shop.contents.under(path))

    def unit(
        self,
        applier: Applier,
        recipes: Sequence[Recipe],
        *,
        namespace: str | None = None,
        folders: Sequence[str] = (),
        sources: Sequence[str] = (),
        cluster: str | None = None,
    ) -> Unit:
        """`cluster` is for an owner that deploys to another cluster than its own."""
        owner = self.owner
        around = owner.environment | environment_of(owner.source.path) | {*filter(None, [cluster])}
        name = f"{owner.label} ({', '.join(sorted(around))})" if around else owner.label
        environment = around.union(*(environment_of(f"{it}/") for it in folders))
        target = Target(name, applier, namespace or "", environment, is_declared=True)
        return Unit(target, tuple(recipes), owner.source.path, tuple(sources), owner, self.parent)


def repository_path(text: str | None) -> str:
    return normpath((text or "").lstrip("/"))
