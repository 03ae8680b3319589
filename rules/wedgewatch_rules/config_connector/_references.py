"""The objects that a Config Connector object names."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.cluster.config_connector.kinds import kind_facts
from bot.model import Field, KubernetesObject, walk


class Reference(NamedTuple):
    field: Field
    kind: str
    namespace: str
    name: str


def references_in(obj: KubernetesObject) -> Iterator[Reference]:
    """Those by name. The IAM kinds, and a few others, say themselves which kind they mean."""
    for address, value in walk(obj.at("spec").raw):
        if (
            isinstance(value, dict)
            and isinstance(value.get("name"), str)
            and "external" not in value
        ):
            field = obj.at(("spec", *address))
            path = "".join("[]" if isinstance(step, int) else f".{step}" for step in address)[
                1:
            ].removesuffix("[]")
            stated = field["kind"].text if path.endswith(("Ref", "Refs")) else None
            if kind := stated or kind_facts(obj.kind).get("references", {}).get(path):
                yield Reference(
                    field, kind, field["namespace"].text or obj.namespace, value["name"]
                )
