import pytest

from tests.support.samples import BARE_MEMBER, MEMBER, SETTINGS

IGNORE = "# wedgewatch: ignore[kcc-iam-ref-api-version] recreated by hand"


def above(text, comment=IGNORE):
    return text.replace("  resourceRef:", f"  {comment}\n  resourceRef:")


def beside(text):
    return text.replace("  resourceRef:", f"  resourceRef:  {IGNORE}")


@pytest.mark.parametrize("write", [above, beside])
def test_a_suppression_is_listed_with_its_reason(report, write):
    result = report({}, {"a.yaml": write(BARE_MEMBER)})
    assert (result.findings, [it.reason for it in result.suppressed]) == ((), ["recreated by hand"])


@pytest.mark.parametrize(
    "comment", [IGNORE.partition(" recreated")[0], IGNORE.replace("kcc-iam-ref", "other")]
)
def test_it_needs_the_rule_and_a_reason(report, comment):
    result = report({}, {"a.yaml": above(BARE_MEMBER, comment)})
    assert (len(result.findings), result.suppressed) == (1, ())


@pytest.mark.parametrize(
    ("base", "conclusion"),
    [
        ({"a.yaml": MEMBER}, "failure"),
        ({"a.yaml": above(MEMBER)}, "success"),
        ({"a.yaml": MEMBER, SETTINGS: "allow-new-suppressions: true"}, "success"),
    ],
)
def test_a_new_one_clears_an_error_only_if_the_settings_allow(report, base, conclusion):
    assert report(base, {"a.yaml": above(BARE_MEMBER)}).conclusion == conclusion
