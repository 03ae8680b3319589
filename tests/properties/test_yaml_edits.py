"""Any edit of any layout, which reaches more of the YAML editor than the rules' fixes do."""

import json
from dataclasses import replace

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.model import Applier, Resource, Target, walk
from bot.model.text import Span, TextFile, spliced
from bot.model.values import dig
from bot.readers.yaml.documents import load_documents
from bot.readers.yaml.source import YamlSource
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
    # An edit within an anchor is meant to reach its aliases.
    layout = replace(layout, aliases=False, bom=False)
    text = laid_out({"a.yaml": yaml.safe_dump(body)}, layout)["a.yaml"]
    file = TextFile("a.yaml", text)
    (document,) = load_documents(file)
    assert document.data == body
    resource = Resource("Thing", "a", body, YamlSource(document), Target(".", Applier("kubectl")))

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

    splices = resource.source.spell([edit])
    assert splices, text
    result = spliced(Span(file, 0, len(text)), splices)
    actual = yaml.safe_load(result)
    assert actual == expected or (
        action == "remove" and without_empty(actual) == without_empty(expected)
    ), result
    assert result.count("\r\n") == result.count("\n") * layout.crlf
