"""What a rule may ask of a repository's charts, overlays and GitOps objects."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from bot.model.environment import Deployments
from bot.model.kubernetes.chart import Chart, LastRelease
from bot.model.kubernetes.objects import KubernetesObject
from bot.model.resource import Field, Resource
from bot.model.target import Target


class Kubernetes(Deployments, ABC):
    """A rule gets it from `side.part(Kubernetes)`."""

    @abstractmethod
    def deployed_by(self, deployer: KubernetesObject) -> list[KubernetesObject] | None:
        """What an Argo CD or Flux object deploys. None where that was not rendered."""

    @abstractmethod
    def owner_of(self, target: Target) -> KubernetesObject | None:
        """The Argo CD or Flux object that deploys it."""

    @abstractmethod
    def files_of(self, target: Target) -> Collection[str]:
        """Those that it is rendered from."""

    @abstractmethod
    def is_deployed(self, chart: str) -> bool:
        """Whether an Argo CD or Flux object installs the chart in a folder."""

    @abstractmethod
    def chart(self, folder: str) -> Chart | None: ...

    @abstractmethod
    def last_release(self, folder: str) -> LastRelease | None: ...

    @abstractmethod
    def charts_using(self, folder: str) -> list[Chart]:
        """Those that name a chart as a `file://` dependency."""

    @abstractmethod
    def kustomization_above(self, path: str) -> Resource | None:
        """The nearest one above another, or above a file that no Target reads.

        Its `name` is its folder.
        """

    @abstractmethod
    def marker_of(self, webhook: Field) -> Resource | None:
        """The kubebuilder marker from which an entry of `webhooks` is generated."""
