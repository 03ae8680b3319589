"""Pulumi programs in YAML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot.model import FieldEdit, PulumiResource, Target, Unknown
from bot.model.paths import Address
from bot.model.pulumi import OPTIONS
from bot.model.text import Span, Splice, TextFile
from bot.model.values import OpenMap
from bot.readers.yaml.documents import load_mapping
from bot.readers.yaml.scalars import as_yaml_1_2
from bot.readers.yaml.source import YamlSource

_INTERPOLATION = re.compile(r"(?<!\$)\$\{([^}]*)\}")
_MAX_SUBSTITUTIONS = 1000


def read_yaml_program(file: TextFile, target: Target) -> list[PulumiResource]:
    document = load_mapping(file, as_yaml_1_2)
    resources = []
    for key, declared in _map(document.data.get("resources")).items():
        if not isinstance(_map(declared).get("type"), str) or "get" in declared:
            continue
        variables = _Variables(_map(document.data.get("variables")))
        inputs = variables.resolve(declared.get("properties") or {})
        body = dict(inputs) if isinstance(inputs, dict) else OpenMap()
        body[OPTIONS] = variables.resolve(declared.get("options"))
        name = str(declared.get("name") or key)
        source = _ResourceSource(YamlSource(document, ("resources", key)))
        token = short_token(declared["type"])
        resources.append(PulumiResource(token, name, body, source, target, name))
    return resources


def short_token(token: str) -> str:
    """`aws:eks/addon:Addon` as `aws:eks:Addon`, and `random:RandomId` with its `index`."""
    provider, _, rest = token.partition(":")
    module, _, name = rest.rpartition(":")
    head, _, last = module.rpartition("/")
    if head and last.lower() == name.lower():
        module = head
    return f"{provider}:{module or 'index'}:{name}"


def _map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class _Variables:
    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables
        self._budget = _MAX_SUBSTITUTIONS

    def resolve(self, value: Any, through: tuple[str, ...] = ()) -> Any:
        if isinstance(value, list):
            return [self.resolve(item, through) for item in value]
        if isinstance(value, dict):
            if any(key.lower().startswith("fn::") for key in value):
                return Unknown()
            return {key: self.resolve(item, through) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        if whole := _INTERPOLATION.fullmatch(value):
            return self._variable(whole[1], through)
        pieces = _INTERPOLATION.split(value)
        parts = [self._variable(it, through) if i % 2 else it for i, it in enumerate(pieces)]
        text = "".join(part if isinstance(part, str) else "{}" for part in parts)
        return text if all(isinstance(part, str) for part in parts) else Unknown(text)

    def _variable(self, name: str, through: tuple[str, ...]) -> Any:
        self._budget -= 1
        if name not in self._variables or len(through) > 3 or self._budget < 0:
            return Unknown()
        return self.resolve(self._variables[name], (*through, name))


@dataclass(frozen=True)
class _ResourceSource:
    """Finds the body's inputs under `properties`, and its options under `options`."""

    declaration: YamlSource

    @property
    def path(self) -> str:
        return self.declaration.path

    def extent(self) -> Span:
        return self.declaration.extent()

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self.declaration.locate(_as_written(address))

    def literal(self, address: Address) -> str | None:
        return self.declaration.literal(_as_written(address))

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        moved = [
            replace(edit, field=replace(edit.field, address=_as_written(edit.field.address)))
            for edit in edits
        ]
        # By convention the options come last.
        return self.declaration.spell(moved, dict.fromkeys(("type", "properties", "options")))


def _as_written(address: Address) -> Address:
    if address[:1] == (OPTIONS,):
        return ("options", *address[1:])
    return ("properties", *address) if address else ()
