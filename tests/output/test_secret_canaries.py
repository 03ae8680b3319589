"""Secrets are planted in each ecosystem, and looked for in every output."""

import base64
import json
import logging

import pytest
import yaml

from bot.git.repository import Repository
from bot.github.inline import inline_comment
from bot.model.replay import PastChange, Replay
from bot.output.actions import render_annotations
from bot.output.as_json import render_json
from bot.output.markdown import Links, render_markdown
from bot.output.pages.plan import plan_page
from bot.output.pages.replay import replay_page
from bot.output.plan_terminal import print_plan
from bot.output.sarif import render_sarif
from bot.output.terminal import print_report
from bot.review.excerpts import excerpts_of
from tests.support.charts import NO_BUMPS, chart
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SETTINGS

OLD, NEW = "canary0ld", "canaryN3w"


def job(container):
    return f"""\
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: shop/main:1
          {container}
"""


def secret(value, more=""):
    return (
        f"apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\n{more}stringData:\n  a: {value}\n"
    )


def helm(values, **templates):
    files = {f"chart/templates/{name}.yaml": text for name, text in templates.items()}
    return chart() | NO_BUMPS | files | {"chart/values.yaml": f"tier: web\n{values}\n"}


def pulumi(runtime, name, program, config="{}"):
    project = {"Pulumi.yaml": f"name: shop\nruntime: {runtime}\n", name: program}
    return project | {"Pulumi.prod.yaml": f"config:\n  {config}\n"}


def team_rule(**validation):
    rule = {"id": "ours", "kinds": ["Pod"], "validations": [validation]}
    return {SETTINGS: yaml.safe_dump({"team-rules": [rule]}), "pod.yaml": POD}


ENV = "env:\n            - name: DB_PASSWORD\n              value: "
POD = f"""\
apiVersion: v1
kind: Pod
metadata: {{name: a, annotations: {{helm.sh/hook: test}}}}
spec:
  containers: [{{name: a, env: [{{name: DB_PASSWORD, value: {OLD}}}]}}]
"""
VALUE = "object.spec.containers[0].env[0].value"
TYPESCRIPT = (
    'import * as pulumi from "@pulumi/pulumi";\nimport * as k8s from "@pulumi/kubernetes";\n'
)
IMMUTABLE = (
    'new k8s.core.v1.Secret("db", {metadata: {name: "db"}, immutable: true, stringData: {a}});'
)

# Base's files. Head has the other canary.
PLANTED = {
    "env": {"job.yaml": job(ENV + OLD)},
    "flow env": {"job.yaml": job(f"env: [{{name: DB_PASSWORD, value: {OLD}}}]")},
    "url": {"job.yaml": job(f"env: [{{name: DB, value: 'postgres://shop:{OLD}@db/shop'}}]")},
    "flag": {"job.yaml": job(f"args: [--password={OLD}]")},
    "flag and value": {"job.yaml": job(f"args: [--password, {OLD}]")},
    "script": {"job.yaml": job(f"command: [sh, -c, 'PGPASSWORD={OLD} psql']")},
    "token": {"job.yaml": job(f"args: [ghp_{OLD * 4}]")},
    "config file": {
        "a.yaml": f"{CONFIG_MAP}  app.ini: |\n    password = {OLD}\nimmutable: true\n",
    },
    "secret": {"a.yaml": secret(OLD, "immutable: true\n")},
    "helm password": helm(f"password: {OLD}", job=job(ENV + "{{ .Values.password }}")),
    "helm value for an env": helm(f"db: {OLD}", job=job(ENV + "{{ .Values.db }}")),
    "helm value for a secret": helm(
        f"licence: {OLD}",
        secret=secret("{{ .Values.licence }}"),
        job=job("args: [{{ .Values.licence | sha256sum | quote }}]"),
    ),
    "helm failure": helm(
        f"password: {OLD}",
        guard='{{ if hasSuffix "w" .Values.password }}{{ fail .Values.password }}{{ end }}',
    ),
    "generator": {
        "app/job.yaml": job("envFrom: [{secretRef: {name: db}}]"),
        "app/kustomization.yaml": "resources: [job.yaml]\nsecretGenerator:\n"
        f"- name: db\n  literals:\n  - a={OLD}\n",
    },
    "config connector": {
        "a.yaml": "apiVersion: sql.cnrm.cloud.google.com/v1beta1\nkind: SQLInstance\n"
        "metadata: {name: db}\nspec:\n  replicaConfiguration:\n    password:\n"
        f"      value: {OLD}\n"
    },
    "pulumi config": pulumi(
        "nodejs",
        "index.ts",
        f'{TYPESCRIPT}const a = new pulumi.Config().require("licence");\n{IMMUTABLE}\n',
        f"shop:licence: {OLD}",
    ),
    "pulumi constant": pulumi(
        "nodejs", "index.ts", f'{TYPESCRIPT}const a = "{OLD}";\n{IMMUTABLE}\n'
    ),
    "pulumi input": pulumi(
        "python",
        "__main__.py",
        "import pulumi, pulumi_aws as aws\n"
        f'aws.rds.Instance("db", password="{OLD}",\n'
        '    opts=pulumi.ResourceOptions(ignore_changes=["password"]))\n',
    ),
    "team message": team_rule(
        expression=f"{VALUE}.endsWith('d')", messageExpression=f"{VALUE}.substring(0, 8)"
    ),
    "team error": team_rule(
        expression=f"{VALUE}.endsWith('d') || {{'a': true}}[{VALUE}.substring(0, 8)]"
    ),
}
# As the first release gave them. Stored overrides and comments hold them.
FINGERPRINTS = {
    "env": "f6ffecb3993c4206",
    "url": "fba43ffaaa4043fc",
    "token": "7e2842b2a21bf561",
    "secret": "f565dffd4707456b",
    "config connector": "f7c1ef0e71cd4c7d",
    "pulumi config": "c1b9179fee2d5ca7",
    "pulumi input": "bf9133ee9287372b",
    "team message": "731e64365af2b161",
}


