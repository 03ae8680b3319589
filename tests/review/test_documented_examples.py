"""The examples of a team's own rules in the docs work as they are written."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.reviews import edited
from tests.support.samples import SETTINGS

DOCS = Path(__file__).parents[2] / "docs"


def manifest(api_version, kind, spec):
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: main}}\nspec: {spec}\n"


@pytest.fixture
def review_with_the_pack(tmp_path):
    page = (DOCS / "writing-a-rule.md").read_text().partition("## A private pack")[2]
    for name, text in re.findall(r"`([\w./]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / "pack" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pack" / name).write_text(text)
    (wheel,) = WheelBuilder(str(tmp_path / "pack")).build(versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")

    def review(pull):
        command = [sys.executable, "-c", "from bot.cli.main import main; main()", "review"]
        command += ["--base", "main", "--head", "change", "--format", "json"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
        run = subprocess.run(command, cwd=pull.repo.folder, env=environment, capture_output=True)
        assert run.stdout, run.stderr
        return json.loads(run.stdout)

    return review


BROKER = manifest("mq.example.com/v1", "Broker", "{}")
QUEUE = {"queue.yaml": manifest("mq.example.com/v1", "Queue", "{broker: main}")}
BROKERS = {
    "a file": {"broker.yaml": BROKER},
    "an untouched chart": {
        "mq/Chart.yaml": "apiVersion: v2\nname: mq\nversion: 1.0.0\n",
        "mq/values.yaml": "name: main\n",
        "mq/templates/broker.yaml": BROKER.replace("main", "{{ .Values.name }}"),
    },
}


@pytest.mark.parametrize("files", BROKERS.values(), ids=BROKERS)
def test_the_private_pack_passes_a_queue_whose_broker_is_there(change, review_with_the_pack, files):
    data = review_with_the_pack(change(files, QUEUE))

    assert (data["conclusion"], data["findings"]) == ("success", [])


@pytest.mark.parametrize("files", BROKERS.values(), ids=BROKERS)
def test_the_private_pack_blocks_a_misspelt_broker(change, review_with_the_pack, files):
    data = review_with_the_pack(
        change(files | QUEUE, edited(QUEUE, "broker: main", "broker: mian"))
    )

    assert data["conclusion"] == "failure"
    (finding,) = data["findings"]
    assert (finding["rule"], finding["line"]) == ("acme-queue-without-broker", 4)
    assert finding["fix"]["edits"][0]["text"] == "spec: {broker: main}\n"


def test_the_settings_examples_fire(report):
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / "team-rules.md").read_text(), re.DOTALL)
    files = {
        "database.yaml": manifest("sql.example.com/v1", "Database", "{storage: 8Gi}"),
        "topic.yaml": manifest("kafka.strimzi.io/v1beta2", "KafkaTopic", "{partitions: 8}"),
        "infra/Pulumi.yaml": "name: shop\nruntime: python\n",
        "infra/__main__.py": """\
import pulumi_aws as aws

aws.lambda_.Function("f", reserved_concurrent_executions=5, tags={"scaling": "none"})
""",
    }
    head = edited(files, ": 8", ": 4", '"none"', '"auto-hourly"')
    findings = report(files | {SETTINGS: "".join(examples)}, head).findings

    assert [(it.rule, it.path) for it in findings] == [
        ("immutable-field", "database.yaml"),
        ("topic-loses-partitions", "topic.yaml"),
        ("perpetual-diff", "infra/__main__.py"),
    ]
    assert "Kafka cannot go below 8 partitions" in findings[1].message
