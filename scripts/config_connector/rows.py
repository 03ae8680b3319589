"""One kind's row of the table, from its CRD and its Terraform mapping."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Json = dict[str, Any]

_LABELS = {"tf2crd": "terraform", "dcl2crd": "dcl"}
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


@dataclass
class TerraformFacts:
    """By folded path."""

    forced: set[str] = field(default_factory=set)
    """What Terraform cannot update. Empty where its schema is not found."""
    references: dict[str, str] = field(default_factory=dict)

    def add(self, mapping: Json, force_new: Collection[tuple[str, ...]]) -> None:
        renamed: dict[str, list[str]] = {}
        for reference in mapping.get("resourceReferences", []):
            above = reference["tfField"].split(".")[:-1]
            keyed = [reference] if "key" in reference else reference.get("types", [])
            paths = {folded(".".join([*above, it["key"]])): it.get("gvk") for it in keyed}
            renamed[reference["tfField"]] = list(paths)
            self.references |= {path: gvk["kind"] for path, gvk in paths.items() if gvk}
        dropped = [*mapping.get("ignoredFields", []), *mapping.get("metadataMapping", {}).values()]
        for path in (it for it in map(".".join, force_new) if it not in dropped):
            self.forced.update([folded(path), *renamed.get(path, ())])
        if force_new and mapping.get("locationality"):
            self.forced.add("location")


def properties(schema: Json, above: str = "") -> Iterator[Property]:
    for name, child in schema.get("properties", {}).items():
        yield (found := Property(above + name, child))
        if not found.is_opaque:
            yield from properties(found.item, f"{found.path}{'[]' * ('items' in child)}.")


def row(
    definition: Json, controller: str, terraform: TerraformFacts, kinds: Collection[str]
) -> Json:
    crd, labels = definition["spec"], definition["metadata"]["labels"]
    # The webhook goes by these labels, also for a kind whose default controller is now direct.
    labelled = (it for key, it in _LABELS.items() if f"cnrm.cloud.google.com/{key}" in labels)
    checked_as = next(labelled, "iam" if controller == "iam" else "direct")
    forced = (terraform.forced or None) if checked_as == "terraform" else None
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
            it.path: mode for it in fields if (mode := _immutability(it, kind, checked_as, forced))
        },
        "references": {
            it.path: to
            for it in fields
            if it.is_reference
            and (to := terraform.references.get(folded(it.path)) or _target(it, kind, kinds))
        },
        "defaults": {it.path: it.schema["default"] for it in fields if "default" in it.schema},
        "required": spec.get("required"),
        "opaque": is_managed and [it.path for it in fields if it.is_opaque and "[" not in it.path],
    }
    return {key: value for key, value in facts.items() if value}


def folded(path: str) -> str:
    return re.sub(r"_|\[\]", "", path).lower()


def _immutability(
    found: Property, kind: str, controller: str, forced: Collection[str] | None
) -> str | None:
    is_described = "Immutable." in found.schema.get("description", "")
    is_held = any(
        it["rule"] == "self == oldSelf" for it in found.schema.get("x-kubernetes-validations", [])
    )
    if controller in ("terraform", "dcl"):
        is_fixed = is_described if forced is None else folded(found.path) in forced
        if is_fixed or found.path == "resourceID":
            return found.mode
    # The webhook guards the IAM kinds too, and unlike CEL it sees a field that is added or removed.
    if found.path in _CHECKED_BY_NAME.get(kind, ()) or (is_held and controller == "iam"):
        return "value"
    return "cel" if is_held else "late" if is_described and controller == "direct" else None


def _target(reference: Property, kind: str, kinds: Collection[str]) -> str | None:
    inner = reference.item["properties"]
    text = " ".join(it.get("description", "") for it in (*inner.values(), reference.item))
    named = re.findall(r"\b(?:an?|the|managed) `?(\w+)`? resource", text)
    return next((it for it in named if it in kinds), None) or _named_by(reference, kind, kinds)


def _named_by(reference: Property, referrer: str, kinds: Collection[str]) -> str | None:
    """Without a description, a ContainerNodePool's `clusterRef` is to a ContainerCluster."""
    if "kind" in reference.item["properties"]:
        return None
    noun = re.sub(r"Refs?$", "", reference.path.rpartition(".")[2]).lower()
    prefixes = (referrer[:cut].lower() for cut in range(len(referrer), -1, -1))
    by_lower = {it.lower(): it for it in kinds}
    return next((by_lower[it + noun] for it in prefixes if it + noun in by_lower), None)
