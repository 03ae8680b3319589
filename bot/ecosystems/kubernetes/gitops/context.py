"""Where an Argo CD or Flux object stands: what deploys it, and what it can refer to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from posixpath import normpath
from typing import Any

from bot.ecosystems.kubernetes.gitops.fields import unmodelled
from bot.ecosystems.kubernetes.rendering.elsewhere import Elsewhere, InSubmodule
from bot.ecosystems.kubernetes.rendering.rehoming import Rehomed
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Remarks, Unit
from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join
from bot.model import FLUX_KUSTOMIZATION, Applier, Field, KubernetesObject, Target, code
from bot.model.target import environment_of
from bot.model.values import dig

Make = Callable[["Context"], Sequence[Recipe]]


@dataclass(frozen=True)
class Context:
    workspace: KubernetesWorkspace
    owner: KubernetesObject
    parent: Unit | None = None
    rendered: Sequence[KubernetesObject] = ()
    """What the parent renders, and then what its own parents do."""
    taken: Sequence[Origin] = ()
    """The revisions of this repository that are read in place of the commit."""
    home: KubernetesWorkspace | None = None
    """This repository's, while `workspace` is another's."""

    def find(
        self, type_: str, name: str | None, namespace: str | None = None
    ) -> list[KubernetesObject]:
        """One object, or where only files that are not rendered declare it, each of those."""
        namespace = namespace or self.owner.namespace

        def fits(obj: KubernetesObject) -> bool:
            return obj.type == type_ and obj.name == name and obj.may_be_in(namespace)

        if found := next(filter(fits, self.rendered), None):
            return [found]
        written = list(filter(fits, (self.home or self.workspace).plain.objects(type_)))
        source = self.owner.source
        if not written and isinstance(source, Rehomed):
            written = source.written_beside(type_, fits)
        return self.owner.neighbours_among(written)

    def origin(self, url: str | None, revision: str | None, paths: Iterable[str] = ()) -> Origin:
        """For a git repository, from which the owner takes `paths`. It fetches nothing."""
        return self.located(Origin.of_git(url or "", revision or "HEAD"), paths)

    def located(self, origin: Origin, paths: Iterable[str], is_bootstrap: bool = False) -> Origin:
        """With whether it is this repository."""
        origin = replace(origin, paths=tuple(map(repository_path, paths)))
        source = self.owner.source
        is_written_here = not (isinstance(source, Rehomed) and source.is_from_afar)
        standing = self.workspace.repositories.own.standing(origin, is_written_here, is_bootstrap)
        return replace(origin, standing=standing)

    def is_at_hand(self, origin: Origin) -> bool:
        """Whether the commit under review stands for it."""
        return origin.is_here and origin not in self.taken

    def recipes_from(
        self, origin: Origin, make: Make, options: object, files: Iterable[str] = ()
    ) -> list[Recipe]:
        """What `make` gives for the origin's first path, in whichever repository that lies.

        `options` and this repository's `files` are all else that its recipes follow from.
        """
        folder, own = origin.paths[0], tuple(files)

        def in_folder(context: Context) -> list[Recipe]:
            contents = context.workspace.contents
            if contents.is_submodule(contents.closed_above(folder)):
                later = InSubmodule(
                    folder,
                    options,
                    lambda opened: in_folder(replace(context, workspace=opened)),
                    own,
                )
                return [later]
            if context.has_folder(folder):
                return list(make(context))
            if contents.label:
                return [
                    OutOfReach(f"{origin.phrase} has no folder {code(folder)}", is_verdict=True)
                ]
            return [OutOfReach.folder(folder, is_verdict=not origin.is_pinned)]

        if self.is_at_hand(origin):
            return in_folder(self)
        return [
            Elsewhere(
                OutOfReach.folder(folder).reason,
                is_verdict=True,
                origin=origin,
                options=options,
                files=own,
                make=lambda there: in_folder(replace(self, workspace=there, home=self.workspace)),
            )
        ]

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
        recipes: Sequence[Recipe] | Make,
        *,
        namespace: str | None = None,
        folders: Sequence[str] = (),
        sources: Sequence[str] = (),
        origins: Sequence[Origin] = (),
        cluster: str | None = None,
    ) -> Unit:
        """`cluster` is for an owner that deploys to another cluster than its own."""
        owner = self.owner
        around = owner.environment | environment_of(owner.source.path) | {*filter(None, [cluster])}
        name = f"{owner.label} ({', '.join(sorted(around))})" if around else owner.label
        environment = around.union(*(environment_of(f"{folder}/") for folder in folders))
        target = Target(name, applier, namespace or "", environment, is_declared=True)

        def at_revisions(taken: Sequence[Origin]) -> tuple[Recipe, ...]:
            made = recipes(replace(self, taken=taken)) if callable(recipes) else recipes
            whole = [*made, unmodelled(owner.kind, owner.at("spec").raw)]
            return tuple(recipe for recipe in whole if recipe != Remarks())

        phrases = dict.fromkeys([*sources, *(origin.phrase for origin in origins)])
        return Unit(
            target,
            at_revisions(()),
            owner.source.path,
            tuple(phrases),
            owner,
            self.parent,
            origins=tuple(origins),
            at_revisions=at_revisions,
        )


def repository_path(text: str | None) -> str:
    return normpath((text or "").lstrip("/"))
