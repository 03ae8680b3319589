"""The one walk that says where two values differ."""

import pytest

from bot.model import format_path
from bot.model.diff import Differ

WEB, DB = {"name": "web", "port": 1}, {"name": "db", "port": 2}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": 1, "c": 3}}, [("a.c", 2, 3)]),
        ({"a": 1}, {"a": True}, [("a", 1, True)]),
        ({"a": None}, {}, []),
        ({}, {"a": {"b": 1}}, [("a", None, {"b": 1})]),
        ([WEB, DB], [WEB, DB | {"port": 3}], [("[db].port", 2, 3)]),
        ([WEB, DB], [DB], [("[web]", WEB, None)]),
        ([WEB, DB], [DB, WEB], [("", ["web", "db"], ["db", "web"])]),
        (["a", "b"], ["a", "c"], [("[1]", "b", "c")]),
        (["a", "b", "c"], ["a", "x", "b", "c"], [("[1]", None, "x")]),
        ([{"a": 1}], [{"a": 1}, {"a": 2}], [("[1]", None, {"a": 2})]),
    ],
)
def test_it_names_the_innermost_places_that_differ(old, new, expected):
    deltas = Differ().deltas(old, new)

    assert [(format_path(delta.path), delta.old, delta.new) for delta in deltas] == expected


@pytest.mark.parametrize("old", ["abcd", "aab", "", "ba", "abab"])
@pytest.mark.parametrize("new", ["acd", "xabyd", "a", "bab"])
def test_each_side_of_a_delta_is_found_at_its_own_path(old, new):
    deltas = list(Differ().deltas(list(old), list(new)))

    assert deltas
    for delta in deltas:
        (was,), (now,) = delta.old_path or delta.path, delta.path
        assert (old[was : was + 1] or None, new[now : now + 1] or None) == (delta.old, delta.new)
