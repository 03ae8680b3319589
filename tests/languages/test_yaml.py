"""YAML and JSON, read as kubectl reads them."""

import pytest

from bot.languages.yaml.documents import load_documents
from bot.model.text import TextFile


def load(text):
    return [
        document.data
        for document in load_documents(TextFile("a.yaml", text))
        if document.data is not None
    ]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("y", True),
        ("Off", False),
        ("oN", "oN"),
        ("'yes'", "yes"),
        ("~", None),
        ("0644", 420),
        ("0o17", 15),
        ("0x1F", 31),
        ("089", 89),
        ("1_000", 1000),
        ("1e3", 1000),
        ("1.0", 1),
        ("1.50", 1.5),
        ("22:22", "22:22"),
        ("2024-01-31", "2024-01-31"),
        ("1.2.3", "1.2.3"),
        ("=", "="),
        ("!!str 12", "12"),
    ],
)
def test_scalars(written, value):
    (document,) = load(f"key: {written}\n")
    assert (document["key"], type(document["key"])) == (value, type(value))


def test_keys_become_text():
    assert load("80: a\non: b\n") == [{"80": "a", "true": "b"}]


def test_merge_keys_yield_to_later_keys():
    (document,) = load("a: &a {x: 1, z: 2}\nb:\n  <<: *a\n  z: 3\n")
    assert document["b"] == {"x": 1, "z": 3}


def test_empty_documents_and_comments_are_passed_over():
    assert load("---\n# note\n---\na: 1\n--- # next\nb: 2\n---\n") == [{"a": 1}, {"b": 2}]


def test_a_stream_of_json_documents():
    assert load('{"a": "\\ud83d\\ude00"}\n{\n\t"b": 1.0\n}') == [{"a": "😀"}, {"b": 1}]
