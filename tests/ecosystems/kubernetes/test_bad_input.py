"""What cannot be read is listed with its cause, and the rest is still reviewed."""

import pytest

from tests.support.git import Link
from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER

BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(12)
)
PAST_LIMITS = {
    "aliases": CONFIG_MAP + BOMB,
    "deep": CONFIG_MAP + "x: " + "[" * 50_000 + "]" * 50_000,
    "size limit": CONFIG_MAP + "#" * 11 * 2**20,
}
BAD_FILES = {
    "not valid YAML": ("bad.yaml", CONFIG_MAP + "\tx: [\n"),
    "not valid JSON": ("bad.json", '{"apiVersion": "v1", "kind": "ConfigMap"'),
    "unrendered template": ("bad.yaml", CONFIG_MAP + "{{- if .Values.x }}\n  a: b\n{{- end }}\n"),
    "binary": ("bad.yaml", bytes(range(1, 256)) * 9),
    "link leads to no file": ("bad.yaml", Link("../../elsewhere.yaml")),
    "syntax error": ("bad.ts", 'import * as aws from "@pulumi/aws";\nnew aws.s3.Bucket("b", {{'),
    **{cause: ("bad.yaml", text) for cause, text in PAST_LIMITS.items()},
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_new_bad_file_is_unchecked(report, cause):
    path, content = BAD_FILES[cause]
    result = report({"iam/a.yaml": MEMBER}, {"iam/a.yaml": BARE_MEMBER, path: content})

    assert [finding.path for finding in result.findings] == ["iam/a.yaml"]
    assert [(gap.path, cause in gap.reason) for gap in result.unchecked] == [(path, True)]


# kubectl refuses the alias bomb too.
@pytest.mark.parametrize("cause", ["deep", "size limit"])
def test_a_limit_of_ours_never_blocks(report, cause):
    result = report({"a.yaml": CONFIG_MAP}, {"a.yaml": PAST_LIMITS[cause]})
    assert (result.conclusion, result.findings) == ("neutral", ())


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("compose.yaml", "services: {web: {image: nginx}}\n"),
        ("play.yml", "- hosts: all\n  vars:\n    a: {{ b }}\n"),
        ("stack.yaml", "Resources:\n  A: !Ref B\n"),
        ("tsconfig.json", "{ // comment\n}"),
        ("empty.yaml", ""),
        ("broken.py", "def f(:\n"),
    ],
)
def test_other_tools_files_are_passed_over(report, path, content):
    result = report({}, {path: content})
    assert (result.conclusion, result.findings, result.unchecked) == ("success", (), ())
