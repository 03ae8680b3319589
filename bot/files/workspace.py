"""One side's files, and what it takes to read them."""

from dataclasses import dataclass, replace
from typing import Self

from bot.files.contents import Contents
from bot.files.scope import Scope
from bot.model import Settings
from bot.tools.toolbox import Toolbox


@dataclass(frozen=True, eq=False)
class Workspace:
    contents: Contents
    settings: Settings
    scope: Scope
    tools: Toolbox

    def on(self, contents: Contents) -> Self:
        return replace(self, contents=contents)
