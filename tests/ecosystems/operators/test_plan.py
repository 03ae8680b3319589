"""What the Plan says of a change to an operator's code."""

import pytest

from tests.support.accounting import assert_accounted_for
from tests.support.reviews import edited

FILES = {
    "go.mod": "module example.com/shop\n",
    "controller.go": """\
package shop

import corev1 "k8s.io/api/core/v1"

func reconcile(c Client) {
	notes := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "notes"},
		Data:       map[string]string{"url": "http://shop/a b"},
	}
	c.Create(ctx, notes)
}
""",
}
EDITS = {
    "a value": ("a b", "ab", [("update", "ConfigMap notes")]),
    "what is done with it": ("c.Create", "c.Delete", [("unknown", "operator code")]),
    "a comment": ("notes)\n", "notes) // why\n\n", []),
}


@pytest.mark.parametrize(("old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_only_a_new_layout_is_shown_to_change_nothing(report, old, new, expected):
    head = edited(FILES, old, new)
    result = report(FILES, head)

    assert [(entry.action, entry.resource) for entry in result.plan] == expected
    assert result.unchanged == (() if expected else ("controller.go",))
    assert_accounted_for(FILES, head, result)
