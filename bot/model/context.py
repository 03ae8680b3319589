"""What a rule may ask about the rest of the repository."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, cast

from bot.model.change import Change
from bot.model.field import Field
from bot.model.kubernetes.chart import Chart
from bot.model.kubernetes.objects import KubernetesObject
from bot.model.resource import R, Resource
from bot.model.settings import Settings
from bot.model.target import Target


class Side(Protocol):
    """The whole repository, in base or in head."""

    @property
    def settings(self) -> Settings: ...

    @property
    def paths(self) -> Collection[str]: ...

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """The text of those files that exist and can be read."""

    def objects(self, *types: str) -> list[KubernetesObject]:
        """Every deployed object of the types, such as `Deployment.apps`, changed or not."""

    def beside(self, obj: KubernetesObject, *types: str) -> list[KubernetesObject]:
        """The objects of the types, or of any, that are deployed with one from either side.

        Those are the ones of its Target, or for a loose file, of its folder.
        """

    def deployed_by(self, deployer: KubernetesObject) -> list[KubernetesObject] | None:
        """What an Argo CD or Flux object deploys. None where that cannot be rendered."""

    def has_target(self, target: Target) -> bool: ...

    def files_of(self, target: Target) -> Collection[str]:
        """Those that it is rendered from."""

    def is_deployed(self, chart: str) -> bool:
        """Whether an Argo CD or Flux object installs the chart in a folder."""

    def chart(self, folder: str) -> Chart | None: ...

    def charts_using(self, folder: str) -> list[Chart]:
        """Those that name a chart as a `file://` dependency."""

    def kustomization_above(self, path: str) -> Resource | None:
        """The nearest one to a file that no Target reads. Its `name` is its folder."""

    def marker_of(self, webhook: Field) -> Resource | None:
        """The kubebuilder marker from which an entry of `webhooks` is generated."""

    def definition_of(self, custom: KubernetesObject) -> "Definition | None":
        """The nearest CRD for a custom resource. One that is deployed comes before any other."""


class Definition(NamedTuple):
    crd: KubernetesObject
    is_deployed: bool
    """False for a copy among tests, examples or docs, which may be out of date."""


@dataclass(frozen=True)
class Review:
    base: Side
    head: Side
    changes: Sequence[Change[Resource]]
    history: Callable[[], Sequence[Mapping[str, tuple[str | None, str | None]]]]
    """Each recent commit of the base branch, newest first: its paths' old and new blob ids."""
    base_tip: Callable[[], Side]
    """The base branch as it is now, which may have moved on since `base`."""
    upgrade_failures: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Why a plain upgrade fails, by a chart's folder. Only the checks of charts get them."""

    def change_of(self, resource: R) -> Change[R]:
        """For a Resource of either side. An untouched one is its own before and after."""
        return cast(Change[R], self._changes.get(resource) or Change(resource, resource))

    def added(self, *types: str) -> list[KubernetesObject]:
        """The objects of the types, or of any, that only head has."""
        return [it for it in self._added if not types or it.type in types]

    @cached_property
    def _added(self) -> list[KubernetesObject]:
        return [
            it.after
            for it in self.changes
            if isinstance(it.after, KubernetesObject) and not it.before
        ]

    @cached_property
    def _changes(self) -> dict[Resource | None, Change[Resource]]:
        return {side: it for it in self.changes for side in (it.before, it.after)}
