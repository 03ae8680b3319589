"""What a render cannot do. Every file and server that it is aimed at is the test's own."""

import json
import shutil
from pathlib import Path

import pytest

from bot.tools import launcher, programs, sandbox
from bot.tools.options import RenderOptions
from tests.support.charts import NO_BUMPS, chart
from tests.support.git import Link
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SECRET, SECRET_VALUE

CHART = chart() | NO_BUMPS
confined = pytest.mark.skipif(not launcher.can_confine(), reason="this kernel has no Landlock")


def build(resource, **options):
    """Runs kustomize on a kustomization that nothing has vetted."""
    files = {"kustomization.yaml": json.dumps({"resources": [resource]}).encode()}
    arguments = ["build", "--load-restrictor=LoadRestrictionsNone"]
    return sandbox.run(programs.find("kustomize"), arguments, files, RenderOptions(**options))


@confined
def test_the_tool_cannot_read_outside_its_folder(tmp_path, monkeypatch):
    (outside := tmp_path / "outside.yaml").write_text(CONFIG_MAP)
    answer = build(str(outside))
    assert (answer.succeeded, "permission denied" in answer.text) == (False, True)

    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    assert "owner: shop" in build(str(outside)).text


@confined
def test_the_tool_cannot_open_a_connection(charts, monkeypatch):
    charts.files["/notes.yaml"] = CONFIG_MAP.encode()
    assert not build(f"{charts.url}/notes.yaml").succeeded
    assert charts.requests == []

    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    assert "owner: shop" in build(f"{charts.url}/notes.yaml").text


def test_the_tool_sees_no_environment(monkeypatch):
    monkeypatch.setenv("OPERATORS_TOKEN", SECRET_VALUE)
    answer = sandbox.run(Path(shutil.which("env")).resolve(), [], {}, RenderOptions())
    assert [it.partition("=")[0] for it in answer.text.split()] == [
        "GOMAXPROCS",
        "GOGC",
        "GOMEMLIMIT",
    ]


@pytest.mark.parametrize("sort", ["absolute", "relative", "link", "remote"])
def test_a_review_takes_nothing_from_outside_the_repository(report, charts, tmp_path, sort):
    (tmp_path / "outside.yaml").write_text(DEPLOYMENT)
    names = {
        "absolute": tmp_path / "outside.yaml",
        "relative": "../../outside.yaml",
        "link": "link.yaml",
        "remote": f"{charts.url}/api.yaml",
    }
    result = report(
        {},
        {
            "app/kustomization.yaml": f"resources: ['{names[sort]}']\n",
            "app/link.yaml": Link(str(tmp_path / "outside.yaml")),
        },
    )
    assert (result.conclusion, charts.requests) == ("neutral", [])
    assert "app" in [it.path for it in result.unchecked]


@pytest.mark.parametrize(
    ("action", "options", "reason"),
    [
        (
            "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
            {"timeout_s": 3},
            "longer than the limit of 3 s",
        ),
        (
            '{{ $_ := repeat 900000000 "xx" }}',
            {"memory_mb": 400},
            "more memory than the limit of 400 MB",
        ),
    ],
    ids=["time", "memory"],
)
def test_a_render_past_a_limit_is_unchecked_and_stops_no_other(change, action, options, reason):
    base = CHART | {"plain/api.yaml": DEPLOYMENT}
    head = {
        "chart/templates/slow.yaml": action,
        "plain/api.yaml": DEPLOYMENT.replace("web", "edge"),
    }
    result = change(base, head).review(**options)

    assert [it.path for it in result.findings] == ["plain/api.yaml"]
    assert [(it.path, reason in it.reason) for it in result.unchecked] == [("chart", True)]


def test_without_landlock_a_render_needs_consent(change, monkeypatch):
    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    pull = change(CHART, edited(CHART, "tier: web", "tier: edge"))

    (entry,) = pull.review(may_run_unconfined=False).unchecked
    assert "WEDGEWATCH_ALLOW_UNCONFINED_RENDERS" in entry.reason
    assert pull.review(may_run_unconfined=True).conclusion == "failure"


def test_without_the_tool_the_report_names_the_command_and_reads_the_raw_files(report, monkeypatch):
    monkeypatch.setattr(programs, "find", lambda _: None)
    base = {"app/kustomization.yaml": "resources: [api.yaml]\n", "app/api.yaml": DEPLOYMENT}
    result = report(base, edited(base, "web", "edge"))

    assert "`wedgewatch tools install`" in result.unchecked[0].reason
    assert [it.rule for it in result.findings] == ["immutable-field"]


@pytest.mark.parametrize(
    "head",
    [
        {
            "chart/values.yaml": f"password: {SECRET_VALUE}\n",
            "chart/templates/guard.yaml": "{{ fail .Values.password }}",
        },
        {"app/kustomization.yaml": "resources: [db.yaml, db.yaml]\n"},
        {
            "app/kustomization.yaml": "resources: [db.yaml]\npatches: [{path: patch.yaml}]\n",
            "app/patch.yaml": SECRET.replace("name: db", "names: db"),
        },
    ],
    ids=["helm", "duplicate", "patch"],
)
def test_a_tools_message_holds_no_secret(report, head):
    result = report(
        CHART | {"app/kustomization.yaml": "resources: [db.yaml]\n", "app/db.yaml": SECRET}, head
    )

    assert [it.rule for it in result.findings] == ["render-failed"]
    assert SECRET_VALUE not in repr(result)


def test_a_full_disk_leaves_the_target_unchecked(report, monkeypatch):
    monkeypatch.setattr(sandbox, "_LEAST_FREE_BYTES", 2**80)
    (unchecked,) = report(CHART, {"chart/values.yaml": "tier: edge\n"}).unchecked
    assert "is full" in unchecked.reason
