"""Flux Operator's ResourceSets."""

import pytest
import yaml

from tests.support.charts import flux_kustomization, manifest
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT

API = "fluxcd.controlplane.io/v1"
TEMPLATE = DEPLOYMENT.replace("web", '"<< inputs.tier >>"')
NAMED = TEMPLATE.replace("name: api", "name: api-<< inputs.zone | slugify >>")
INPUTS = [{"zone": "East 1", "tier": "old"}, {"zone": "west", "tier": "other"}]


def resource_set(**spec):
    return {"set.yaml": manifest(API, "ResourceSet", "apps", spec)}


@pytest.mark.parametrize(
    "templates",
    [
        {"resources": [yaml.safe_load(NAMED)]},
        {"resourcesTemplate": NAMED},
        {"steps": [{"name": "first", "resourcesTemplate": NAMED}]},
    ],
    ids=lambda templates: next(iter(templates)),
)
def test_each_input_gives_its_objects(report, templates):
    files = resource_set(inputs=INPUTS, **templates)
    (finding,) = report(files, edited(files, "tier: old", "tier: new")).findings
    assert (finding.rule, finding.resource) == ("immutable-field", "Deployment api-east-1")


def test_the_operators_own_annotation_forces(outcome):
    forced = NAMED.replace(
        "spec:", "  annotations: {fluxcd.controlplane.io/force: enabled}\nspec:", 1
    )
    found = outcome(resource_set(inputs=INPUTS, resourcesTemplate=forced), "tier: old", "tier: new")
    assert not any("immutable-field" in line for line in found)


@pytest.mark.parametrize(
    ("sort", "name"), [("Static", "api-north"), ("GitHubBranch", "api-any-zone")]
)
def test_a_provider_gives_inputs_or_stand_ins(report, sort, name):
    values = {"tier": "old"} | ({"zone": "north"} if sort == "Static" else {})
    provider = manifest(
        API, "ResourceSetInputProvider", "zones", {"type": sort, "defaultValues": values}
    )
    files = resource_set(inputsFrom=[{"name": "zones"}], resourcesTemplate=NAMED) | {
        "p.yaml": provider
    }
    result = report(files, edited(files, "tier: old", "tier: new"))
    assert ([one.resource for one in result.findings], result.unchecked) == (
        [f"Deployment {name}"],
        (),
    )


def test_the_kustomizations_that_it_makes_are_targets(report):
    template = flux_kustomization("shop", "./<< inputs.folder >>")
    files = resource_set(inputs=[{"folder": "app"}], resourcesTemplate=template)
    (finding,) = report(
        files | {"app/api.yaml": DEPLOYMENT}, {"app/api.yaml": DEPLOYMENT.replace("web", "edge")}
    ).findings
    assert finding.targets == ("Kustomization shop",)


def test_an_input_that_is_lacking_is_an_error(outcome):
    files = resource_set(inputs=INPUTS, resourcesTemplate=NAMED)
    assert outcome(files, "tier: old", "tear: old") == [
        "error render-failed at set.yaml: tear: old"
    ]