def outputs_of(pull, report, capsys):
    print_report(report)
    print_plan(report)
    history = Replay((PastChange(pull.head, "2024-01-01", "Subject", report),))
    excerpts = {pull.head: excerpts_of(Repository(pull.repo.folder), report)}
    patches = {finding.path: "@@ -1,99 +1,99 @@\n" + " x\n" * 99 for finding in report.findings}
    return {
        "terminal": capsys.readouterr().out,
        "json": render_json(report),
        "sarif": render_sarif(report),
        "markdown": render_markdown(report),
        "annotations": render_annotations(report),
        "inline": repr(
            [inline_comment(finding, patches, Links("")) for finding in report.findings]
        ),
        "page": replay_page(history, "shop", excerpts),
        "plan page": plan_page(report, "shop"),
        "report": repr(report),
    }


def leaking(outputs):
    signs = "canary", base64.b64encode(b"canary").decode()
    return [name for name, text in outputs.items() if any(sign in text for sign in signs)]


@pytest.mark.parametrize("name", PLANTED)
def test_no_output_shows_a_planted_secret(change, capsys, name):
    pull = change(PLANTED[name], edited(PLANTED[name], OLD, NEW))
    report = pull.review()

    assert report.findings or (name == "team error" and report.unchecked)
    assert leaking(outputs_of(pull, report, capsys)) == []
    if name in FINGERPRINTS:
        assert [finding.fingerprint for finding in report.findings] == [FINGERPRINTS[name]]


def test_the_key_and_a_harmless_neighbour_stay_readable(report):
    base = {"job.yaml": job(f"env: [{{name: DB_PASSWORD, value: {OLD}}}, {{name: A, value: one}}]")}
    (finding,) = report(base, edited(base, OLD, NEW, "one", "two")).findings

    assert "env[DB_PASSWORD].value` changes" in finding.message
    assert "goes from `one` to `two`" in finding.message
    assert "[{name: DB_PASSWORD, value: •••}, {name: A, value: two}]" in finding.excerpt


@pytest.mark.parametrize("place", [ENV + "admin", "args: [--password, admin]"], ids=["env", "flag"])
def test_a_weak_password_is_hidden_by_its_place_and_spoils_no_name(report, place):
    base = {"job.yaml": job(place)}
    (finding,) = report(base, edited(base, "admin", "migrate")).findings

    assert "`Job migrate`" in finding.message
    assert ("admin" in finding.message, "migrate" in finding.excerpt) == (False, False)


def test_a_team_rules_error_keeps_its_cause_beside_a_secret(report):
    files = team_rule(expression="object.spec.nothing == 1")
    (unchecked,) = report({SETTINGS: files[SETTINGS]}, files).unchecked
    assert "nothing" in unchecked.reason


@pytest.mark.parametrize(
    "text",
    [
        CONFIG_MAP.replace("\n  owner: shop", " {port: 80}"),
        secret(OLD).replace("{name: db}", "\n  name: db\n  labels: {port: 80}"),
        f"{CONFIG_MAP}  password: {OLD}\n  port: 80\n",
    ],
    ids=["flow data", "a Secret's label", "beside a password"],
)
def test_a_fix_on_a_line_without_a_secret_is_offered(change, capsys, text):
    pull = change({"b.txt": ""}, {"a.yaml": text})
    report = pull.review()

    assert "•" not in pull.assert_fix_clears(report.findings[0], report)["a.yaml"]
    assert leaking(outputs_of(pull, report, capsys)) == []


def test_an_insertion_repeats_the_neighbour_that_is_no_secret(change):
    base = DEPLOYMENT.replace("  template:", "  replicas: 3\n  token: ghp_canary12345\n  template:")
    pull = change({"a.yaml": base}, {"a.yaml": base.replace("  replicas: 3\n", "")})
    report = pull.review()

    assert "canary" not in repr(report.findings[0].fix)
    pull.assert_fix_clears(report.findings[0], report)


def test_the_log_and_sentry_get_no_secret(capsys, monkeypatch):
    from bot.server import logs, sentry

    line = f"refused:\nghs_{OLD * 4} at https://x:{OLD}@example.com/a.git"
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    logs.start_logs("json")
    logging.getLogger("shop").warning(line, extra={"token": OLD, "path": "db/secret.yaml"})
    logged = json.loads(capsys.readouterr().err)
    event = sentry._redacted({"logentry": {"params": [line, repr(line)]}}, None)

    assert logged["event"] == "refused:\n••• at https://x:•••@example.com/a.git"
    assert (logged["token"], logged["path"]) == ("•••", "db/secret.yaml")
    assert "canary" not in repr(event)
