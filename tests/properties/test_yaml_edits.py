"""Any edit of any layout, which reaches more of the YAML editor than the rules' fixes do."""

import json
from dataclasses import replace

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.languages.yaml.documents import load_documents
from bot.languages.yaml.source import YamlSource
from bot.model import Applier, Resource, Target, walk
from bot.model.text import TextFile, to_edits
from bot.model.values import dig
from tests.properties.layouts import Layout, laid_out, layouts

keys = st.sampled_from(["a", "b", "name", "x.io/y"])
scalars = st.sampled_from(["word", "two words", "yes", "1.10", "a: b", "x\n y\n", "é", "", 3, True])
values = st.recursive(
    scalars,
    lambda it: st.lists(it, max_size=3) | st.dictionaries(keys, it, max_size=3),
    max_leaves=6,
)


def without_empty(value):
    """Removing a holder's last entry may remove the holder."""
    if isinstance(value, dict):
        value = {key: kept for key, it in value.items() if (kept := without_empty(it)) is not None}
    elif isinstance(value, list):
        value = [kept for it in value if (kept := without_empty(it)) is not None]
    return None if value in ({}, []) else value


def read(body, layout):
    # An edit within an anchor is meant to reach its aliases.
    files = laid_out({"a.yaml": yaml.safe_dump(body)}, replace(layout, aliases=False, bom=False))
    (document,) = load_documents(TextFile("a.yaml", files["a.yaml"]))
    assert document.data == body
    return Resource("Thing", "a", body, YamlSource(document), Target(".", Applier("kubectl")))


def after(resource, edits, layout):
    """The data that another parser finds, once the edits are made line by line as on GitHub."""
    text, splices = resource.source.document.span.file.text, resource.source.spell(edits)
    assert splices, text
    lines = text.splitlines(keepends=True)
    for edit in reversed(to_edits(splices)):
        lines[edit.line - 1 : edit.end_line] = [edit.text]
    result = "".join(lines)
    assert result.count("\r\n") == result.count("\n") * layout.crlf or "\n" not in text
    return yaml.safe_load(result)


@st.composite
def edits(draw):
    spec = draw(st.dictionaries(keys, values, min_size=1))
    address = draw(st.sampled_from([address for address, _ in walk(spec)]))
    return spec, address, draw(st.sampled_from(["set", "remove", "add"])), draw(values)


@settings(max_examples=settings().max_examples * 8)
@given(edits(), layouts)
@example(({"a": [{"b": 3}]}, ("a",), "add", 3), Layout(dash_alone=True))
@example(({"a": [{"b": 3}, 3]}, ("a", 0), "remove", 3), Layout(dash_alone=True, comments=True))
@example(({"a": [[3]]}, ("a", 0), "add", 3), Layout())
@example(({"a": [[3, "word"], True]}, ("a", 0, 0), "remove", 3), Layout())
@example(({"a": [[3], [[""], "word"]]}, ("a", 1, 0, 0), "remove", 3), Layout())
@example(({"a": [{"b": 3}, {"b": True}]}, ("a", 0, "b"), "remove", 3), Layout())
def test_an_edit_is_spelled_and_changes_nothing_else(wanted, layout):
    spec, below, action, value = wanted
    body, address = {"kind": "Thing", "spec": spec, "tail": "end"}, ("spec", *below)
    resource = read(body, layout)
    field, expected = resource.at(address), json.loads(json.dumps(body))
    holder, key, old = dig(expected, address[:-1]), address[-1], field.raw
    if action == "remove":
        edit = field.remove()
        del holder[key]
    elif action == "add" and isinstance(old, list):
        edit, holder[key] = field.append(value), [*old, value]
    elif action == "add" and isinstance(old, dict):
        edit, holder[key] = field["new"].set(value), old | {"new": value}
    else:
        edit, holder[key] = field.set(value), value

    actual = after(resource, [edit], layout)
    assert actual == expected or (
        action == "remove" and without_empty(actual) == without_empty(expected)
    )


@settings(max_examples=settings().max_examples * 4)
@given(st.dictionaries(keys, values, min_size=2), st.integers(0, 3), values, layouts)
def test_one_key_is_swapped_for_another(spec, index, value, layout):
    resource, gone = read({"spec": spec}, layout), sorted(spec)[index % len(spec)]
    edits = [resource.at("spec")[gone].remove(), resource.at("spec.new").set(value)]
    kept = {key: it for key, it in spec.items() if key != gone}
    assert after(resource, edits, layout) == {"spec": kept | {"new": value}}
