"""The kustomizations of one side, and the files and folders that each refers to."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.sources.index import Index
from bot.files.contents import Contents
from bot.files.failures import Unreadable
from bot.files.paths import folder_of, join
from bot.languages.yaml.documents import Document, load_documents, mapping_at
from bot.model.paths import Address
from bot.model.text import TextFile
from bot.model.values import dig

KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
CHART_LISTS = ("helmCharts", "helmChartInflationGenerator")
CHART_GENERATOR = "HelmChartInflationGenerator"

_REMOTE = re.compile(r"://|^git(@|::)|^(github|gitlab|bitbucket)\.(com|org)[/:]|\.git(/|\?|$)")
_READ_ONE_BY_ONE = 8
"""A review that needs more of them than this reads them all, in one request."""
_GENERATOR_FILES = ("files.*", "envs.*", "env")


class Use(Enum):
    OBJECTS = auto()
    PLUGIN = auto()
    DATA = auto()


_PATHS = {
    **dict.fromkeys(("resources.*", "bases.*", "components.*"), Use.OBJECTS),
    **dict.fromkeys(("generators.*", "transformers.*", "validators.*"), Use.PLUGIN),
    **dict.fromkeys(
        (
            *("patches.*", "patches.*.path", "patchesJson6902.*.path", "patchesStrategicMerge.*"),
            *("replacements.*.path", "configurations.*", "crds.*", "openapi.path"),
            *("helmCharts.*.valuesFile", "helmCharts.*.additionalValuesFiles.*"),
            "helmChartInflationGenerator.*.values",
            *(
                f"{sort}Generator.*.{key}"
                for sort in ("configMap", "secret")
                for key in _GENERATOR_FILES
            ),
        ),
        Use.DATA,
    ),
}
_PLUGIN_PATHS = (
    "path",
    "paths.*",
    "targetFilePath",
    "replacements.*.path",
    *_GENERATOR_FILES,
    "valuesFile",
    "additionalValuesFiles.*",
)


class Reference(NamedTuple):
    address: Address
    text: str
    path: str
    use: Use

    @property
    def is_remote(self) -> bool:
        return bool(_REMOTE.search(self.text))

    @property
    def is_outside(self) -> bool:
        return self.is_remote or self.text[:1] == "/" or self.path[:3] in ("..", "../")


def chart_folders(kustomization: Any, chart: Any) -> list[str]:
    """Where kustomize looks for a chart before it pulls one. Releases before 5.3 use the last."""
    home = dig(chart, ["chartHome"]) or dig(kustomization, ["helmGlobals", "chartHome"]) or "charts"
    name, version = dig(chart, ["name"]) or dig(chart, ["chartName"]), dig(chart, ["version"])
    is_pulled = version and dig(chart, ["repo"])
    return [*([f"{home}/{name}-{version}/{name}"] if is_pulled else []), f"{home}/{name}"]


class Kustomizations:
    def __init__(self, contents: Contents, index: Index) -> None:
        self._contents, self._index = contents, index
        self._documents: dict[str, Document | None] = {}
        self._references: dict[str, list[Reference]] = {}
        self.files = {
            folder_of(path): path for path in sorted(contents.named(*KUSTOMIZATION_FILES))
        }
        """By folder."""

    @cached_property
    def _links(self) -> dict[str, tuple[list[str], list[str]]]:
        """The paths that each one lists as objects, and those that it reads otherwise."""
        ids, stored = self._contents.blob_ids, self._index.known.links
        keys = {folder: ids[path] + path for folder, path in self.files.items()}
        links = {folder: stored[key] for folder, key in keys.items() if key in stored}
        unseen = self.files.keys() - links
        self._contents.texts(self.files[folder] for folder in unseen)
        for folder in sorted(unseen):
            references = self.references(folder)
            listed = [reference.path for reference in references if reference.use is Use.OBJECTS]
            links[folder] = (
                listed,
                [reference.path for reference in references if reference.use is not Use.OBJECTS],
            )
            # What a plug-in reads depends on other files too.
            if not any(reference.use is Use.PLUGIN for reference in references):
                stored[keys[folder]] = links[folder]
        return links

    @cached_property
    def users(self) -> dict[str, list[str]]:
        """The folders of the kustomizations that name each file or folder."""
        users: dict[str, list[str]] = {}
        for folder, (listed, others) in self._links.items():
            for path in listed + others:
                users.setdefault(path, []).append(folder)
        return users

    def above(self, paths: Iterable[str]) -> set[str]:
        """The folders of those that read one of the paths, or that build on one that does."""
        queue = [
            folder_of(path) if self.files.get(folder_of(path)) == path else path for path in paths
        ]
        found = {path for path in queue if path in self.files}
        for path in queue:
            users = [user for user in self.users.get(path, ()) if user not in found]
            found.update(users)
            queue += users
        return found

    def document(self, folder: str) -> Document | None:
        if folder not in self._documents:
            if len(self._documents) == _READ_ONE_BY_ONE:
                self._contents.texts(self.files.values())
            self._documents[folder] = mapping_at(self._contents, self.files.get(folder, ""))
        return self._documents[folder]

    def data(self, folder: str) -> dict[str, Any]:
        document = self.document(folder)
        return document.data if document else {}

    def references(self, folder: str) -> list[Reference]:
        if folder not in self._references:
            self._references[folder] = self.references_in(self.data(folder), folder)
        return self._references[folder]

    def references_in(self, data: dict[str, Any], folder: str) -> list[Reference]:
        present = (entry for entry in _PATHS.items() if entry[0].partition(".")[0] in data)
        found = [
            reference for pattern, use in present for reference in _find(data, pattern, folder, use)
        ]
        plugins = [body for own in self.plugin_settings(data, folder).values() for body in own]
        charts = [
            *(
                entry
                for key in CHART_LISTS
                if isinstance(data.get(key), list)
                for entry in data[key]
            ),
            *(body for body in plugins if body.get("kind") == CHART_GENERATOR),
        ]
        # A plug-in's settings name files too, from the folder of the kustomization that runs it.
        names = [
            *(
                one.text
                for body in plugins
                for at in _PLUGIN_PATHS
                for one in _find(body, at, folder, Use.DATA)
            ),
            *(f"{place}/Chart.yaml" for chart in charts for place in chart_folders(data, chart)),
        ]
        return found + [Reference((), name, join(folder, name), Use.DATA) for name in names]

    def file_of(self, folder: str) -> str:
        """The one that it has, or would have."""
        return self.files.get(folder) or join(folder, KUSTOMIZATION_FILES[0])

    def plugin_settings(self, data: dict[str, Any], folder: str) -> dict[Address, list[Any]]:
        """The documents behind each entry of `generators`, `transformers` and `validators`."""
        settings: dict[Address, list[Any]] = {}
        for pattern in (
            pattern for pattern, use in _PATHS.items() if use is Use.PLUGIN and pattern[:-2] in data
        ):
            for address, text in _strings(data, pattern.split(".")):
                path = join(folder, text)
                paths = self._contents.under(path) if path in self.files else [path]
                files = self._contents.texts(paths).values()
                settings[address] = _bodies(
                    [text] if "\n" in text else [file.text for file in files]
                )
        return settings

    def reached_from(self, references: Iterable[Reference]) -> tuple[list[str], set[str]]:
        """The folders of the kustomizations, outermost first, and every file that they read."""
        folders: dict[str, None] = {}
        files: set[str] = set()
        queue = list(references)
        for reference in queue:
            if reference.path not in self.files:
                files.add(reference.path)
            elif reference.path not in folders:
                folders[reference.path] = None
                files.add(self.files[reference.path])
                queue += self.references(reference.path)
        return list(folders), files

    def is_input(self, path: str) -> bool:
        """Whether it is a patch or the like, which may look like an object and is none."""
        users = self.users.get(path, ())
        is_listed = any(path in self._links[user][0] for user in users)
        return self.files.get(folder_of(path)) == path or (bool(users) and not is_listed)


def _find(data: Any, pattern: str, folder: str, use: Use) -> Iterator[Reference]:
    for address, text in _strings(data, pattern.split(".")):
        # A generator's file may be given as `key=path`. Text of several lines is inline.
        name = text.partition("=")[2] or text if "files" in address else text
        if name and "\n" not in name and not name.startswith("{"):
            yield Reference(address, name, join(folder, name), use)


def _strings(data: Any, steps: list[str], above: Address = ()) -> Iterator[tuple[Address, str]]:
    if not steps:
        if isinstance(data, str):
            yield above, data
    elif steps[0] != "*":
        yield from _strings(dig(data, steps[:1]), steps[1:], (*above, steps[0]))
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from _strings(item, steps[1:], (*above, index))


def _bodies(texts: list[str]) -> list[Any]:
    bodies = []
    for text in texts:
        try:
            bodies += [document.data for document in load_documents(TextFile("", text))]
        except Unreadable:
            continue
    return [body for body in bodies if dig(body, ["metadata"])]
