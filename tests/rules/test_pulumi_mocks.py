"""Python programs run under Pulumi's own mocks, which show what each fix asks of the engine."""

import json
import subprocess
import sys

import pytest

from tests.support.rule_fixtures import load_cases

RUNNER = """
import asyncio, json, runpy, sys
import pulumi
from pulumi.runtime import mocks, stack

class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        return args.name, args.inputs
    def call(self, args):
        return {}

class Monitor(mocks.MockMonitor):
    def RegisterResource(self, request):
        seen[request.name] = {
            "ignoreChanges": list(request.ignoreChanges),
            "aliases": [it.urn.rpartition("::")[2] or it.spec.name for it in request.aliases],
            "noParent": [it.spec.noParent for it in request.aliases],
            "deleteBeforeReplace": request.deleteBeforeReplace,
        }
        seen[request.name]["aliases"] += [it.rpartition("::")[2] for it in request.aliasURNs]
        seen[request.name]["urns"] = list(request.aliasURNs)
        return super().RegisterResource(request)

async def main():
    pulumi.runtime.set_mocks(Mocks(), project="shop", stack="prod", monitor=Monitor(Mocks()))
    runpy.run_path(sys.argv[1], run_name="__main__")
    await stack.wait_for_rpcs()

seen = {}
asyncio.run(main())
print(json.dumps(seen))
"""
ADDON = 'aws.eks.Addon("ebs", addon_name="a", cluster_name="c", service_account_role_arn="arn"{})\n'
IMPORTS = "import pulumi\nimport pulumi_aws as aws\n"
ROLE = ["serviceAccountRoleArn"]

# The program, and what the add-on must then ignore.
ADDONS = {
    "no options and no import": ("import pulumi_aws as aws\n" + ADDON.format(""), ROLE),
    "options of None": (IMPORTS + ADDON.format(", opts=None"), ROLE),
    "a list of its own": (
        IMPORTS + ADDON.format(', opts=pulumi.ResourceOptions(ignore_changes=["tags"])'),
        ["tags", *ROLE],
    ),
    "options that another shares": (
        IMPORTS
        + 'shared = pulumi.ResourceOptions(ignore_changes=["tags"])\n'
        + 'aws.sns.Topic("other", opts=shared)\n'
        + ADDON.format(", opts=shared"),
        ["tags", *ROLE],
    ),
    "the class imported by name": (
        "from pulumi import ResourceOptions as Options\nimport pulumi_aws as aws\n"
        + ADDON.format(", opts=Options(protect=True)"),
        ROLE,
    ),
    "an Args class": (
        IMPORTS
        + 'aws.eks.Addon("ebs", aws.eks.AddonArgs(addon_name="a", '
        + 'cluster_name="c", service_account_role_arn="arn"))\n',
        ROLE,
    ),
}
CASES = {(case.rule, case.name): case for case in load_cases()}


@pytest.fixture
def registered(change, tmp_path):
    def run(base, head):
        pull = change(base, head)
        report = pull.review()
        (finding,) = report.findings
        program = tmp_path / "program.py"
        program.write_text(pull.assert_fix_clears(finding, report)["__main__.py"])
        done = subprocess.run(
            [sys.executable, "-c", RUNNER, program], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("name", ADDONS)
def test_the_engine_is_told_to_ignore_the_input(registered, name):
    program, ignored = ADDONS[name]
    seen = registered({}, {"__main__.py": program})

    assert seen["ebs"]["ignoreChanges"] == ignored
    assert seen.get("other", {"ignoreChanges": ["tags"]})["ignoreChanges"] == ["tags"]


def test_each_round_of_a_loop_gets_its_own_alias(registered):
    case = CASES["urn-changed", "a template in a loop, where the alias is a template too"]
    seen = registered(case.base, case.head)

    assert "red-prod" in seen["prod-red"]["aliases"]
    assert "blue-prod" in seen["prod-blue"]["aliases"]


def test_an_alias_names_the_root_as_the_old_parent(registered):
    program = IMPORTS + 'top = aws.sns.Topic("top")\naws.sqs.Queue("jobs"{})\n'
    moved = program.format(", opts=pulumi.ResourceOptions(parent=top)")
    seen = registered({"__main__.py": program.format("")}, {"__main__.py": moved})["jobs"]

    assert seen["noParent"] == [True] or seen["urns"] == [
        "urn:pulumi:prod::shop::aws:sqs/queue:Queue::jobs"
    ]


def test_a_respelled_path_reaches_the_engine(registered):
    program = IMPORTS + (
        'aws.eks.NodeGroup("pool", cluster_name="c", node_role_arn="r", subnet_ids=[],\n'
        '    scaling_config={"desired_size": 1, "min_size": 1, "max_size": 2},\n'
        '    opts=pulumi.ResourceOptions(ignore_changes=["scaling_config.desired_size"]))\n'
    )
    seen = registered({}, {"__main__.py": program})

    assert seen["pool"]["ignoreChanges"] == ["scalingConfig.desiredSize"]


def test_the_engine_is_told_to_delete_first(registered):
    program = IMPORTS + (
        'aws.iam.Role("a", name="a", assume_role_policy="{}", description="one",\n'
        '    opts=pulumi.ResourceOptions(replace_on_changes=["description"]))\n'
    )
    seen = registered({"__main__.py": program}, {"__main__.py": program.replace("one", "two")})

    assert seen["a"]["deleteBeforeReplace"] is True
