"""What counts as a secret, and what stays readable."""

import json

import pytest

from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.model.secrets import HIDDEN, KnownSecrets, redact, redact_data
from bot.model.secrets.names import names_a_secret
from bot.model.secrets.source import Source, Trust

POD = "apiVersion: v1\nkind: Pod\n"
RELEASE = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n"
# In pieces, so that no scanner takes this file for a leak.
TOKENS = [
    "ghs" + "_" + "a1B2" * 9,
    "github_pat" + "_" + "a1B2" * 9,
    "eyJ" + "hbGciOi.eyJzdWIi.c2lnbmVk",
    "AKIA" + "A1B2" * 4,
    "AIza" + "a1B2c" * 7,
    "glpat" + "-" + "a1B2" * 5,
    "xoxb" + "-123456789-a1B2a1B2",
    "sk_live" + "_" + "a1B2" * 6,
    "pul" + "-" + "a1b2" * 10,
    "AGE-SECRET" + "-KEY-1" + "A1B2" * 10,
]


def shown(path, text, trust=Trust.TRACED, known=None):
    return "\n".join(Source(path, text, known).lines(trust))


def test_names():
    secret = """password DB_PASSWORD PGPASSWORD adminPassword master_password DB_PASSWORD_PROD
        apiKey API_KEY STRIPE_KEY SECRET_KEY_BASE clientSecret client-secret token GITHUB_TOKEN
        tls.key privateKey secretAccessKey secretString SENTRY_DSN db_pass connectionString
        passwordHash shop:dbPassword auth.password --db-password Authorization credentials secret"""
    harmless = """key name secretName secretKeyRef existingSecret imagePullSecrets tlsSecret bypass
        passwordFile DB_PASSWORD_FILE passwordKey existingSecretPasswordKey tokenUrl topologyKey
        automountServiceAccountToken publicKey kmsKeyId AWS_ACCESS_KEY_ID minPasswordLength author
        secretStore secret.yaml ssl-passthrough PARTITION_KEY TOKEN_TTL --token-file data"""
    assert [name for name in secret.split() if not names_a_secret(name)] == []
    assert [name for name in harmless.split() if names_a_secret(name)] == []


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
@pytest.mark.parametrize("around", ["{}", "got {} back", "first\\n{}\\n", "a%20{}", "x/{}?y"])
def test_a_token_is_hidden_wherever_it_stands(token, around):
    assert redact(around.format(token)) == around.format(HIDDEN)


@pytest.mark.parametrize(
    "text",
    [
        "postgres://shop:<>@db:5432/shop",
        "redis://:<>@cache",
        "amqp://a:<>@one,amqp://b:<>@two",
        "shop:<>@tcp(db:3306)/shop",
        "jdbc:postgresql://db/shop?user=shop&password=<>&ssl=true",
        "Server=db;Password=<>;Encrypt=yes",
        "migrate --password=<> --user=shop",
        "migrate --db-password <> --user shop",
        "helm upgrade --set auth.password=<>",
        "helm upgrade --set a=b,auth.password=<>",
        "env DB_PASSWORD='<>' run",
        "--env=API_TOKEN=<>",
        '["--token", "<>"]',
        '{"user": "shop", "password": "<>"}',
        '{\\"password\\":\\"<>\\"}',
        "password: <>",
        "curl -u shop:<> https://example.com",
        "curl -H 'Authorization: Bearer <>'",
        "-----BEGIN RSA PRIVATE KEY-----\n<>\n<>\n-----END RSA PRIVATE KEY-----",
    ],
)
@pytest.mark.parametrize("secret", ["s3cr3t", "Zx9+k/Qw=="])
def test_only_the_secret_goes_from_a_text(text, secret):
    hidden = text.replace("<>", HIDDEN)
    assert redact(text.replace("<>", secret)) == hidden == redact(hidden)


