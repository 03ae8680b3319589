from click.testing import CliRunner

from scripts.plan_against_helm import Expected, disagreements, main
from tests.support.charts import chart
from tests.support.git import GitRepo
from tests.support.samples import CONFIG_MAP

RANDOM = CONFIG_MAP.replace("notes", "dice") + "  roll: {{ randAlpha 9 }}\n"


def test_it_compares_the_commits_that_helm_can_render(tmp_path):
    repo = GitRepo(tmp_path / "charts")
    repo.commit("main", chart() | {"chart/templates/dice.yaml": RANDOM})
    repo.commit("main", chart(tier="edge") | {"chart/templates/notes.yaml": CONFIG_MAP})
    repo.commit("main", {"chart/templates/api.yaml": "{{ end }}"})
    repo.commit("main", {"README.md": "Hello\n"})
    result = CliRunner().invoke(main, [str(repo.folder), "--commits=1"])

    assert "1 of 1 commits agree. Objects that differ: 2. Left out as random: 1." in result.output
    assert result.exit_code == 0


def test_a_missing_an_extra_and_a_wrong_entry_all_count():
    expected = Expected("chart", {"Job a": "create", "Job b": "update", "Job c": "update"}, set())
    actions = {"Job b": "delete", "Job c": "replace", "Job d": "update"}
    plan = [
        {"resource": label, "action": action, "targets": ["chart"]}
        for label, action in actions.items()
    ]

    assert [line[:5] for line in disagreements(expected, plan)] == ["Job a", "Job b", "Job d"]
