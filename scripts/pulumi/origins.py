"""Pairs Pulumi's types and inputs with Terraform's, which neither an SDK nor a schema names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from scripts.pulumi.registrations import TerraformResource
from scripts.pulumi.resources import Input, Resource, folded
from scripts.terraform.schema import Attribute

_MIN_SHARED = 0.6
_MIN_LIKENESS = 0.5
# So many equal inputs are proof enough, as between `LoadBalancer` and `aws_lb`.
_CONCLUSIVE_INPUTS = 7
_CONCLUSIVE_SHARED = 0.85
_BRIDGE_ONLY = {"timeouts", "tagsall", "id"}


def origins(
    resources: Sequence[Resource], terraform: Sequence[TerraformResource]
) -> dict[str, TerraformResource]:
    """The best matches choose first. Only a type and its aliases can share an origin."""
    found: dict[str, TerraformResource] = {}
    owners: dict[str, Resource] = {}
    for _, resource, origin in sorted(
        _matches(resources, terraform), key=lambda scored: -scored[0]
    ):
        if resource.token not in found:
            owner = owners.setdefault(origin.name, resource)
            if (
                owner.token in (resource.token, *resource.aliases)
                or resource.token in owner.aliases
            ):
                found[resource.token] = origin
    return found


def paired(inputs: Mapping[str, Input], block: Attribute) -> Iterator[tuple[Input, Attribute]]:
    ours = dict(inputs)
    theirs = {name: attribute for name, attribute in block.fields.items() if attribute.is_input}
    for is_same in (_is_equal, _is_plural, _is_shortened):
        for name in list(ours):
            if len(near := [their_name for their_name in theirs if is_same(name, their_name)]) == 1:
                yield ours.pop(name), theirs.pop(near[0])


def _matches(
    resources: Sequence[Resource], terraform: Sequence[TerraformResource]
) -> Iterator[tuple[float, Resource, TerraformResource]]:
    candidates = [
        (
            origin,
            folded(origin.name.partition("_")[2]),
            _stems(
                [name for name, attribute in origin.schema.fields.items() if attribute.is_input]
            ),
        )
        for origin in terraform
    ]
    for resource in resources:
        provider, module, kind = map(folded, resource.token.split(":"))
        whole = kind.removeprefix(provider) if module == "index" else module + kind
        ours = _stems(list(resource.inputs))
        for origin, name, theirs in candidates:
            shared = len(ours & theirs) / (len(ours | theirs) or 1)
            if name == whole:
                yield 2 * shared + 1, resource, origin
            elif shared >= _MIN_SHARED and _has_required_inputs(resource, origin.schema):
                likeness = max(_likeness(module + kind, name), _likeness(kind, name))
                is_proven = shared >= _CONCLUSIVE_SHARED and len(ours) >= _CONCLUSIVE_INPUTS
                if is_proven or likeness >= _MIN_LIKENESS:
                    yield 2 * shared + likeness, resource, origin


def _has_required_inputs(resource: Resource, schema: Attribute) -> bool:
    matched = sum(attribute.is_required for _, attribute in paired(resource.inputs, schema))
    return matched == sum(attribute.is_required for attribute in schema.fields.values())


def _likeness(ours: str, theirs: str) -> float:
    """Half of it disregards order, since the bridge often swaps words."""
    matcher = SequenceMatcher(None, ours, theirs)
    return (matcher.ratio() + matcher.quick_ratio()) / 2


def _stems(names: Sequence[str]) -> set[str]:
    return {_stem(name) for name in names if folded(name) not in _BRIDGE_ONLY}


def _stem(name: str) -> str:
    return folded(name).replace("indices", "index").rstrip("iesy")


def _is_equal(ours: str, theirs: str) -> bool:
    return folded(ours) == folded(theirs)


def _is_plural(ours: str, theirs: str) -> bool:
    return _stem(ours) == _stem(theirs)


def _is_shortened(ours: str, theirs: str) -> bool:
    """Most renames add or drop a word, as `name` for `function_name`."""
    one, other = (
        set(map(_stem, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", side)))
        for side in (ours, theirs)
    )
    return folded(theirs) not in _BRIDGE_ONLY and (one <= other or other <= one)
