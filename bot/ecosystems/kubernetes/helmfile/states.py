"""Reads a helmfile for one environment: its parts, its bases, and the values that they see."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bot.ecosystems.kubernetes.helm.values import merged
from bot.ecosystems.kubernetes.helmfile.templates import Templates, context_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.origins import shown_address
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.files.paths import folder_of, join
from bot.languages.yaml.documents import load_documents
from bot.model import code
from bot.model.text import TextFile
from bot.model.values import as_list, dig, mapping

DEFAULT = "default"

_MAX_FILES = 100
_PART = re.compile(r"(?m)^---[ \t]*\n")
_UNQUOTED_ACTION = re.compile(r"(?m)(^[ \t-]*|:[ \t]+)\{\{")
_EARLY = re.compile(r"(?m)^(?:environments|bases):.*\n(?:(?:[ \t#-].*)?\n)*")


@dataclass
class State:
    data: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)
    """All that were read for it."""
    unseen: list[str] = field(default_factory=list)
    """The files with more of its values, which are encrypted or elsewhere."""


class StateReader:
    def __init__(
        self, workspace: KubernetesWorkspace, templates: Templates, environment: str
    ) -> None:
        self._contents, self._templates = workspace.contents, templates
        self._environment, self._count = environment, 0
        self.state = State()

    def read(self, path: str, overrides: dict[str, Any]) -> State:
        """`overrides` come from the helmfile that lists this one. Raises NotRendered."""
        self._overrides = self.state.values = overrides
        self._layer(path, folder_of(path))
        return self.state

    def values_in(self, entries: Any, folder: str, is_optional: bool = False) -> dict[str, Any]:
        """Of a list of maps and files."""
        layers = []
        for entry in as_list(entries):
            if not isinstance(entry, str):
                layers.append(mapping(entry))
            elif "://" in entry or "${" in entry or entry.endswith(".hcl"):
                self.state.unseen.append(shown_address(entry))
            elif self._contents.has(path := join(folder, entry)) or not is_optional:
                text = self._text(path)
                if path.endswith(".gotmpl"):
                    text = self._filled(
                        text, path, folder_of(path), merged([self.state.values, *layers])
                    )
                layers.append(parsed(text, path))
        return merged(layers)

    def _layer(self, path: str, folder: str) -> None:
        self._count += 1
        if self._count > _MAX_FILES:
            raise NotRendered(f"its bases are past the limit of {_MAX_FILES} files")
        text = self._text(path)
        # Before release 1, every helmfile was a template.
        is_template = path.endswith(".gotmpl") or _UNQUOTED_ACTION.search(text)
        for part in _PART.split(text):
            if is_template and "{{" in part:
                # A part may use the values of the environments that it declares itself.
                with suppress(NotRendered):
                    early = "".join(_EARLY.findall(f"{part}\n"))
                    self._take(
                        parsed(self._filled(early, path, folder, self.state.values), path), folder
                    )
                part = self._filled(part, path, folder, self.state.values)
            self._take(parsed(part, path), folder)

    def _take(self, part: dict[str, Any], folder: str) -> None:
        state = self.state
        for base in as_list(part.get("bases")):
            self._layer(join(folder, str(base)), folder)
        state.data = merged([state.data, part])
        own = mapping(dig(part, ["environments", self._environment]))
        is_optional = own.get("missingFileHandler", "Error") != "Error"
        defaults = self.values_in(part.get("values"), folder)
        state.values = merged([defaults, state.values])
        values = self.values_in(own.get("values"), folder, is_optional)
        state.values = merged([state.values, values, self._overrides])
        secrets = [join(folder, str(name)) for name in as_list(own.get("secrets"))]
        state.files.update(secrets)
        state.unseen += map(code, secrets)

    def _filled(self, text: str, path: str, folder: str, values: Any) -> str:
        return self._templates.evaluate(
            path, folder, [(text, context_of(self._environment, values))]
        )[0]

    def _text(self, path: str) -> str:
        self.state.files.add(path)
        if not (file := self._contents.text(path)):
            is_gone = not (re.search(r"[*:$]", path) or self._contents.has(path))
            raise NotRendered(
                f"{code(path.partition('?')[0].rpartition('@')[2])} is missing", is_verdict=is_gone
            )
        return re.sub(r"\r\n?", "\n", file.text)


def lock_file_of(helmfile: str) -> str:
    return f"{helmfile.removesuffix('.gotmpl').rpartition('.')[0]}.lock"


def parsed(text: str, path: str) -> dict[str, Any]:
    try:
        return merged(mapping(document.data) for document in load_documents(TextFile(path, text)))
    except Unreadable as error:
        reason, is_sure = f"{code(path)} does not give YAML: {error.reason}", error.refused
        raise NotRendered(reason, is_verdict=is_sure and "${" not in text, path=path) from None
