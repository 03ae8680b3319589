"""What the Plan says of a change."""

from bot.output.as_json import report_data
from tests.support.charts import NO_BUMPS, chart, flux_kustomization
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SECRET, SECRET_VALUE

OVERLAYS = {
    "base/kustomization.yaml": "resources: [api.yaml]\n",
    "base/api.yaml": DEPLOYMENT,
    "overlays/prod/kustomization.yaml": "resources: [../../base]\n",
    "overlays/staging/kustomization.yaml": "resources: [../../base]\n",
}


def actions(report):
    return [(entry.action, entry.resource) for entry in report.plan]


def test_the_json_has_each_resource_that_differs_with_the_gravest_first(report):
    base = {"app/api.yaml": DEPLOYMENT, "app/notes.yaml": CONFIG_MAP}
    head = edited(base, "main:1", "main:2") | {"app/notes.yaml": None, "app/db.yaml": SECRET}
    data = report_data(report(base, head))

    keys = "resource", "action", "targets", "fields", "paths"
    image = "spec.template.spec.containers[main].image"
    assert [tuple(entry[key] for key in keys) for entry in data["plan"]] == [
        ("ConfigMap notes", "delete", ("app",), (), ("app/notes.yaml",)),
        ("Deployment api", "update", ("app",), (image,), ("app/api.yaml",)),
        ("Secret db", "create", ("app",), (), ("app/db.yaml",)),
    ]
    assert data["rollout"]["restarts"] == ("Deployment api",)


def test_one_edit_in_several_environments_is_one_entry(report):
    result = report(OVERLAYS, edited(OVERLAYS, "main:1", "main:2"))

    (entry,) = result.plan
    assert entry.targets == result.targets == ("overlays/prod", "overlays/staging")
    assert entry.environments == ("prod", "staging")


def test_an_edit_that_every_overlay_overrides_is_shown_to_change_nothing(report):
    pinned = "base]\nimages: [{name: shop/main, newTag: '7'}]"
    files = OVERLAYS | edited(OVERLAYS, "base]", pinned)
    result = report(files, edited(files, "main:1", "main:2"))

    assert (result.plan, result.unchanged, result.restarts) == ((), ("base/api.yaml",), ())


def test_a_value_that_nothing_renders_changes_nothing_and_a_chart_is_no_entry(report):
    files = chart() | NO_BUMPS
    result = report(files, edited(files, "region: west", "region: east"))

    assert (result.plan, result.unchanged) == ((), ("chart/values.yaml",))


def test_what_could_not_be_rendered_is_never_said_to_change_nothing(report):
    files = OVERLAYS | edited(OVERLAYS, "[api.yaml]", "[api.yaml, 'https://127.0.0.1/more.yaml']")
    result = report(files, edited(files, "more.yaml", "other.yaml"))

    assert result.unchecked
    assert (result.plan, result.unchanged) == ((), ())


def test_an_object_that_may_live_on_unread_has_an_unknown_fate(report):
    result = report(
        {"app/api.yaml": DEPLOYMENT}, {"app/api.yaml": None, "app/api.yaml.j2": DEPLOYMENT}
    )

    assert actions(result) == [("unknown", "Deployment api")]
    assert [gap.path for gap in result.unchecked] == ["app/api.yaml.j2"]


def test_an_object_that_is_not_pruned_is_not_said_to_be_deleted(report):
    files = {
        "flux.yaml": flux_kustomization("app", "./app", prune=False),
        "app/api.yaml": DEPLOYMENT,
        "app/notes.yaml": CONFIG_MAP,
    }
    (entry,) = report(files, {"app/notes.yaml": None}).plan

    assert entry.action == "unknown"
    assert "not pruned" in entry.reason


def test_a_secret_shows_only_which_key_changes(report):
    data = report_data(report({"db.yaml": SECRET}, {"db.yaml": SECRET.replace("do-not", "never")}))

    assert data["plan"][0]["fields"] == ("stringData.key",)
    assert SECRET_VALUE[:7] not in str(data)
