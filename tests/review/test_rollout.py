"""The rollout note."""

import pytest

from bot.git.repository import Repository
from bot.output.markdown import render_markdown
from bot.review.pipeline import Commits, review
from bot.tools.options import RenderOptions
from tests.support.charts import TEMPLATE, chart
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT

CHART = chart(version="1.4.2")
REPAIR = edited(CHART, "main:1", "main:2")
OPERATOR = CHART | {
    "Dockerfile": "FROM scratch\n",
    "go.mod": "module example.com/shop\n",
    "main.go": "package main\n",
    "chart/values.yaml": "tier: web\nimage: {repository: example.com/shop}\n",
    "chart/templates/api.yaml": TEMPLATE.replace(
        '[{name: main, image: "shop/main:1"}]',
        "\n        - name: main\n"
        '          image: "{{ .Values.image.repository }}:{{ .Chart.Version }}"',
    ),
}
NEW_CODE = {"main.go": "package main\n\nfunc main() {}\n"}


def bumps(report):
    return [(it.chart, it.to_version, it.done) for it in report.charts]


@pytest.mark.parametrize(("version", "needed"), [("1.4.2", "2.0.0"), ("0.4.2", "0.5.0")])
def test_an_upgrade_that_fails_needs_a_major_bump(report, version, needed):
    base = chart(version=version)
    (advice,) = report(base, edited(base, "tier: web", "tier: edge")).charts
    assert (advice.to_version, advice.reasons) == (
        needed,
        ("the upgrade of its Deployment is refused",),
    )


def test_one_installs_own_values_force_no_bump(report):
    base = CHART | {"chart/values-prod.yaml": "tier: old\n"}
    result = report(base, edited(base, "tier: old", "tier: new"))
    assert ([it.rule for it in result.findings], result.charts) == (["immutable-field"], ())


def test_the_second_of_two_equal_bumps_is_told_to_take_the_next(change):
    bump = edited(CHART, "1.4.2", "1.4.3")
    pull = change(CHART, REPAIR | bump)
    assert pull.review().conclusion == "success"

    tip = pull.repo.commit("main", bump | edited(CHART, "west", "east"))
    result = review(
        Repository(pull.repo.folder), Commits(pull.base, pull.head, tip, tip), RenderOptions()
    )
    assert (result.conclusion, bumps(result)) == ("failure", [("chart", "1.4.4", False)])
    assert "the base branch has since reached `1.4.3`" in result.findings[0].message


def test_parents_and_their_locks_follow(report):
    def parent(name, child, child_name):
        uses = f"dependencies: [{{name: {child_name}, version: '*', repository: 'file://../{child}'}}]\n"
        return {f"{name}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 3.0.0\n{uses}"}

    lock = {"all/Chart.lock": "dependencies: [{name: middle, version: 3.0.0}]\n"}
    base = CHART | parent("middle", "chart", "shop") | parent("all", "middle", "middle") | lock
    result = report(base, REPAIR | edited(CHART, "1.4.2", "1.4.3"))

    assert bumps(result) == [
        ("chart", "1.4.3", True),
        ("middle", "3.0.1", False),
        ("all", "3.0.1", False),
    ]
    assert "Chart.lock must follow" in result.charts[2].reasons[0]
    assert result.findings == ()


def test_a_chart_with_little_history_is_released_as_the_others_are(report):
    history = [{"other/templates/NOTES.txt": str(it)} for it in range(4)]
    result = report(CHART | chart("other", "other"), REPAIR, history=history)
    assert (result.findings, result.charts[0].policy) == ((), "at-release")


def test_code_in_the_charts_image_is_advice_and_no_comment(report):
    result = report(OPERATOR, NEW_CODE)
    assert (bumps(result), result.needs_attention) == ([("chart", "1.4.3", False)], False)


def test_that_advice_is_a_comment_where_the_change_clears_a_finding(report):
    faulty = {
        "config/api.yaml": DEPLOYMENT.replace(
            "name: main,", "name: main, env: [{name: A, value: 1}],"
        )
    }
    result = report(OPERATOR | faulty, NEW_CODE | edited(faulty, "value: 1", "value: '1'"))
    assert (result.findings, result.needs_attention) == ((), True)


@pytest.mark.parametrize(
    ("more", "head"),
    [
        ({"release-please-config.json": "{}"}, NEW_CODE),
        ({"chart/templates/api.yaml": TEMPLATE}, NEW_CODE),
        ({}, {"main_test.go": "package main\n"}),
    ],
    ids=["release-please", "pinned image", "tests"],
)
def test_other_code_changes_get_no_advice(report, more, head):
    assert report(OPERATOR | more, head).charts == ()


def test_it_names_what_restarts_and_the_targets_without_a_comment(report):
    result = report(CHART | {"chart/ci/a.yaml": ""}, REPAIR | edited(CHART, "1.4.2", "1.4.3"))
    text = render_markdown(result)

    assert "The pods of `Deployment api` will restart." in text
    assert "Reviewed `chart` and `chart with ci/a.yaml`." in text
    assert not result.needs_attention
