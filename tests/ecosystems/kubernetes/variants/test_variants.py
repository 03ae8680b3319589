"""A chart's edited lines are run with the values that lead to them."""

import re
import shlex
import subprocess

import pytest

from bot.ecosystems.kubernetes.variants import exploration
from bot.tools import programs
from tests.support.charts import NO_BUMPS

VALUES = """\
enabled: false
mode: plain
hosts: []
annotations: {}
maxBytes: 4096
sidecar: {}
  # image: shop/sidecar:1
env: []
"""
PATH = "chart/templates/extra.yaml"
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: extra\n"
POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: extra
spec:
  containers:
    - name: main
      image: shop/api:1
"""


def chart(template=None, values=VALUES, **more):
    files = {
        "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "chart/values.yaml": values,
        "chart/templates/main.yaml": SETTINGS.replace("extra", "main"),
        **{f"chart/templates/{name}.tpl": text for name, text in more.items()},
    }
    return NO_BUMPS | files | ({PATH: template} if template else {})


def behind(condition, text):
    return f"{{{{- if {condition} }}}}\n{text}{{{{- end }}}}\n"


FAULTS = {
    "a nil pointer": (
        behind(".Values.enabled", SETTINGS + "data: {a: '{{ .Values.tls.secret }}'}\n"),
        ("render-failed", "error", "--set enabled=true", "nil pointer"),
    ),
    "the wrong dot in a loop": (
        SETTINGS + "data:\n{{- range .Values.hosts }}\n  {{ . }}: {{ .Values.mode }}\n{{- end }}\n",
        ("render-failed", "warning", "hosts=", "can't evaluate field Values"),
    ),
    "a key twice, under a literal that the template compares with": (
        SETTINGS + "data:\n  a: one\n" + behind('eq .Values.mode "tls"', "  a: two\n"),
        ("duplicate-key", "warning", "--set mode=tls", "a: one\n  a: two"),
    ),
    "a commented example collides": (
        POD + "{{- with .Values.sidecar }}\n    - name: side\n      image: {{ .image }}\n"
        "      {{- toYaml . | nindent 6 }}\n{{- end }}\n",
        ("duplicate-key", "warning", "shop/sidecar:1", "sidecar:1\n      image:"),
    ),
    "a map is indented too little": (
        SETTINGS + "{{- with .Values.annotations }}\n  annotations:\n"
        "  {{- toYaml . | nindent 2 }}\n{{- end }}\n",
        ("unknown-field", "warning", "annotations=", "annotations:\n  example: "),
    ),
    "two items fuse": (
        POD + "{{- with .Values.hosts }}\n      args: {{ . }}\n{{- end }}\n",
        ("go-printed-value", "warning", "hosts=", "args: [example-a example-b]"),
    ),
    "a large number": (
        SETTINGS + "data:\n  max: {{ .Values.maxBytes | quote }}\n",
        ("go-printed-value", "warning", "maxBytes=8388608", "8.388608e+06"),
    ),
    "digits in a variable": (
        POD + "      env:\n{{- range .Values.env }}\n        - name: {{ .name }}\n"
        "          value: {{ .value }}\n{{- end }}\n",
        ("non-string-value", "warning", "8080", "value: 8080"),
    ),
    "an enum's word that YAML misreads": (
        behind(
            ".Values.enabled",
            "apiVersion: autoscaling.k8s.io/v1\nkind: VerticalPodAutoscaler\nmetadata: {name: a}\n"
            "spec:\n  targetRef: {kind: Deployment, name: a}\n  updatePolicy:\n"
            "    updateMode: {{ .Values.mode }}\n",
        ),
        ("non-string-value", "warning", "--set mode=Off", "updateMode: Off"),
    ),
    "ports without their dashes": (
        POD + "      ports:\n        - containerPort: 80\n{{- range .Values.ports }}\n"
        "        {{- toYaml . | nindent 8 }}\n{{- end }}\n",
        ("render-failed", "warning", "containerPort", "YAML parse error"),
    ),
    "two objects fuse": (
        "{{- range .Values.extraObjects -}}\n---\n{{- toYaml . | nindent 0 -}}\n{{- end }}\n",
        ("duplicate-key", "warning", "extraObjects=", "example-a---"),
    ),
    "a mode that a template keeps in the dot": (
        '{{- $_ := set . "kind" "one" }}\n'
        + behind(".Values.enabled", '{{- $_ := set . "kind" "many" }}\n')
        + behind('eq .kind "many"', SETTINGS + "data: {a: 1}\n"),
        ("non-string-value", "error", "--set enabled=true", "a: 1"),
    ),
    "an API that the cluster may serve": (
        behind('.Capabilities.APIVersions.Has "example.com/v1"', SETTINGS + "data: {a: 1}\n"),
        ("non-string-value", "error", "--api-versions=example.com/v1", "a: 1"),
    ),
}


@pytest.mark.parametrize(("template", "expected"), FAULTS.values(), ids=FAULTS)
def test_a_fault_behind_an_option_is_found_and_its_command_shows_it(
    change, tmp_path, template, expected
):
    rule, severity, flag, shown = expected
    found = change(chart(), chart(template)).review().findings
    (finding,) = (one for one in found if one.rule == rule)
    command = re.search(r"`(helm template [^`]+)`", finding.message)[1]
    for path, text in chart(template).items():
        (tmp_path / "copy" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "copy" / path).write_text(text)
    arguments = [programs.find("helm"), *shlex.split(command)[1:]]
    run = subprocess.run(arguments, cwd=tmp_path / "copy", capture_output=True, text=True, env={})

    assert (finding.severity, finding.path) == (severity, PATH)
    assert flag in command
    assert shown in run.stdout + run.stderr


SOUND = {
    "the chart's own required": behind(
        ".Values.enabled", SETTINGS + 'data: {a: {{ required "a host" .Values.host | quote }}}\n'
    ),
    "the chart's own fail": behind(
        ".Values.enabled", behind("not .Values.hosts", '{{ fail "give hosts" }}\n') + SETTINGS
    ),
    "a field that the user has to fill": behind(
        ".Values.enabled", POD.replace("shop/api:1", "{{ .Values.image }}")
    ),
    "a value of unknown shape": POD
    + "{{- with .Values.more }}\n  {{- toYaml . | nindent 2 }}\n{{- end }}\n",
    "more items after ones that stand as far left as their key": POD
    + "      volumeMounts:\n      - {name: a, mountPath: /a}\n{{- with .Values.more }}\n"
    "      {{- toYaml . | nindent 6 }}\n{{- end }}\n  volumes: [{name: a, emptyDir: {}}]\n",
    "a made-up text that a function refuses": SETTINGS
    + "{{- with .Values.tag }}\ndata: {a: '{{ (semver .).Major }}'}\n{{- end }}\n",
}


@pytest.mark.parametrize("template", SOUND.values(), ids=SOUND)
def test_what_a_variant_itself_brings_about_is_no_finding(report, template):
    assert report(chart(), chart(template)).findings == ()


def test_a_variant_that_drops_a_default_item_is_to_blame_for_its_loss(report):
    values = "volumes: [{name: a, emptyDir: {}}]\n"
    template = POD + "      volumeMounts: [{name: a, mountPath: /a}]\n"
    template += "  volumes:\n    {{- toYaml .Values.volumes | nindent 4 }}\n"
    assert report(chart(values=values), chart(template, values)).findings == ()


def test_an_edit_behind_an_option_is_in_the_plan(report):
    before = behind(".Values.enabled", SETTINGS + "data: {a: one}\n")
    result = report(chart(before), chart(before.replace("one", "two")))

    assert [(it.resource, it.targets) for it in result.plan] == [
        ("ConfigMap extra", ("chart --set enabled=true",))
    ]
    assert (result.unchanged, result.unchecked) == ((), ())


def test_an_update_behind_an_option_is_judged(report):
    before = behind(".Values.enabled", SETTINGS + "immutable: true\ndata: {a: one}\n")
    (finding,) = report(chart(before), chart(before.replace("one", "two"))).findings
    assert (finding.rule, finding.severity) == ("immutable-field", "error")


def test_nobody_upgrades_with_an_option_that_is_new(report):
    before = SETTINGS + "immutable: true\ndata:\n  a: one\n"
    after = before + behind(".Values.verbose", "  b: two\n")
    assert report(chart(before), chart(after, VALUES + "verbose: false\n")).findings == ()


def test_an_edit_to_a_helper_reaches_the_lines_that_include_it(report):
    template = behind(
        ".Values.enabled", SETTINGS + 'data:\n  {{- include "shop.data" . | nindent 2 }}\n'
    )
    helper = '{{- define "shop.data" -}}\nmode: {{ .Values.mode }}\n{{- end }}\n'
    after = helper.replace("{{- end", "retries: 3\n{{- end")
    (finding,) = report(chart(template, _data=helper), chart(template, _data=after)).findings
    assert (finding.rule, finding.path, finding.line) == (
        "non-string-value",
        "chart/templates/_data.tpl",
        3,
    )


def test_an_edit_to_a_default_reaches_the_lines_that_read_it(report):
    template = behind(".Values.enabled", SETTINGS + "data:\n  mode: {{ .Values.mode }}\n")
    (finding,) = report(chart(template), chart(template, VALUES.replace("plain", "'1.5'"))).findings
    assert (finding.rule, finding.path) == ("non-string-value", "chart/values.yaml")


def test_a_line_that_no_values_run_is_unchecked(report):
    template = SETTINGS + behind('eq .Chart.Name "other"', "data:\n  a: one\n")
    (gap,) = report(chart(), chart(template)).unchecked
    assert (gap.path, gap.reason) == (PATH, "no values were found that run lines 6-7")


def test_a_chart_that_refuses_its_defaults_is_checked_with_what_it_asks_for(report):
    before = SETTINGS + 'data:\n  token: {{ required "a token" .Values.token | quote }}\n'
    result = report(chart(before), chart(before + "  retries: 3\n"))
    assert ([it.rule for it in result.findings], result.unchecked) == (["non-string-value"], ())


def test_a_new_guard_refuses_what_base_made_a_case_of(report):
    values = "hosts: [a.example.com]\n"
    before = SETTINGS + behind(".Values.hosts", 'data: {a: {{ join "," .Values.hosts }}}\n')
    guard = behind("not .Values.hosts", '{{ fail "give hosts" }}\n')
    after = SETTINGS + guard + 'data: {a: {{ join "," .Values.hosts }}}\n'
    (finding,) = report(chart(before, values), chart(after, values)).findings
    assert (finding.rule, finding.severity) == ("render-failed", "warning")
    assert "hosts=[]" in finding.message


def test_a_setting_that_stops_reaching_the_output(report):
    before = behind(".Values.enabled", SETTINGS + "data:\n  mode: {{ .Values.mode }}\n")
    (finding,) = report(
        chart(before), chart(before.replace("{{ .Values.mode }}", "plain"))
    ).findings
    assert (finding.rule, finding.path, finding.line) == ("value-no-longer-read", PATH, 7)


def test_a_budget_that_runs_out_is_reported(report, monkeypatch):
    monkeypatch.setattr(exploration, "MAX_VARIANTS", 2)
    options = "".join(behind(f".Values.option{n}", f"  a{n}: one\n") for n in range(4))
    reasons = [
        gap.reason for gap in report(chart(), chart(SETTINGS + "data:\n" + options)).unchecked
    ]
    assert any("more options than can be tried" in reason for reason in reasons)


def test_a_helper_in_an_ordinary_file_may_include_a_file(report):
    checksum = '{{ include (print $.Template.BasePath "/main.yaml") . | sha256sum | quote }}'
    pod = f'{{{{- define "shop.data" }}}}\n  sum: {checksum}\n{{{{- end }}}}\n'
    before = SETTINGS + 'data:\n  {{- include "shop.data" . }}\n'
    after = before + behind(".Values.enabled", "  a: 1\n")
    result = report(chart(before, pod=pod), chart(after, pod=pod))
    assert ([it.rule for it in result.findings], result.unchecked) == (["non-string-value"], ())


def test_a_missing_subchart_does_not_excuse_an_option_that_breaks_the_yaml(report):
    needs = "dependencies: [{name: db, version: 1.0.0, repository: 'https://127.0.0.1:1'}]\n"
    described = {"chart/Chart.yaml": chart()["chart/Chart.yaml"] + needs}
    after = SETTINGS + behind(".Values.enabled", "data: a: b\n")
    (finding,) = report(chart(SETTINGS) | described, chart(after) | described).findings
    assert (finding.rule, finding.severity) == ("render-failed", "warning")


def test_a_setting_that_another_option_still_reads_is_not_lost(report):
    other = {"chart/templates/other.yaml": behind(".Values.hosts", "# {{ .Values.mode }}\n")}
    before = behind(".Values.enabled", SETTINGS + "data:\n  mode: {{ .Values.mode }}\n")
    after = before.replace("{{ .Values.mode }}", "plain")
    assert report(chart(before) | other, chart(after) | other).findings == ()
