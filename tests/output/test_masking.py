import pytest

from bot.output.masking import masked

POD = "apiVersion: v1\nkind: Pod\n"
RELEASE = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yaml", "apiVersion: v1\nstringData:\n  a: s3cr3t\nkind: Secret"),
        ("a.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  annotations:\n    last: s3cr3t"),
        (
            "a.yaml",
            "apiVersion: v1\nkind: Secret\nstringData:\n  a: |\n    s3cr3t: x\n\n    s3cr3t",
        ),
        ("a.yaml", "apiVersion: v1\nkind: Secret\nstringData:\n# a: s3cr3t\n  b: c"),
        ("a.yaml", "apiVersion: v1\nkind: {{ .kind }}\ndata:\n{{- if .a }}\n  a: s3cr3t"),
        ("a.json", '{"apiVersion": "v1", "kind": "Secret", "data": {"a": "s3cr3t"}}'),
        ("a.yaml", f"{POD}env:\n- name: DB_PASSWORD\n  value: s3cr3t"),
        ("a.yaml", f"{POD}env:\n- value: s3cr3t\n  name: API_TOKEN"),
        ("a.yaml", f"{POD}args:\n- --token\n- s3cr3t"),
        ("a.yaml", f"{POD}url: postgres://shop:s3cr3t@db/shop"),
        ("a.yaml", f"{RELEASE}  values:\n    licence: s3cr3t"),
        ("a.yaml", f"{RELEASE}  postBuild:\n    substitute:\n      A: s3cr3t"),
        (
            "kustomization.yaml",
            "apiVersion: v1\nsecretGenerator:\n- name: a\n  literals:\n  - a=s3cr3t",
        ),
        ("values.yaml", "licence: s3cr3t"),
        ("chart/templates/a.yaml", '{{ include "head" . }}\nstringData:\n  a: s3cr3t'),
        ("values.yaml", "licence: s3cr3t\nextra:\n  apiVersion: v1"),
        ("Pulumi.prod.yaml", "config:\n  shop:licence: s3cr3t"),
        ("app.env", "A=s3cr3t\ns3cr3t: x"),
        ("index.ts", 'new k8s.core.v1.Secret("a", {\n  stringData: {\n    a: "s3cr3t",\n  },\n});'),
        ("main.go", 'args := Args{\n\tMasterPassword: pulumi.String("s3cr3t"),\n}'),
        ("main.py", 'db = Instance(\n    password=(\n        "s3cr3t"\n    ),\n)'),
        ("main.py", 'PRIVATE_KEY = """\ns3cr3t\n"""'),
    ],
)
def test_a_secret_is_hidden(path, text):
    lines = text.split("\n")
    shown = [it.text for it in masked(path, lines)]
    assert (len(shown), "s3cr3t" in "".join(shown)) == (len(lines), False)


def test_what_is_no_secret_stays():
    text = f"kind: Secret\n---\n{POD}spec:\n  password: x\n  image: shop:1\n  secretName: tls"
    assert [it.text for it in masked("a.yaml", text.split("\n"))[4:]] == [
        "spec:",
        "  password: •••",
        "  image: shop:1",
        "  secretName: tls",
    ]


def test_a_line_that_is_vouched_for_stays_unless_its_key_speaks_of_a_secret():
    *_, tier, token = masked("a.yaml", f"{RELEASE}  values:\n    tier: a\n    token: x".split("\n"))
    assert (tier.text, tier.if_vouched) == ("    tier: •••", "    tier: a")
    assert token.if_vouched == "    token: •••"
