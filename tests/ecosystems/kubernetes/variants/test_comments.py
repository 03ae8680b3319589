import pytest

from bot.ecosystems.kubernetes.variants.comments import Comments

VALUES = """\
ingress:
  # Ref: https://example.com/ingress
  annotations: {}
    # kubernetes.io/tls-acme: "true"
  tls: []
  #  - secretName: shop-tls
  #    hosts: [shop.example.com]

  ## e.g:
  ## extraPaths:
  ## - path: /old
  extraPaths: []
  # className: nginx

  # Note: this is only read when the ingress is on
  rules: {}
"""


@pytest.mark.parametrize(
    ("key", "example"),
    [
        ("annotations", {"kubernetes.io/tls-acme": "true"}),
        ("tls", [{"secretName": "shop-tls", "hosts": ["shop.example.com"]}]),
        ("extraPaths", [{"path": "/old"}]),
        ("className", "nginx"),
        ("rules", None),
    ],
)
def test_an_example_is_told_from_prose(key, example):
    assert Comments(VALUES).example(("ingress", key)) == example
