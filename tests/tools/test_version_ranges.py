"""Version ranges, against helm's own `semverCompare`."""

import itertools
import json
import os
import random
import subprocess

import pytest

from bot.model.kubernetes.versions import is_within, newest_within
from bot.tools import programs

OPERATORS = ["", "", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^"]
LABELS = ["", "", "", "-0", "-rc.1", "-rc.2", "-rc.10", "+b1", "-a+b"]
VERSIONS = [
    *(
        f"{major}.{minor}.{patch}{label}"
        for major, minor, patch in itertools.product("012", repeat=3)
        for label in ("", "-rc.2")
    ),
    *["v1.1.1", "01.02.00", "1", "1.2", "1.1.1+b2", "0.0.0-0", "1.0.0-0", "1.1.0-rc.10", "1.1-a"],
]
TEMPLATE = """\
rows:
{{- range $range := .Values.ranges }}
- "{{ range $.Values.versions }}{{ semverCompare $range . | ternary "y" "n" }}{{ end }}"
{{- end }}
"""


def generated_ranges(count):
    pick = random.Random(1)

    def bound():
        parts = pick.choices(["0", "0", "1", "1", "2", "01", "x", "*"], k=pick.choice([1, 2, 3, 3]))
        return pick.choice(["", "", "", "v"]) + ".".join(parts) + pick.choice(LABELS)

    def terms():
        if pick.random() < 0.1:
            return f"{bound()} - {bound()}"
        return pick.choice([" ", ",", ", ", " , "]).join(
            pick.choice(OPERATORS) + pick.choice(["", "", " "]) + bound()
            for _ in range(pick.choice([1, 1, 2]))
        )

    return [" || ".join(terms() for _ in range(pick.choice([1, 1, 1, 2]))) for _ in range(count)]


def ask_helm(folder, ranges, versions):
    """For each range, a `y` or `n` for each version. None where helm cannot read one."""
    (folder / "templates").mkdir(exist_ok=True)
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: oracle\nversion: 1.0.0\n")
    (folder / "values.yaml").write_text(json.dumps({"ranges": ranges, "versions": versions}))
    (folder / "templates/rows.yaml").write_text(TEMPLATE)
    run = subprocess.run([programs.find("helm"), "template", folder], capture_output=True)
    return None if run.returncode else run.stdout.decode().split('"')[1::2]


def test_generated_ranges_admit_what_helm_admits(tmp_path):
    ranges = generated_ranges(int(os.environ.get("RANGES", 400)))
    differences = [
        (version, constraint, answer)
        for constraint, row in zip(ranges, ask_helm(tmp_path, ranges, VERSIONS), strict=True)
        for version, answer in zip(VERSIONS, row, strict=True)
        if is_within(version, constraint) is not (answer == "y")
    ]
    assert differences[:20] == []


@pytest.mark.parametrize(
    "constraint",
    ["latest", "1.2.3.4", ">=1 ||", "1,", ">=1<2", "==1.0.0", "1.0.0-01", "${VERSION}", "1 -2"],
)
def test_what_helm_cannot_read_has_no_answer(tmp_path, constraint):
    assert ask_helm(tmp_path, [constraint], ["1.0.0"]) is None
    assert is_within("1.0.0", constraint) is None


@pytest.mark.parametrize(
    ("constraint", "newest"),
    [("", "1.2.3"), ("*-0", "1.3.0-rc.1"), ("!=1.2.3", "1.02.0"), ("<=1.2", "1.2.3"), ("2", None)],
)
def test_the_newest_version_in_a_range(constraint, newest):
    assert newest_within(["1.02.0", "1.3.0-rc.1", "latest", "1.2.3"], constraint) == newest
