import pytest

from tests.support.reviews import edited


@pytest.fixture
def outcome(change):
    """The findings of an edit, each as `severity rule at line`, and then the unchecked reasons."""

    def review(base, *replacements, head=None, **options):
        pull = change(base, edited(base, *replacements) | (head or {}))
        report = pull.review(**options)
        found = [f"{one.severity} {one.rule} at {pull.line_of(one)}" for one in report.findings]
        return found + [entry.reason for entry in report.unchecked]

    return review
