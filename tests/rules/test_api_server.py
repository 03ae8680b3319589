"""What the fixture format cannot say about the API server's rules."""

import base64
from decimal import Decimal

import pytest

from bot.model.kubernetes.quantity import Quantity
from bot.output.as_json import render_json

SECRET = """\
apiVersion: v1
kind: Secret
metadata: {{name: keys}}
immutable: true
{field}:
  password: {value}
"""


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(("field", "spell"), [("stringData", str), ("data", encoded)])
def test_a_secrets_values_are_never_shown(report, field, spell):
    words = ["first-password", "second-password"]
    base, head = ({"s.yaml": SECRET.format(field=field, value=spell(it))} for it in words)

    result = report(base, head)

    assert [(it.rule, it.line) for it in result.findings] == [("immutable-field", 6)]
    for word in [*words, *map(encoded, words)]:
        assert word not in repr(result) + render_json(result)


def test_a_secret_may_move_from_string_data_to_data(report):
    base = {"s.yaml": SECRET.format(field="stringData", value="same")}
    head = {"s.yaml": SECRET.format(field="data", value=encoded("same"))}

    assert report(base, head).findings == ()


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1Gi", 2**30),
        ("1.5Ki", 1536),
        ("100m", "0.1"),
        ("1e3", 1000),
        ("1E", 10**18),
        ("+2k", 2000),
    ],
)
def test_a_quantity_has_its_amount(text, amount):
    assert Quantity.parse(text).amount == Decimal(amount)


@pytest.mark.parametrize("text", ["", "Gi", "1GB", "1 Gi", "1K", "1e999999999"])
def test_other_text_is_no_quantity(text):
    assert Quantity.parse(text) is None
