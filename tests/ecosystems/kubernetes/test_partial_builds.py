"""A kustomization that is built without a part is unchecked once, and never an error."""

import pytest

from bot.ecosystems.kubernetes.kustomize import overlays
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP

INFLATED = {
    "app/kustomization.yaml": "generators: [chart.yaml]\n",
    "app/chart.yaml": (
        "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: shop}\n"
        "name: shop\nvaluesFile: sizes.yaml\n"
    ),
    "app/sizes.yaml": "size: small\n",
}
REMOTE = "resources: ['https://git.test/shop//base']\n"


def test_a_chart_generator_is_left_out(report):
    added = report({"README.md": ""}, INFLATED)
    for result in (added, report(INFLATED, edited(INFLATED, "small", "large"))):
        assert result.findings == ()
        assert [entry.reason for entry in result.unchecked] == [
            "it is built without the plug-in `HelmChartInflationGenerator`"
        ]


def test_overlays_that_fail_for_want_of_one_base_are_one_entry(report):
    merging = REMOTE + "configMapGenerator: [{name: notes, behavior: merge, literals: [a=old]}]\n"
    files = {f"overlays/{name}/kustomization.yaml": merging for name in ("east", "west")}
    (entry,) = report(files, edited(files, "old", "new")).unchecked

    assert (entry.path, len(entry.targets)) == ("overlays", 2)
    assert entry.reason.startswith("it is built without `https://git.test/shop//base`")
    assert "and kustomize fails with" in entry.reason


@pytest.mark.parametrize("failing", ["shop", "store"], ids=["base", "head"])
def test_a_probe_that_fails_is_one_entry_and_no_finding(report, monkeypatch, failing):
    probe = overlays._probe
    monkeypatch.setattr(
        overlays,
        "_probe",
        lambda *given: None if given[-1][0].at("data.owner").text == failing else probe(*given),
    )
    images = "images: [{name: gone, newTag: v1}]\n"
    files = {
        "base/notes.yaml": CONFIG_MAP,
        "base/kustomization.yaml": "resources: [notes.yaml]\n" + images,
        "app/kustomization.yaml": "resources: [../base]\n" + images,
    }
    result = report(files, edited(files, "shop", "store"))
    assert (result.findings, len(result.unchecked)) == ((), 1)
