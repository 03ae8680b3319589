"""Which ecosystems a change concerns. It is told from data, so that no other one is imported."""

import re
import tomllib
from collections.abc import Collection, Iterator
from importlib.util import find_spec
from pathlib import Path
from posixpath import basename

import msgspec

from bot.files.contents import Contents
from bot.files.paths import folders_above, join, within
from bot.files.sorts import is_code, is_documentation, is_prose

_PACKAGE = "bot.ecosystems"


class Claims(msgspec.Struct, frozen=True, eq=False, forbid_unknown_fields=True, rename="kebab"):
    """An ecosystem's `claims.toml`."""

    name: str
    paths: str = "(?!)"
    """A pattern for the paths that it always looks at."""
    any_data_file: bool = False
    """It looks at every file that is neither prose nor a program's code."""
    markers: tuple[str, ...] = ()
    """The names of the files that mark its projects, which may take any file as an input."""
    signs: tuple[str, ...] = ()
    """The names of other files which show that it may deploy something, so that it is asked."""
    packages: dict[str, str] = {}
    """Folders that collect its packages, each with the file that marks one. A package there is
    deployed even if it is called `test` or `docs`."""

    @property
    def module(self) -> str:
        return f"{_PACKAGE}.{self.name}.ecosystem"

    def concerns(self, changed: Collection[str], *sides: Contents) -> bool:
        others = [path for path in changed if not is_prose(path)]
        if any(map(self._takes, others)):
            return True
        if others and any(side.named(*self.markers) for side in sides):
            return True
        return any(self._may_ship(path, side) for path in changed for side in sides)

    def may_deploy(self, *sides: Contents) -> bool:
        """Whether the repository may hold something of its own that the change leaves alone."""
        return self.any_data_file or any(side.named(*self.markers, *self.signs) for side in sides)

    def _takes(self, path: str) -> bool:
        return (self.any_data_file and not is_code(path)) or bool(re.search(self.paths, path))

    def _may_ship(self, prose: str, side: Contents) -> bool:
        """A project may serve a page or a picture. It ships its own manual only by naming it."""
        for folder in folders_above(prose):
            for marker in side.texts(join(folder, name) for name in self.markers).values():
                if not is_documentation(within(prose, folder)) or basename(prose) in marker.text:
                    return True
        return False


def all_claims() -> Iterator[Claims]:
    spec = find_spec(_PACKAGE)
    for root in (spec and spec.submodule_search_locations) or ():
        for file in sorted(Path(root).glob("*/claims.toml")):
            stated = tomllib.loads(file.read_text(encoding="utf-8"))
            yield msgspec.convert({"name": file.parent.name, **stated}, Claims)
