import os

import pytest

from bot.model.text import Edit
from bot.review.fixing import rounds
from bot.review.fixing.files import CannotFix, edited, read_file, write_files
from tests.support.charts import chart
from tests.support.git import Link
from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER, SECRET, SECRET_VALUE, SETTINGS

EACH = {SETTINGS: "chart-bump: each-pull-request\n"}
NEW_VALUE = {"chart/values.yaml": "region: west\ntier: web\nzone: a\n"}


def files_of(folder):
    return {it: it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def version_of(repo, folder="chart"):
    return (repo.folder / folder / "Chart.yaml").read_text().splitlines()[2]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda it: it.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(lambda it: f"\ufeff{it}".encode("utf-16-le"), id="powershell"),
        pytest.param(lambda it: f"\ufeff{it}".encode("utf-16-be"), id="big-endian"),
        pytest.param(lambda it: it.rstrip().encode(), id="no last line break"),
    ],
)
def test_it_fixes_once_and_keeps_how_the_file_was_saved(invoke, checkout, saved):
    repo = checkout({"iam/a.yaml": saved(MEMBER)}, {"iam/a.yaml": saved(BARE_MEMBER)})
    file = repo.folder / "iam/a.yaml"
    file.chmod(0o750)
    first, second = (invoke("fix", cwd=file.parent) for _ in range(2))

    assert (first.exit_code, "Set `apiVersion`" in first.stdout) == (0, True)
    assert (second.exit_code, "Nothing to fix" in second.stdout) == (0, True)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved(MEMBER), 0o750)


def test_line_ends_that_git_converts_are_kept(invoke, checkout):
    base = {"a.yaml": MEMBER, ".gitattributes": "*.yaml text eol=crlf\n"}
    repo = checkout(base, {"a.yaml": BARE_MEMBER})
    assert invoke("fix", cwd=repo.folder).exit_code == 0
    assert (repo.folder / "a.yaml").read_bytes() == MEMBER.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("path", ["a.yaml", 'odd "name"\t.yaml', "with space é.yaml"])
def test_the_diff_writes_nothing_and_is_the_patch_that_fix_applies(invoke, checkout, path):
    def twice(text):
        return f"{text}---\n{text.replace('ledger', 'other')}".replace("\n", "\r\n").rstrip()

    repo = checkout({path: twice(MEMBER)}, {path: twice(BARE_MEMBER)})
    before = files_of(repo.folder)
    run = invoke("fix", "--diff", cwd=repo.folder)
    assert (run.exit_code, files_of(repo.folder)) == (1, before)

    repo.git("apply", stdin=run.stdout_bytes)
    assert (repo.folder / path).read_bytes() == twice(MEMBER).encode()
    again = invoke("fix", "--diff", cwd=repo.folder)
    assert (again.exit_code, again.stdout) == (0, "")


def test_the_diff_leaves_out_a_neighbouring_secret(invoke, checkout):
    repo = checkout({"a.yaml": SECRET}, {"b.txt": ""})
    old_job = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: nightly}\n"
    (repo.folder / "a.yaml").write_text(f"{SECRET}---\n{old_job}")
    run = invoke("fix", "--diff", cwd=repo.folder)

    assert SECRET_VALUE not in run.output
    repo.git("apply", stdin=run.stdout_bytes)
    assert "batch/v1\n" in (repo.folder / "a.yaml").read_text()


def test_an_untracked_file_is_fixed_and_stays_untracked(invoke, checkout):
    repo = checkout({"a.txt": ""}, {"b.txt": ""})
    (repo.folder / "new.yaml").write_text(BARE_MEMBER)
    invoke("fix", cwd=repo.folder)

    assert (repo.folder / "new.yaml").read_text() == MEMBER
    assert repo.git("status", "--short") == b"?? new.yaml\n"


def test_it_bumps_a_chart_and_the_one_that_packages_it(invoke, checkout):
    needs = "dependencies:\n  - {name: shop, version: '*', repository: 'file://../chart'}\n"
    base = chart() | chart("suite", "suite", "2.0.0", more=needs) | EACH
    repo = checkout(base, NEW_VALUE)

    assert invoke("fix", cwd=repo.folder).exit_code == 0
    assert (version_of(repo), version_of(repo, "suite")) == ("version: 1.1.0", "version: 2.0.1")
    assert invoke("fix", "--diff", cwd=repo.folder).stdout == ""


def test_the_bump_is_the_one_that_the_fixed_chart_needs(invoke, checkout):
    template = "chart/templates/iam.yaml"
    repo = checkout(chart() | EACH | {template: MEMBER}, NEW_VALUE | {template: BARE_MEMBER})
    assert "`2.0.0`" in invoke("review", cwd=repo.folder).stdout

    assert invoke("fix", cwd=repo.folder).exit_code == 0
    assert version_of(repo) == "version: 1.1.0"


