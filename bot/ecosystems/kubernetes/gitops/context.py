"""Where an Argo CD or Flux object stands: what deploys it, and what it can refer to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import normpath
from typing import Any

from bot.ecosystems.kubernetes.gitops.fields import unmodelled
from bot.ecosystems.kubernetes.rendering.units import Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join
from bot.model import FLUX_KUSTOMIZATION, Applier, Field, KubernetesObject, Target, code
from bot.model.target import environment_of
from bot.model.values import dig


@dataclass(frozen=True)
class Context:
    workspace: KubernetesWorkspace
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
        return self.owner.neighbours_among(filter(fits, self.workspace.plain.objects(type_)))

    def has_folder(self, path: str) -> bool:
        return bool(self.workspace.contents.under(path))

    @property
    def is_below_flux(self) -> bool:
        owners = (unit.owner for unit in (self.parent.lineage if self.parent else ()))
        return any(owner and owner.type == FLUX_KUSTOMIZATION for owner in owners)

    @property
    def remote_cluster(self) -> str | None:
        """What names the cluster of a Flux object that deploys to another than its own."""
        access = self.owner.at("spec.kubeConfig")
        return access.at("secretRef.name").text or access.at("configMapRef.name").text

    def components(self, options: Field, folder: str) -> list[str]:
        """Argo CD and Flux spell these options alike."""
        is_lenient = options["ignoreMissingComponents"].value is True
        names = options["components"].texts
        return [name for name in names if not is_lenient or self.has_folder(join(folder, name))]

    def image_entry(self, folder: str, name: str | None) -> dict[str, Any]:
        """What a folder's kustomization says of an image."""
        entries = self.workspace.kustomizations.data(folder).get("images")
        listed = entries if name and isinstance(entries, list) else []
        return next((entry for entry in listed if dig(entry, ["name"]) == name), {})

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
        environment = around.union(*(environment_of(f"{folder}/") for folder in folders))
        target = Target(name, applier, namespace or "", environment, is_declared=True)
        whole = [*recipes, unmodelled(owner.kind, owner.at("spec").raw)]
        telling = tuple(recipe for recipe in whole if recipe != Remarks())
        return Unit(target, telling, owner.source.path, tuple(sources), owner, self.parent)


def revision_phrase(url: str | None, revision: str) -> str:
    # A login or a query may hold a token.
    address = re.sub(r"^.*@|^\w+://", "", (url or "").partition("?")[0])
    return f"{code(revision)} of {code(address.rstrip('/').removesuffix('.git'))}"


def repository_path(text: str | None) -> str:
    return normpath((text or "").lstrip("/"))
