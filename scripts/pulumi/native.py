"""The rows of the providers that talk to their API themselves."""

import re
from collections.abc import Mapping

from scripts.pulumi.resources import Package, SourceError
from scripts.pulumi.rows import Row
from scripts.terraform.evaluator import GoSourceEvaluator
from scripts.terraform.packages import Packages

KUBERNETES_TABLE = re.compile(r"provider/pkg/provider/diff\.go")

# The words of `TrackedResource` in Azure's common types, where the location is create-only.
_TRACKED_LOCATION = "The geo-location where the resource lives"
_FIXED = re.compile(
    r"(?i)can only be (used|specified|set) (at|when|during) [\w ]{0,30}creat"
    r"|once created,? (it )?can ?not be changed|can ?not be changed after [\w ]{0,30}creat"
)


def aws_native_rows(package: Package) -> dict[str, Row]:
    return {resource.token: Row(certain=set(resource.replacing)) for resource in package.resources}


def azure_native_rows(package: Package) -> dict[str, Row]:
    """Every part of a resource's URL replaces it, and its `get` function requires just those."""
    rows = {}
    for resource in package.resources:
        module, _, kind = resource.token.rpartition(":")
        arguments = package.lookups.get(f"{module}:get{kind}", ())
        in_url = [given for given in resource.inputs.values() if given.name in arguments]
        auto_named = [part.name for part in in_url if not part.is_required]
        location = resource.inputs.get("location")
        is_tracked = location and location.description.startswith(_TRACKED_LOCATION)
        fixed = {name for name, one in resource.inputs.items() if _FIXED.search(one.description)}
        rows[resource.token] = Row(
            certain={*resource.replacing, *(part.name for part in in_url)},
            likely=set() if package.has_flags else fixed | ({"location"} if is_tracked else set()),
            # Left out, they are the resource group's location and the name that is in the state.
            computed={"location", *auto_named},
            name=auto_named[0] if len(auto_named) == 1 else None,
        )
    return rows


def kubernetes_rows(package: Package, texts: Mapping[str, str]) -> dict[str, Row]:
    table = GoSourceEvaluator(Packages(texts)).lookup("provider/pkg/provider", "forceNew")
    if not table:
        raise SourceError("the clone has no forceNew table in provider/pkg/provider/diff.go")
    rows = {}
    for resource in package.resources:
        _, api_version, kind = resource.token.split(":")
        metadata = resource.inputs.get("metadata")
        # A patch owns fields and not the object, so replacing one deletes nothing.
        if metadata and "name" in metadata.fields and not kind.endswith("Patch"):
            group, _, version = api_version.partition("/")
            listed = table.get(group, {}).get(version, {}).get(kind, ())
            paths = {path.removeprefix(".").replace("[*]", "") for path in listed}
            rows[resource.token] = Row(
                certain={"metadata.name", "metadata.namespace", *paths},
                # Left out, it is the provider's or the kubeconfig's.
                computed={"metadata.namespace"},
                name="metadata.name",
            )
    return rows
