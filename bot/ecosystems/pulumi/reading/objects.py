"""The Kubernetes objects among a stack's resources, as the Kubernetes rules see them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot.cluster.schemas.structures import built_in_structure
from bot.ecosystems.pulumi.evaluation.tokens import CUSTOM_RESOURCE
from bot.ecosystems.pulumi.reading.source import ProgramSource
from bot.model import (
    Built,
    FieldEdit,
    Gap,
    KubernetesObject,
    Maybe,
    OpenMap,
    PulumiResource,
    Unknown,
    walk,
)
from bot.model.kubernetes.objects import object_type
from bot.model.kubernetes.provenance import Provenance
from bot.model.paths import Address
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.resource import Traced
from bot.model.text import Span, Splice
from bot.model.wording import camel_case

_TOKEN = re.compile(
    r"kubernetes:(?!helm\.sh|yaml|kustomize)([\w.-]+)/(v\w+):(\w+)(?<!Patch)(?<!List)"
)
_FREE_MAPS = frozenset(
    {"annotations", "binaryData", "capacity", "data", "hard", "labels", "limits", "matchLabels"}
    | {"nodeSelector", "parameters", "properties", "requests", "stringData", "volumeAttributes"}
)
_ABBREVIATION = re.compile(r"(?<=[a-z])(Ip|Cidr|Pid|Ipc|Fqdn|Uri|Tls|Api(?=[A-Z]))(?=s?$|[A-Z])")
_IN_DOUBT = "It is declared in a program, which may do more than can be read."


def object_of(resource: PulumiResource) -> KubernetesObject | None:
    source = resource.source
    assert isinstance(source, ProgramSource)
    token = _TOKEN.fullmatch(resource.type)
    is_custom = CUSTOM_RESOURCE.fullmatch(source.made.parts.token)
    if not (token or is_custom) or resource.is_lookup:
        return None
    is_snake = source.run.front.translates_keys and not is_custom
    body = _plain(resource.body, is_snake)
    for key in (NAME, OPTIONS):
        body.pop(key, None)
    if is_custom and isinstance(rest := body.pop("otherFields", None), dict):
        body |= rest
    if token and not is_custom:
        body["apiVersion"], body["kind"] = f"{token[1]}/{token[2]}".removeprefix("core/"), token[3]
    if not all(isinstance(body.get(key), str) for key in ("apiVersion", "kind")):
        return None
    if source.run.front.takes_one_for_a_list:
        body = _as_sent(body, built_in_structure(body["apiVersion"], body["kind"]) or {})
    metadata = body["metadata"] = body.get("metadata") or {}
    if not isinstance(metadata, dict):
        metadata = body["metadata"] = OpenMap(name=Unknown())
    if metadata.get("name") is None:
        metadata["name"] = _auto_name(resource)
    name, namespace = (_pattern(metadata.get(key) or "") for key in ("name", "namespace"))
    is_whole = not any(isinstance(value, Unknown | Maybe | OpenMap) for _, value in walk(body))
    made = Provenance(
        doubt="" if resource.is_certain and is_whole else _IN_DOUBT, declared_by=resource
    )
    type_ = object_type(body["apiVersion"], body["kind"])
    return KubernetesObject(
        type_, name, body, _ObjectSource(source, resource), resource.target, namespace, made
    )


def _auto_name(resource: PulumiResource) -> str:
    """Stands for the name that Pulumi gives, both in the object and in what refers to it."""
    return f"{resource.name}-*"


def _pattern(value: Any) -> str:
    return (
        value
        if isinstance(value, str)
        else value.shape.replace("{}", "*")
        if isinstance(value, Unknown)
        else "*"
    )


def _plain(data: Any, is_snake: bool) -> Any:
    if isinstance(data, Maybe):
        return Maybe(_plain(data.value, is_snake))
    if isinstance(data, list):
        return [_plain(item, is_snake) for item in data]
    if isinstance(data, Built):
        text = replace(data, parts=tuple(map(_with_auto_name, data.parts))).resolved
        return text if isinstance(text, str) else Unknown(text.shape)
    if not isinstance(data, dict):
        return data
    entries = type(data)()
    for key, value in data.items():
        name = _field_name(key) if is_snake else key
        is_free = name in _FREE_MAPS or (
            name == "selector"
            and isinstance(value, dict)
            and not any(key.startswith("match") for key in value)
        )
        if value is not None:
            entries[name] = _plain(value, is_snake and not is_free)
    return entries


def _as_sent(data: Any, schema: Any) -> Any:
    """One item may stand for a list. C# adds `Value` to a field that is named like its class."""
    if "items" in schema and not isinstance(data, Unknown | Maybe):
        return [
            _as_sent(item, schema["items"]) for item in (data if isinstance(data, list) else [data])
        ]
    if not (isinstance(data, dict) and (known := schema.get("properties"))):
        return data
    names = {key: key if key in known else key.removesuffix("Value") for key in data}
    return type(data)(
        {name: _as_sent(data[key], known.get(name, {})) for key, name in names.items()}
    )


def _with_auto_name(part: str | Gap) -> str | Gap:
    if (
        isinstance(part, Gap)
        and part.term == "metadata.name"
        and part.resources[0].at(part.term).is_absent
    ):
        return _auto_name(part.resources[0])
    return part


def _field_name(key: str) -> str:
    if not key.isidentifier():
        return key
    return _ABBREVIATION.sub(lambda letters: letters[0].upper(), camel_case(key))


@dataclass(frozen=True, eq=False)
class _ObjectSource(Traced):
    """Finds a field under the keys that the program gives it."""

    program: ProgramSource
    resource: PulumiResource

    @property
    def path(self) -> str:
        return self.program.path

    def extent(self) -> Span:
        return self.program.extent()

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self.program.locate(self.resource.at(address).address)

    def origins(self, address: Address) -> list[Span]:
        return self.program.origins(self.resource.at(address).address)

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        return self.program.spell(
            [replace(edit, field=self.resource.at(edit.field.address)) for edit in edits]
        )
