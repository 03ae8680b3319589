"""Where a version is set at release, people upgrade from the last tag and not from base."""

from tests.support.samples import DEPLOYMENT

PATH = "chart/templates/api.yaml"
RELEASED = {
    "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 0.0.0\n",
    "chart/values.yaml": "",
    "chart/templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
    PATH: DEPLOYMENT,
}
RELABELLED = {PATH: DEPLOYMENT.replace("web", "edge")}


def reviewed(change, released, merged, head):
    pull = change(released, head, history=[merged])
    pull.repo.git("tag", "v1.4.0", f"{pull.base}^")
    return pull.review()


def test_the_release_needs_the_bump_of_all_that_is_merged(change):
    head = {
        "chart/templates/settings.yaml": RELEASED["chart/templates/settings.yaml"]
        + "data: {a: b}\n"
    }
    report = reviewed(change, RELEASED, RELABELLED, head)

    assert report.findings == ()
    assert any("as `2.0.0`" in step.text and "since `v1.4.0`" in step.text for step in report.steps)


def test_what_was_never_released_may_change(change):
    released = {path: text for path, text in RELEASED.items() if path != PATH}
    (finding,) = reviewed(change, released, {PATH: DEPLOYMENT}, RELABELLED).findings
    assert (finding.rule, finding.severity) == ("immutable-field", "warning")


def test_what_comes_back_must_suit_the_release(change):
    (finding,) = reviewed(change, RELEASED, {PATH: None}, RELABELLED).findings
    assert (finding.rule, finding.severity) == ("immutable-field", "error")
    assert "from `v1.4.0`" in finding.message