@pytest.mark.parametrize(
    "text",
    [
        "kube-prometheus-stack/templates/secret.yaml:12:3: nil pointer",
        "at <.Values.auth.password>: wrong type for value; expected string; got int",
        "auth.password: Invalid type. Expected: string, given: integer",
        "at '/auth/password': got number, want string",
        "could not get a token: permission denied",
        "--password is required",
        "helm registry login --password-stdin ghcr.io; gpg --passphrase-fd 0",
        "--password-file=/run/secrets/db --token-ttl 5m --use-token=true",
        "--password=$(DB_PASSWORD) --token ${TOKEN} --api-key={{ .Values.key }}",
        "postgres://shop:${PASSWORD}@db and https://example.com:8443/a@b",
        "oci://ghcr.io/shop/token:1.2@sha256:0a1b and ssh://git@example.com:22/a.git",
        "docker run -u 1000:1000 ghcr.io/shop/secret:1",
        "self.password == oldSelf.password",
        "kubectl delete secret/db-password --namespace=shop",
        "Basic authentication is off, and Bearer tokens too",
    ],
)
def test_harmless_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yaml", "stringData:\n  a: <>\nkind: Secret"),
        ("a.yaml", "data:\n  name: <>\nkind: Secret\nmetadata:\n  name: db"),
        ("a.yaml", "kind: Secret\ndata: {a: <>, b: '<>'}\ntype: Opaque"),
        (
            "a.yaml",
            "kind: Secret\r\ndata:\r\n  a: <>\r\n---\r\nkind: ConfigMap\r\ndata: {a: b}\r\n",
        ),
        ("a.yaml", "kind: Secret\nstringData:\n  a: |\n    <>\n\n    <>\n  b: <>"),
        ("a.yaml", "kind: Secret\nstringData:\n# a: <>\n  b: <>"),
        ("a.yaml", "kind: {{ .kind }}\ndata:\n{{- if .a }}\n  a: <>\n  b: {{ .b | b64enc }}"),
        ("a.yaml", "kind: List\nitems:\n- kind: Secret\n  data:\n    a: <>\n- data:\n    a: b"),
        ("a.json", '{"kind": "Secret", "data": {"a": "<>"}, "type": "Opaque"}'),
        ("a.json", '{\n  "data": {\n    "a": "<>",\n    "b": "<>"\n  },\n  "kind": "Secret"\n}'),
        ("a.yaml", "env:\n- name: DB_PASSWORD\n  value: <>\n- name: HOST\n  value: db"),
        ("a.yaml", "env:\n  - value: '<>'\n    # why\n    name: API_TOKEN\n  - value: db"),
        ("a.yaml", "env: [{name: A, value: b}, {value: <>, name: DB_PASSWORD}]"),
        ("a.yaml", "args:\n- --token\n- <>\n- --user\n- shop"),
        ("a.yaml", "args: [--token, <>, --user, shop]"),
        ("a.yaml", "url: postgres://shop:<>@db/shop"),
        ("a.yaml", "data:\n  app.ini: |\n    user = shop\n    password = <>\n    port = 1"),
        ("a.yaml", "- op: replace\n  path: /data/a\n  value: <>"),
        ("values.yaml", "auth:\n  password: &a <> # <>\n  existingSecret: db\n  user: shop"),
        ("values.yaml", "password: >-\n  <>\n  <>\nuser: shop"),
        ("values.yaml", "secrets:\n  stripe: <>\n  name: db\n  enabled: true"),
        ("values.yaml", "password:\n  valueFrom:\n    secretKeyRef: {name: db, key: main}"),
        ("values.yaml", "password: ''\ntoken: ${TOKEN}\napiKey: '{{ .Values.key }}'"),
        ("kustomization.yaml", "secretGenerator:\n- name: a\n  literals:\n  - a=<>"),
        ("Pulumi.prod.yaml", "config:\n  shop:dbPassword: <>\n  aws:region: eu-west-1"),
        (
            "Pulumi.yaml",
            "db:\n  type: kubernetes:core/v1:Secret\n  properties:\n    data:\n      a: <>",
        ),
        ("a.yaml", "password: {name: db, key: main}\ntoken:\n  name: db\n  key: main"),
        ("a.yaml", "apiKeys:\n- name: a\n  key: <>\n- {name: b, key: <>}"),
        ("a.yaml", "data:\n- secretKey: app_id\n  remoteRef: {key: db}\nsecretKey: <>"),
        ("a.yaml", "tlsKey: /etc/tls/tls.key\ntoken: op://shop/db/token\npass: ${{ secrets.A }}"),
        ("a.yaml", "secrets: []\n# Note: see above\n# - name: TOKEN\n#   value: <>\n# - value: b"),
        ("app.env", "HOST=db\nDB_PASSWORD=<>"),
        ("a.ts", 'new k8s.core.v1.Secret("a", {\n  data: {\n    a: "<>",\n  },\n  type: "b",\n});'),
        ("a.ts", 'const password = "<>", user = "shop", b = pulumi.secret("<>");'),
        ("a.ts", 'env: [{ name: "DB_PASSWORD", value: `<>` }, { name: "A", value: "b" }],'),
        ("a.ts", 'const password = config.require("db") ?? "<>";'),
        (
            "a.go",
            'args := Args{\n\tMasterPassword: pulumi.String("<>"),\n\tA: pulumi.String("b"),\n}',
        ),
        ("a.go", '{\n\tName:  pulumi.String("API_TOKEN"),\n\tValue: pulumi.String("<>"),\n}'),
        ("a.go", '&corev1.SecretArgs{\n\tData: pulumi.StringMap{"a": pulumi.String("<>")},\n}'),
        ("a.py", 'db = Instance(\n    password=(\n        "<>"\n    ),\n    user="shop",\n)'),
        ("a.py", 'Secret("db", string_data={"a": "<>"}, type="Opaque")'),
        ("a.py", 'PRIVATE_KEY: str = """\n<>\n"""\nUSER = "shop"'),
    ],
)
def test_only_the_secrets_go_from_a_file(path, text):
    assert shown(path, text.replace("<>", "s3cr3t")) == text.replace("<>", HIDDEN)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yaml", "kind: Secret\nstringData:\n  a: |\n    s3cr3t: x"),
        ("a.yaml", "password: two\n  s3cr3t: words"),
        ("a.yaml", "password: [s3cr3t"),
        ("a.yaml", "password: '{{ .Values.a | default \"s3cr3t\" }}'"),
        ("a.yaml", "password: ${PASSWORD:=s3cr3t}"),
        ("a.yaml", "password: !s3cr3t"),
        ("a.yaml", "password: $s3cr3t"),
        ("a.yaml", 'config: \'{"a": {"password": "s3cr3t"}}\''),
        ("a.yaml", f"{RELEASE}  values:\n    a: s3cr3t"),
        ("a.yaml", f"{RELEASE}  postBuild:\n    substitute:\n      A: s3cr3t"),
        ("chart/templates/a.yaml", '{{ include "head" . }}\ndata:\n  a: s3cr3t'),
        ("values.yaml", "a: s3cr3t\nextra:\n  kind: Pod"),
        ("Pulumi.prod.yaml", "config:\n  shop:a: s3cr3t"),
        ("app.env", "A=s3cr3t\ns3cr3t: x"),
    ],
)
def test_lines_that_the_review_has_not_traced_hide_what_is_in_doubt(path, text):
    result = shown(path, text, Trust.UNTRACED)
    assert ("s3cr3t" in result, result.count("\n")) == (False, text.count("\n"))


