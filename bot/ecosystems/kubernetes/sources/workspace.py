"""One side's files, and all that reads or renders them."""

from dataclasses import dataclass, replace
from functools import cached_property

from bot.ecosystems.kubernetes.sources.index import Index
from bot.ecosystems.kubernetes.sources.kustomizations import Kustomizations
from bot.ecosystems.kubernetes.sources.local_charts import LocalCharts
from bot.ecosystems.kubernetes.sources.plain_files import PlainFiles
from bot.ecosystems.kubernetes.sources.repositories import Repositories
from bot.files.contents import Contents
from bot.files.scope import Scope
from bot.files.workspace import Workspace
from bot.model import Settings


@dataclass(frozen=True, eq=False)
class KubernetesWorkspace(Workspace):
    index: Index
    repositories: Repositories

    def away(self, contents: Contents) -> "KubernetesWorkspace":
        """For another repository, of whose paths the settings say nothing."""
        return replace(self, contents=contents, scope=Scope(Settings(), head=contents.blob_ids))

    @cached_property
    def kustomizations(self) -> Kustomizations:
        return Kustomizations(self.contents, self.index)

    @cached_property
    def local_charts(self) -> LocalCharts:
        return LocalCharts(self.contents)

    @cached_property
    def plain(self) -> PlainFiles:
        return PlainFiles(self.contents, self.scope, self.index, self.kustomizations)