@pytest.mark.parametrize(
    "base",
    [
        chart() | {SETTINGS: "chart-bump: at-release\n"},
        chart(version="1.0.0 # wedgewatch: ignore[chart-not-bumped] never published") | EACH,
    ],
    ids=["at release", "suppressed"],
)
def test_a_bump_that_is_not_due_is_left(invoke, checkout, base):
    repo = checkout(base, NEW_VALUE)
    assert invoke("fix", cwd=repo.folder).exit_code == 0
    assert repo.git("status", "--short") == b""


def test_what_has_no_fix_still_fails(invoke, checkout):
    repo = checkout({"a.yaml": MEMBER}, {"a.yaml": MEMBER.replace("workloadIdentityUser", "x")})
    run = invoke("fix", cwd=repo.folder)
    assert (run.exit_code, "Nothing to fix" in run.stdout, "a.yaml:8" in run.stdout) == (1, 1, 1)


def test_a_linked_file_is_fixed_where_it_really_is(invoke, checkout):
    repo = checkout(
        {"real/a.yaml": MEMBER, "app/a.yaml": Link("../real/a.yaml")}, {"real/a.yaml": BARE_MEMBER}
    )
    invoke("fix", cwd=repo.folder)
    assert (repo.folder / "app/a.yaml").is_symlink()
    assert (repo.folder / "real/a.yaml").read_text() == MEMBER


def test_it_does_not_write_through_a_link(invoke, checkout, tmp_path):
    repo = checkout({"iam/a.yaml": MEMBER}, {"iam/a.yaml": BARE_MEMBER})
    outside = (repo.folder / "iam").rename(tmp_path / "outside")
    (repo.folder / "iam").symlink_to(outside)
    run = invoke("fix", cwd=repo.folder)

    assert "symbolic link" in " ".join(run.stdout.split())
    assert (run.exit_code, (outside / "a.yaml").read_text()) == (1, BARE_MEMBER)


def test_a_hard_link_keeps_its_content(invoke, checkout, tmp_path):
    repo = checkout({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})
    os.link(repo.folder / "a.yaml", tmp_path / "twin.yaml")
    assert invoke("fix", cwd=repo.folder).exit_code == 0
    assert (tmp_path / "twin.yaml").read_text() == BARE_MEMBER


def test_a_file_that_differs_from_what_git_has_is_left(invoke, checkout):
    repo = checkout({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})
    repo.git("update-index", "--assume-unchanged", "a.yaml")
    (repo.folder / "a.yaml").write_text("mine: true\n")

    assert "Not fixed" in invoke("fix", cwd=repo.folder).stdout
    assert (repo.folder / "a.yaml").read_text() == "mine: true\n"


def test_a_file_saved_meanwhile_is_not_overwritten(tmp_path):
    (tmp_path / "a").write_text("old\n")
    fixed = edited(read_file(tmp_path, "a"), Edit("a", 1, 1, "fixed\n", "old\n"))
    (tmp_path / "a").write_text("mine\n")

    with pytest.raises(CannotFix, match="changed meanwhile"):
        write_files(tmp_path, [fixed])
    assert (tmp_path / "a").read_text() == "mine\n"


def test_fixes_of_one_line_take_turns(invoke, checkout, monkeypatch):
    monkeypatch.setattr(rounds, "SPARE_ROUNDS", 1)
    base = {"app/kustomization.yaml": "resources:\n  - a.yaml\n", "app/a.yaml": CONFIG_MAP}
    repo = checkout(base, {f"app/{it}.yaml": CONFIG_MAP.replace("notes", it) for it in "bcd"})

    assert invoke("fix", cwd=repo.folder).exit_code == 0
    listed = (repo.folder / "app/kustomization.yaml").read_text().split()[2::2]
    assert sorted(listed) == ["a.yaml", "b.yaml", "c.yaml", "d.yaml"]


def test_fixes_that_do_not_settle_write_nothing(invoke, checkout, monkeypatch):
    monkeypatch.setattr(rounds, "SPARE_ROUNDS", 0)
    repo = checkout({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})
    run = invoke("fix", cwd=repo.folder)

    assert (run.exit_code, "do not settle" in run.stderr) == (2, True)
    assert repo.git("status", "--short") == b""


@pytest.mark.parametrize(
    "text",
    [SECRET.replace(SECRET_VALUE, "73519"), f"{CONFIG_MAP}  password: 73519\n"],
    ids=["Secret", "ConfigMap"],
)
def test_a_fix_on_a_secrets_line_is_applied_and_never_shown(invoke, checkout, text):
    repo = checkout({"b.txt": ""}, {"a.yaml": text})
    review, preview, run = (
        invoke(*command, cwd=repo.folder) for command in (["review"], ["fix", "--diff"], ["fix"])
    )

    assert "`wedgewatch fix`" in " ".join(review.output.split())
    assert (preview.exit_code, preview.stdout, "hold a secret" in preview.stderr) == (1, "", True)
    assert "73519" not in review.output + preview.output + run.output
    assert (repo.folder / "a.yaml").read_text() == text.replace("73519", '"73519"')