def test_a_traced_value_stays_unless_it_fills_a_secret():
    text, known = "tier: web\npin: 1234\nlicence: a-s3cr3t", KnownSecrets(["1234", "a-s3cr3t"])
    assert shown("values.yaml", text, known=known) == "tier: web\npin: •••\nlicence: •••"
    assert shown("a.yaml", f"{POD}port: 1234", known=known) == f"{POD}port: 1234"


def test_a_parameters_name_stays_on_a_line_that_leads_to_a_secret():
    text = "parameters: [{name: db.url, value: <>}]\nother: [{name: <>}]"
    assert shown("a.yaml", text.replace("<>", "s3cr3t"), Trust.SECRET) == text.replace("<>", HIDDEN)


def test_a_whole_object_keeps_its_shape():
    def objects(secret):
        env = [{"name": "DB_PASSWORD", "value": secret}, {"name": "HOST", "value": "db"}]
        return [
            {"kind": "Secret", "metadata": {"name": "db"}, "data": {"name": secret}},
            {"env": env, "args": ["--token", secret, "--token", "--user", "shop"]},
            {"volumes": [{"name": "token", "secret": {"secretName": "db", "optional": True}}]},
            {"data": {"app.yaml": f"user: shop\npassword: {secret}\n", "url": f"a://b:{secret}@c"}},
        ]

    assert redact_data(objects("s3cr3t")) == redact_data(objects(123456)) == objects(HIDDEN)


@pytest.mark.parametrize(
    ("complaint", "expected"),
    [
        ("kube-prometheus-stack/templates/prometheus/service.yaml:3: nil pointer", None),
        ('a/b.yaml:4:5 executing "a/b.yaml" at <.c>: nil', "a/b.yaml:4:5 at <.c>: nil"),
        ("at <.Values.password>: password is required for the admin-user", None),
        ("it got s3cr3t, b3side and changeme", "it got •••, ••• and •••"),
        ('it got czNjcjN0, a quote"d1', "it got •••, a •••"),
        ("cannot unmarshal !!str `long-s3...` into int", "cannot unmarshal !!str `•••` into int"),
    ],
)
def test_a_tools_complaint_keeps_its_paths_and_its_cause(complaint, expected):
    values = {"token": "s3cr3t", "apiKey": 'quote"d1', "a": {"password": "long-s3cr3t-value"}}
    inputs = {
        "kube-prometheus-stack/templates/prometheus/service.yaml": "",
        "values.json": json.dumps(values),
        "all.yaml": "---\nkind: CustomResourceDefinition\n---\nkind: Secret\ndata: {a: b3side}",
        "values.yaml": "password: prometheus\nb: {password: password, pass: changeme, pw: admin}",
    }
    files = {path: text.encode() for path, text in inputs.items()}
    assert quoted(complaint, files).strip("` ") == (expected or complaint)
