"""One side's files, and all that reads or renders them."""

from dataclasses import dataclass, replace
from functools import cached_property

from bot.model import Settings
from bot.readers.contents import Contents
from bot.readers.helm.shelf import Shelf
from bot.readers.index import Index
from bot.readers.kustomize.kustomizations import Kustomizations
from bot.readers.plain_files import PlainFiles
from bot.readers.scope import Scope
from bot.tools.toolbox import Toolbox


@dataclass(frozen=True, eq=False)
class Workshop:
    contents: Contents
    settings: Settings
    scope: Scope
    index: Index
    tools: Toolbox

    @cached_property
    def kustomizations(self) -> Kustomizations:
        return Kustomizations(self.contents, self.index)

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf(self.contents)

    @cached_property
    def plain(self) -> PlainFiles:
        return PlainFiles(self.contents, self.scope, self.index, self.kustomizations)

    def on(self, contents: Contents) -> "Workshop":
        return replace(self, contents=contents)
