"""One side's files, and all that reads or renders them."""

from dataclasses import dataclass
from functools import cached_property

from bot.ecosystems.kubernetes.sources.index import Index
from bot.ecosystems.kubernetes.sources.kustomizations import Kustomizations
from bot.ecosystems.kubernetes.sources.local_charts import LocalCharts
from bot.ecosystems.kubernetes.sources.plain_files import PlainFiles
from bot.files.workspace import Workspace


@dataclass(frozen=True, eq=False)
class KubernetesWorkspace(Workspace):
    index: Index

    @cached_property
    def kustomizations(self) -> Kustomizations:
        return Kustomizations(self.contents, self.index)

    @cached_property
    def local_charts(self) -> LocalCharts:
        return LocalCharts(self.contents)

    @cached_property
    def plain(self) -> PlainFiles:
        return PlainFiles(self.contents, self.scope, self.index, self.kustomizations)
