"""Pulumi programs in each language become the same Resources."""

import pytest

from bot.model import Reach, State
from tests.support.pulumi import project, resources

GO = """package main
import (
	store "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)
func build(ctx *pulumi.Context, owner string, audit bool) {
	name := "logs"
	args := &store.BucketArgs{
		ForceDestroy: pulumi.Bool(true),
		Versioning: &store.BucketVersioningArgs{MfaDelete: pulumi.Bool(false)},
		Tags: pulumi.StringMap{"cost_centre": pulumi.String("7")},
		Policy: pulumi.String(owner),
	}
	if audit {
		args.Acl = pulumi.String("private")
	}
	store.NewBucket(ctx, name, args, pulumi.IgnoreChanges([]string{"tags"}))
}
"""
PYTHON = """import pulumi
from pulumi_aws import s3 as store

def build(owner, audit):
    name = "logs"
    args = dict(force_destroy=True, tags={"cost_centre": "7"}, policy=owner)
    if audit:
        args["acl"] = "private"
    store.Bucket(name, versioning=store.BucketVersioningArgs(mfa_delete=False), **args,
                 opts=pulumi.ResourceOptions(ignore_changes=["tags"]))
"""
TYPESCRIPT = """import { s3 as store } from "@pulumi/aws";
export function build(owner: string, audit: boolean) {
    const name = `logs`;
    const args = { forceDestroy: true, tags: { cost_centre: "7" }, policy: owner } as any;
    if (audit) args.acl = "private";
    new store.Bucket(name, { ...args, versioning: { mfaDelete: false } },
        { ignoreChanges: ["tags"] });
}
"""
JAVASCRIPT = (
    TYPESCRIPT.replace("import { s3 as store } from", "const store = require(")
    .replace('aws";', 'aws").s3;')
    .replace(": string", "")
    .replace(": boolean", "")
    .replace(" as any", "")
)
PROGRAMS = {"main.go": GO, "main.py": PYTHON, "index.ts": TYPESCRIPT, "index.js": JAVASCRIPT}


@pytest.fixture
def read(tmp_path):
    return lambda path, text: resources(tmp_path / "repo", {path: text})


@pytest.mark.parametrize("path", PROGRAMS)
def test_a_constructor_that_nothing_calls(read, path):
    (bucket,) = read(path, PROGRAMS[path])

    assert (bucket.type, bucket.name) == ("aws:s3:Bucket", "logs")
    assert bucket.at("forceDestroy").value is True
    assert bucket.at("versioning.mfaDelete").value is False
    assert bucket.at("tags").value == {"cost_centre": "7"}
    assert bucket.options["ignoreChanges"].texts == ["tags"]
    assert bucket.at("acl").state is State.MAYBE
    assert bucket.at("policy").state in (State.UNKNOWN, State.MAYBE)
    assert bucket.at("website").state is State.ABSENT


@pytest.mark.parametrize("path", PROGRAMS)
def test_a_field_knows_its_line(read, path):
    (bucket,) = read(path, "\n\n" + PROGRAMS[path])
    span = bucket.source.locate(bucket.at("versioning").address)
    assert "ersioning" in span.file.lines(span.line, span.line)


def test_arguments_that_escape_may_hold_anything(read):
    (bucket,) = read("main.go", GO.replace("if audit {", "adjust(args)\n\tif audit {"))
    assert bucket.at("website").state is State.MAYBE


def test_a_yaml_program_resolves_its_variables(read):
    text = """name: infra
runtime: yaml
variables: {access: private}
resources:
  logs:
    type: aws:s3:Bucket
    properties: {acl: "${access}", policy: "${role.arn}"}
    options: {ignoreChanges: [tags]}
"""
    (bucket,) = read("Pulumi.yaml", text)

    assert (bucket.type, bucket.name, bucket.at("acl").value) == (
        "aws:s3:Bucket",
        "logs",
        "private",
    )
    assert bucket.at("policy").state is State.UNKNOWN
    assert bucket.options["ignoreChanges"].texts == ["tags"]


def test_a_program_is_never_run(report, tmp_path):
    marker = tmp_path / "ran"
    result = report({}, {"main.py": f"{PYTHON}\nopen({str(marker)!r}, 'w')\n"})
    assert (result.targets, marker.exists()) == (("python program",), False)


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), (" as ", "\u00a0as\u00a0")])
@pytest.mark.parametrize("path", ["main.py", "index.ts"])
def test_odd_white_space_reads_like_plain(read, path, old, new):
    (bucket,) = read(path, PROGRAMS[path].replace(old, new))
    assert (bucket.type, bucket.name) == ("aws:s3:Bucket", "logs")


@pytest.mark.parametrize("name", ["err", "e", "statErr"])
def test_passing_on_an_error_is_no_condition(tmp_path, name):
    check = f"if {name} := check(); {name} != nil {{ return {name} }}"
    (bucket,) = resources(tmp_path, project("go", f'{check}\ns3.NewBucket(ctx, "logs", nil)'))
    assert bucket.reach is Reach.CERTAIN


def test_a_generator_with_a_destructured_parameter(tmp_path):
    code = """
        function* names({first, rest: [second]}) { yield first; yield* [second]; }
        for (const name of names({first: "a", rest: ["b"]})) new aws.s3.Bucket(name);
    """
    assert [bucket.name for bucket in resources(tmp_path, project("nodejs", code))] == ["a", "b"]


@pytest.mark.parametrize(
    ("statements", "policy"),
    [
        ('args := &s3.BucketArgs{Policy: new("open")}', "open"),
        ('args := &s3.BucketArgs{Policy: new(fmt.Sprintf("%d", int64(7)))}', "7"),
        ('text := "open"; kept := new(text); args := &s3.BucketArgs{Policy: kept}', "open"),
        ('args := new(s3.BucketArgs); args.Policy = "open"', "open"),
        ('args := new(s3.BucketArgs{Policy: "open"})', "open"),
        ('args := &s3.BucketArgs{Policy: new([]string{"open"})}', ["open"]),
        ("use(new([]int), new(map[string]struct{}), new(chan int)); args := new(s3.Args)", None),
    ],
)
def test_new_takes_a_type_or_a_value_in_go(tmp_path, statements, policy):
    files = project("go", f'{statements}\ns3.NewBucket(ctx, "logs", args)')
    (bucket,) = resources(tmp_path, files)
    assert bucket.body.get("policy") == policy
