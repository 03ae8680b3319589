from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER


def severities(report):
    return [(it.path, it.severity) for it in report.findings]


def test_a_move_is_no_change(report):
    base = {"old/a.yaml": f"{CONFIG_MAP}---\n{BARE_MEMBER}"}
    result = report(base, {"old/a.yaml": CONFIG_MAP, "new/b.yaml": BARE_MEMBER})
    assert (result.findings, result.targets) == ((), ())


def test_an_edit_is_seen_through_a_move(report):
    result = report({"old/a.yaml": MEMBER}, {"old/a.yaml": None, "new/b.yaml": BARE_MEMBER})
    assert severities(result) == [("new/b.yaml", "error")]


def test_staging_is_never_compared_with_production(report):
    result = report(
        {"staging/a.yaml": MEMBER}, {"staging/a.yaml": None, "prod/a.yaml": BARE_MEMBER}
    )
    assert severities(result) == [("prod/a.yaml", "notice")]


def test_another_namespace_is_another_object(report):
    result = report({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER.replace("e: shop", "e: bank")})
    assert severities(result) == [("a.yaml", "notice")]


def test_identical_copies_give_one_finding_whose_fix_mends_all(change):
    paths = ["east/a.yaml", "west/a.yaml"]
    pull = change(dict.fromkeys(paths, MEMBER), dict.fromkeys(paths, BARE_MEMBER))
    result = pull.review()

    (finding,) = result.findings
    assert finding.targets == ("east", "west")
    assert pull.assert_fix_clears(finding, result) == dict.fromkeys(paths, MEMBER)


def test_a_fingerprint_holds_no_line_number(report):
    (one,) = report({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER}).findings
    (other,) = report({"a.yaml": MEMBER}, {"a.yaml": "# note\n\n" + BARE_MEMBER}).findings
    assert (other.fingerprint, other.line) == (one.fingerprint, one.line + 2)
