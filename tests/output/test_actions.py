from dataclasses import replace

import pytest

from bot.model import Unchecked
from bot.output.actions import MAX_SUMMARY_BYTES, append_job_summary, render_annotations
from tests.support.samples import BARE_MEMBER, MEMBER


@pytest.fixture
def failing(report):
    return report({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.test")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    return tmp_path / "summary.md"


def with_finding(report, **changes):
    return replace(report, findings=(replace(report.findings[0], **changes),))


def test_a_finding_is_one_command_with_its_fix(failing):
    command, last = render_annotations(failing).split("\n")
    start = "::error file=a.yaml,line=9,endLine=9,title=wedgewatch%3A kcc-iam-ref-api-version::"

    assert command.startswith(f"{start}a.yaml:9: ")
    assert command.endswith("%0A+    apiVersion: iam.cnrm.cloud.google.com/v1beta1")
    assert last == "1 error."


def test_the_changes_text_stays_text(failing):
    odd = with_finding(
        failing, path="a,b::c%0A\r\n.yaml", message="5%\n::stop-commands::x", fix=None
    )
    command, _ = render_annotations(odd).splitlines()

    assert command.startswith("::error file=a%2Cb%3A%3Ac%250A%0D%0A.yaml,line=9,")
    assert command.endswith(r"5%25\n::stop-commands::x")


def test_a_line_of_base_is_not_taken_for_heads(failing):
    assert render_annotations(with_finding(failing, in_base=True)).startswith(
        "::error file=a.yaml,title="
    )


def test_only_what_the_change_leaves_unchecked_is_annotated(failing):
    unchecked = (Unchecked("new", "why"), Unchecked("old", "why", is_new=False))
    assert render_annotations(replace(failing, findings=(), unchecked=unchecked)).split("\n") == [
        "::warning file=new,title=wedgewatch%3A not checked::new: why",
        "No findings, 2 unchecked.",
    ]


def test_the_summary_is_appended_with_links_and_manuals(failing, summary):
    summary.write_text("Earlier.\n")
    append_job_summary(failing)
    text = summary.read_text()

    assert text.startswith("Earlier.\n### ")
    assert f"(https://github.test/acme/shop/blob/{failing.head}/a.yaml#L9)" in text
    assert "What to do" in text


def test_a_long_summary_is_cut_to_the_limit(failing, summary):
    long = with_finding(failing, message="é" * 3000)
    append_job_summary(replace(long, findings=long.findings * 200))

    assert MAX_SUMMARY_BYTES / 2 < summary.stat().st_size <= MAX_SUMMARY_BYTES
    assert "more findings" in summary.read_text()
