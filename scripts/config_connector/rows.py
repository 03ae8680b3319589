"""One kind's row of the table, from its CRD and its Terraform mapping."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

# The only direct kinds that the webhook checks, by the lists in immutable_fields_validator.go.
_CHECKED_BY_NAME = {
    "GKEHubFeatureMembership": (
        "featureRef",
        "location",
        "projectRef",
        "membershipLocation",
        "membershipRef",
    ),
    "LoggingLogMetric": (
        "resourceID",
        "metricDescriptor.metricKind",
        "metricDescriptor.valueType",
        "projectRef",
    ),
}


class Property(NamedTuple):
    path: str
    schema: Json

    @property
    def item(self) -> Json:
        item: Json = self.schema.get("items", self.schema)
        return item

    @property
    def is_reference(self) -> bool:
        inner = self.item.get("properties", {})
        return "external" in inner and inner.keys() <= {
            "external",
            "name",
            "namespace",
            "kind",
            "apiVersion",
        }

    @property
    def is_opaque(self) -> bool:
        inner = self.item.get("properties", {})
        return (
            self.is_reference
            or "valueFrom" in inner
            or (self.item.get("type") == "object" and not inner)
        )

    @property
    def mode(self) -> str:
        """How the webhook compares it."""
        if self.is_opaque or "properties" not in self.item:
            return "value"
        return "list" if "items" in self.schema else "block"


def properties(schema: Json, above: str = "") -> Iterator[Property]:
    for name, child in schema.get("properties", {}).items():
        yield (found := Property(above + name, child))
        if not found.is_opaque:
            yield from properties(found.item, f"{found.path}{'[]' * ('items' in child)}.")


def row(crd: Json, controller: str, forced: Collection[str] | None, kinds: Collection[str]) -> Json:
    """`forced` holds the folded paths that Terraform cannot update."""
    served = {it["name"]: it for it in crd["versions"] if it["served"]}
    version = "v1beta1" if "v1beta1" in served else min(served)
    stored = next(it for it in crd["versions"] if it["storage"])
    spec = stored["schema"]["openAPIV3Schema"]["properties"].get("spec", {})
    fields, kind = list(properties(spec)), crd["names"]["kind"]
    identifier = spec.get("properties", {}).get("resourceID")
    is_generated = re.search(
        "(service|server)-generated", (identifier or {}).get("description", "")
    )
    is_managed = controller in ("terraform", "dcl")
    facts = {
        "apiVersion": f"{crd['group']}/{version}",
        "controller": controller,
        "id": identifier and ("generated" if is_generated else "name"),
        "immutable": {
            it.path: mode for it in fields if (mode := _immutability(it, kind, controller, forced))
        },
        "references": {
            it.path: to for it in fields if it.is_reference and (to := _target(it, kinds))
        },
        "defaults": {it.path: it.schema["default"] for it in fields if "default" in it.schema},
        "required": spec.get("required"),
        "opaque": is_managed and [it.path for it in fields if it.is_opaque and "[" not in it.path],
    }
    return {key: value for key, value in facts.items() if value}


def forced_paths(mapping: Json, force_new: Collection[tuple[str, ...]]) -> set[str]:
    renamed = {
        it["tfField"]: [own["key"] for own in it.get("types", [])]
        if "key" not in it and "types" in it
        else [it.get("key")]
        for it in mapping.get("resourceReferences", [])
    }
    dropped = [*mapping.get("ignoredFields", []), *mapping.get("metadataMapping", {}).values()]
    paths = {"location"} if mapping.get("locationality") else set()
    for path in (it for it in force_new if ".".join(it) not in dropped):
        keys = [it for it in renamed.get(".".join(path), []) if it]
        paths.update(folded(".".join((*path[:-1], it))) for it in (*keys, path[-1]))
    return paths


def folded(path: str) -> str:
    return re.sub(r"_|\[\]", "", path).lower()


def _immutability(
    field: Property, kind: str, controller: str, forced: Collection[str] | None
) -> str | None:
    is_described = "Immutable." in field.schema.get("description", "")
    is_held = any(
        it["rule"] == "self == oldSelf" for it in field.schema.get("x-kubernetes-validations", [])
    )
    if controller in ("terraform", "dcl"):
        is_fixed = is_described if forced is None else folded(field.path) in forced
        if is_fixed or field.path == "resourceID":
            return field.mode
    # The webhook guards the IAM kinds too, and unlike CEL it sees a field that is added or removed.
    if field.path in _CHECKED_BY_NAME.get(kind, ()) or (is_held and controller == "iam"):
        return "value"
    return "cel" if is_held else "late" if is_described and controller == "direct" else None


def _target(reference: Property, kinds: Collection[str]) -> str | None:
    inner = reference.item["properties"]
    text = " ".join(inner.get(it, {}).get("description", "") for it in ("name", "external"))
    named = re.findall(r"\b(?:an?|the|managed) `?(\w+)`? resource", text)
    return next((it for it in named if it in kinds), None)
