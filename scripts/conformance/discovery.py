"""The kinds that the server can update, with their schemas, as the server itself lists them."""

from dataclasses import dataclass
from typing import Any

from scripts.conformance.cluster import Cluster

Json = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    api_version: str
    name: str
    plural: str
    is_namespaced: bool

    @property
    def type(self) -> str:
        return f"{self.name}.{self.api_version.rpartition('/')[0]}".rstrip(".")

    def collection(self, obj: Json) -> str:
        namespace = obj["metadata"].get("namespace", "default")
        scope = f"/namespaces/{namespace}" if self.is_namespaced else ""
        return f"{_root(self.api_version)}{scope}/{self.plural}"

    def address(self, obj: Json) -> str:
        return f"{self.collection(obj)}/{obj['metadata']['name']}"


def _root(api_version: str) -> str:
    return f"/{'apis' if '/' in api_version else 'api'}/{api_version}"


async def served_kinds(cluster: Cluster) -> dict[tuple[str, str], Kind]:
    """By API version and name."""
    groups = (await cluster.call("GET", "/apis"))["groups"]
    kinds = [
        Kind(version, it["kind"], it["name"], it["namespaced"])
        for version in ["v1", *(it["groupVersion"] for group in groups for it in group["versions"])]
        for it in (await cluster.call("GET", _root(version))).get("resources", [])
        if "/" not in it["name"] and {"create", "patch"} <= set(it["verbs"])
    ]
    return {(it.api_version, it.name): it for it in kinds}


async def schema_of(cluster: Cluster, kind: Kind) -> Json:
    """With each reference replaced by its target, whose name is in `title`."""
    document = await cluster.call("GET", f"/openapi/v3{_root(kind.api_version)}")
    schemas: dict[str, Json] = document["components"]["schemas"]
    for name, schema in schemas.items():
        schema["title"] = name.rpartition(".")[2]

    def link(schema: Json) -> Json:
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            target = schemas[reference.rpartition("/")[2]]
            return target | {"enum": schema["enum"]} if "enum" in schema else target
        for key, child in schema.get("properties", {}).items():
            schema["properties"][key] = link(child)
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                schema[keyword] = link(schema[keyword])
        return schema

    linked = list(map(link, schemas.values()))
    return next(it for it in linked if it["title"] == kind.name and "metadata" in it["properties"])
