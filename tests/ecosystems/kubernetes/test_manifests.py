"""However a manifest is saved, it gives the same finding, and the fix suits the file."""

import json
import textwrap

import pytest
import yaml

from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER


def as_list(text):
    return "apiVersion: v1\nkind: List\nitems:\n- " + textwrap.indent(text, "  ").lstrip()


STYLES = {
    "among other documents": lambda text: f"---\n{CONFIG_MAP}---\n{text}---\n",
    "in a List": as_list,
    "with comments": lambda text: text.replace("\n", "  # née\n# 😀\n"),
    "without a last newline": str.rstrip,
    "flow style": lambda text: yaml.dump(yaml.safe_load(text), default_flow_style=True),
    "indented by four": lambda text: yaml.dump(yaml.safe_load(text), indent=4),
    "JSON": lambda text: json.dumps(yaml.safe_load(text), indent="\t"),
    "JSON on one line": lambda text: json.dumps(yaml.safe_load(text)),
    "with an anchor": lambda text: text.replace("name: ledger", "name: &n ledger", 1).replace(
        "name: ledger", "name: *n"
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_style_changes_nothing(change, report, style):
    (plain,) = report({"iam/a.yaml": MEMBER}, {"iam/a.yaml": BARE_MEMBER}).findings
    pull = change({"iam/a.yaml": MEMBER}, {"iam/a.yaml": STYLES[style](BARE_MEMBER)})
    result = pull.review()

    (finding,) = result.findings
    assert (finding.fingerprint, finding.message) == (plain.fingerprint, plain.message)
    fixed = pull.assert_fix_clears(finding, result)["iam/a.yaml"]
    if "JSON" in style:
        assert json.loads(fixed) == yaml.safe_load(MEMBER)


@pytest.mark.parametrize("style", STYLES)
def test_restyling_alone_finds_nothing(report, style):
    result = report({"a.yaml": BARE_MEMBER}, {"a.yaml": STYLES[style](BARE_MEMBER)})
    assert (result.findings, result.unchecked) == ((), ())


@pytest.mark.parametrize(
    "path", ["a b/ü 😀.yaml", "-rf.yml", ":(top)*.yaml", "new\nline.yaml", 'q"`$(x)`.json']
)
def test_odd_file_names(report, path):
    assert [finding.path for finding in report({path: MEMBER}, {path: BARE_MEMBER}).findings] == [
        path
    ]


def test_utf_16_reads_like_utf_8(report):
    result = report({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER.encode("utf-16")})
    assert [finding.rule for finding in result.findings] == ["kcc-iam-ref-api-version"]


@pytest.mark.parametrize("folder", ["tests", "app/testdata", "examples", "docs", "releases/v1.2.3"])
def test_folders_that_nobody_deploys_are_passed_over(report, folder):
    assert not report({f"{folder}/a.yaml": MEMBER}, {f"{folder}/a.yaml": BARE_MEMBER}).findings


def test_an_environment_called_test_is_deployed(report):
    assert report({"envs/test/a.yaml": MEMBER}, {"envs/test/a.yaml": BARE_MEMBER}).findings


def test_a_kustomize_patch_is_no_object(report):
    base = {"o/kustomization.yaml": "patches: [{path: a.yaml}]\n", "o/a.yaml": MEMBER}
    result = report(base, {"o/a.yaml": BARE_MEMBER})
    assert (result.findings, [gap.path for gap in result.unchecked]) == ((), ["o"])


def test_an_edit_to_a_manifest_that_has_no_kind_is_unchecked(report):
    text = "apiVersion: v1\nmetadata: {name: notes}\ndata: {owner: shop}\n"
    found = report({"app/notes.yaml": text}, {"app/notes.yaml": text.replace("shop", "web")})

    assert [gap.reason for gap in found.unchecked] == ["it is a manifest with no `kind`"]
