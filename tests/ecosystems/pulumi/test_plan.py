"""What the Plan says of a change to a Pulumi program."""

import pytest

from tests.support.accounting import assert_accounted_for
from tests.support.pulumi import project
from tests.support.reviews import edited
from tests.support.rule_fixtures import load_cases

DB, QUEUE = "aws:rds:Instance db", "aws:sqs:Queue jobs"
LIBRARY = 'import * as platform from "@acme/platform";\n'
MANIFEST = '{"description": "A shop", "dependencies": {"@pulumi/aws": "7.1.0"}}\n'


def database(inputs='engine: "postgres"', options="", name='"db"'):
    return f"const db = new aws.rds.Instance({name}, {{{inputs}}}, {{{options}}});\n"


def queue(inputs="", options=""):
    return f'new aws.sqs.Queue("jobs", {{{inputs}}}, {{{options}}});\n'


def component(options="", name='"shop"'):
    return f"""
class Shop extends pulumi.ComponentResource {{
  constructor(name, opts) {{ super("acme:Shop", name, {{}}, opts); {queue("", "parent: this")} }}
}}
new Shop({name}, {{{options}}});
"""


def provider(region):
    return f'const other = new aws.Provider("other", {{region: "{region}"}});\n'


def actions(report):
    return {entry.resource: entry.action for entry in report.plan}


@pytest.fixture
def review(report):
    def accounted(base, head):
        result = report(base, head)
        assert_accounted_for(base, head, result)
        return result

    return accounted


@pytest.fixture
def edit(review):
    def of_code(before, after, runtime="nodejs"):
        base, head = project(runtime, before), project(runtime, after)
        return review(base, {path: text for path, text in head.items() if text != base[path]})

    return of_code


RETAINED, IGNORING = "retainOnDelete: true", 'ignoreChanges: ["engine"]'
ONE_ENTRY = {
    "a new resource": ("", database(), "create", ""),
    "a removal": (database(), "", "delete", ""),
    "an edit in place": (database("port: 1"), database("port: 2"), "update", ""),
    "a create-only input": (database(), database('engine: "mysql"'), "replace", "`engine` forces"),
    "replaceOnChanges": (
        database("port: 1"),
        database("port: 2", 'replaceOnChanges: ["port"]'),
        "replace",
        "`replaceOnChanges` covers `port`",
    ),
    "a rename": (database(name='"old"'), database(), "replace", "it was `aws:rds:Instance old`"),
    "a retained rename": (
        database(options=RETAINED, name='"old"'),
        database(),
        "replace",
        "The old one is retained",
    ),
    "a retained removal": (database(options=RETAINED), "", "unknown", "is retained"),
    "a provider in another region": (
        provider("us-east-1") + database(),
        provider("us-east-1") + database(options="provider: other"),
        "replace",
        "its provider's `region`",
    ),
    "another provider in the same region": (
        provider("eu-west-1") + database(),
        provider("eu-west-1") + database(options="provider: other"),
        "unknown",
        "another provider",
    ),
    "an unknown create-only input": (
        database(),
        database("engine: process.env.A"),
        "unknown",
        "the edit to `engine`",
    ),
    "an unknown input that updates in place": (
        database("port: process.env.A"),
        database("port: process.env.B"),
        "update",
        "",
    ),
    "an unknown condition": (
        database(),
        f"if (process.env.A) {{ {database()} }}",
        "unknown",
        "edited condition",
    ),
    "protection": (database(), database(options="protect: true"), "update", ""),
    "an input that is no longer ignored": (
        database(options=IGNORING),
        database(),
        "unknown",
        "no longer ignores `engine`",
    ),
}


@pytest.mark.parametrize(("before", "after", "action", "reason"), ONE_ENTRY.values(), ids=ONE_ENTRY)
def test_what_happens_to_a_resource(edit, before, after, action, reason):
    (entry,) = edit(before, after).plan

    assert (entry.resource, entry.action, entry.paths) == (DB, action, ("index.ts",))
    assert entry.environments == ("shop/prod",)
    assert reason in entry.reason and bool(reason) == bool(entry.reason)


NOTHING = {
    "an ignored edit": (database(options=IGNORING), database('engine: "mysql"', IGNORING)),
    "a rename with an alias, and what refers to it": (
        database(name='"old"') + queue("policy: db.arn"),
        database(options='aliases: [{name: "old"}]') + queue("policy: db.arn"),
    ),
    "a component's name": (component(), component(name='"store"')),
    "a lookup": ("", 'aws.rds.Instance.get("db", "id");'),
    "unused code": ("", f"function unused() {{ {database()} }}"),
}


@pytest.mark.parametrize(("before", "after"), NOTHING.values(), ids=NOTHING)
def test_what_changes_nothing_live(edit, before, after):
    result = edit(before, after)

    assert (result.plan, result.unchanged) == ((), ("index.ts",))


def test_a_component_counts_only_through_its_children(edit):
    assert actions(edit("", component())) == {QUEUE: "create"}
    assert actions(edit(component(), component("protect: true"))) == {QUEUE: "update"}


def test_an_ignored_input_is_not_among_the_fields(edit):
    before, after = 'engine: "a", port: 1', 'engine: "b", port: 2'
    (entry,) = edit(database(before, IGNORING), database(after, IGNORING)).plan

    assert (entry.action, entry.fields) == ("update", ("port",))


def test_fields_are_in_camel_case_and_a_maps_keys_are_the_users(edit):
    code = 'aws.eks.NodeGroup("a", scaling_config={{"max_size": {0}}}, tags={{"cost_unit": "{0}"}})'
    (entry,) = edit(code.format(1), code.format(2), "python").plan

    assert entry.fields == ("scalingConfig.maxSize", "tags.cost_unit")


def test_without_a_table_an_edit_may_replace(edit):
    code = 'import * as linode from "@pulumi/linode";\nnew linode.Volume("a", {{size: {}}});'
    (entry,) = edit(code.format(4), code.format(8)).plan

    assert (entry.action, entry.fields) == ("unknown", ("size",))


def test_a_replacement_is_followed_to_what_uses_it(edit):
    code = """import * as random from "@pulumi/random";
const suffix = new random.RandomId("suffix", {{byteLength: {}}});
const logs = new aws.s3.Bucket("logs", {{bucket: pulumi.interpolate`logs-${{suffix.hex}}`}});
new aws.ssm.Parameter("where", {{type: "String", value: logs.arn}});
new aws.sns.Topic("apart");
"""
    result = edit(code.format(4), code.format(8))

    assert actions(result) == {
        "random:index:RandomId suffix": "replace",
        "aws:s3:Bucket logs": "replace",
        "aws:ssm:Parameter where": "update",
    }
    assert [(it.rule, it.severity, it.line) for it in result.findings] == [
        ("forced-replacement", "error", 4)
    ]


def test_a_name_that_is_not_known_leaves_both_in_doubt(edit):
    result = edit(database(), database(name="process.env.NAME"))

    assert actions(result) == {DB: "unknown", "aws:rds:Instance *": "unknown"}


def test_nothing_is_deleted_by_a_program_that_cannot_be_read(edit):
    assert actions(edit(database(), "}")) == {DB: "unknown", "stack prod": "unknown"}


def test_a_stack_in_another_region_replaces_what_takes_its_region(review):
    files = project("nodejs", database() + queue('region: "us-west-2"'))
    result = review(files, edited(files, "eu-west-1", "eu-west-2"))

    assert actions(result) == {DB: "replace", "stack prod": "unknown"}
    assert [finding.rule for finding in result.findings] == ["region-changed"]


@pytest.mark.parametrize("removed", ["Pulumi.prod.yaml", "Pulumi.yaml Pulumi.prod.yaml index.ts"])
def test_a_removed_stack_or_project_deletes_nothing(review, removed):
    result = review(project("nodejs", database()), dict.fromkeys(removed.split()))

    (entry,) = result.plan
    assert (entry.resource, entry.action, result.conclusion) == (DB, "unknown", "success")
    assert set(entry.paths) == set(removed.split())


def test_a_new_stack_creates_its_resources(review):
    (entry,) = review(project("nodejs", database()), {"Pulumi.dev.yaml": "config: {}\n"}).plan

    assert (entry.resource, entry.action, entry.environments) == (DB, "create", ("shop/dev",))


def test_a_project_that_moves_changes_nothing(review):
    files = project("nodejs", database(), {"package.json": MANIFEST})
    head = dict.fromkeys(files) | {f"infra/{path}": text for path, text in files.items()}
    result = review(files, head)

    assert (result.plan, set(result.unchanged)) == ((), set(head))


FILES = project(
    "nodejs",
    LIBRARY
    + 'import {zones} from "./sizes";\nplatform.network(zones);\n'
    + "platform.load(`${process.cwd()}/rules.json`);\n",
    {
        "sizes.ts": "export const zones = 2;\n",
        "rules.json": '{"run": 1}\n',
        "package.json": MANIFEST,
        "yarn.lock": '"@pulumi/aws@7":\n  version "7.0.0"\n',
    },
    settings="  aws:profile: one\n  shop:unused: a\n",
)
NOT_SHOWN = {
    "package.json": ("7.1.0", "7.2.0", "other versions"),
    "yarn.lock": ("7.0.0", "7.0.1", "other versions"),
    "sizes.ts": ("zones = 2", "zones = 3", "`network`, which is not followed"),
    "rules.json": ('"run": 1', '"run": 2', "may use `rules.json`"),
    "Pulumi.prod.yaml": ("profile: one", "profile: two", "settings of its providers"),
    "Pulumi.yaml": ("runtime:", "backend: {url: 's3://other'}\nruntime:", "`backend`"),
}


@pytest.mark.parametrize("path", NOT_SHOWN)
def test_a_file_is_not_unchanged_where_that_was_not_shown(review, path):
    old, new, reason = NOT_SHOWN[path]
    result = review(FILES, edited(FILES, old, new))

    (entry,) = result.plan
    assert (entry.action, entry.paths, result.unchanged) == ("unknown", (path,), ())
    assert reason in entry.reason


def test_an_edit_to_a_package_may_matter_to_callers_that_are_not_seen(review):
    code = 'import * as aws from "@pulumi/aws";\nexport const engine = "postgres";\n'
    files = {"package.json": MANIFEST, "index.ts": code}
    result = review(files, edited(files, "postgres", "mysql"))

    assert (actions(result), result.unchanged) == ({"stack": "unknown"}, ())


def test_comments_and_descriptions_change_nothing(review):
    head = edited(FILES, "A shop", "Our shop", "export const", "// why\nexport const")
    head |= edited(FILES, "runtime:", "description: A\nruntime:", "config:", "# why\nconfig:")
    result = review(FILES, head)

    assert (result.plan, set(result.unchanged)) == ((), set(head))


def test_a_broken_stack_file_is_listed_once(review):
    result = review(project("nodejs", database()), {"Pulumi.prod.yaml": "config: [\n"})

    assert [gap.path for gap in result.unchecked].count("Pulumi.prod.yaml") == 1


def test_a_stack_file_without_a_project_is_unchecked(review):
    result = review({"README": "a"}, {"settings/Pulumi.prod.yaml": "config: {}\n"})

    assert [gap.path for gap in result.unchecked] == ["settings/Pulumi.prod.yaml"]


ACTIONS = {
    "forced-replacement": {"replace", "unknown"},
    "protected-resource": {"delete", "replace"},
    "region-changed": {"replace", "unknown"},
    "replacement-name-clash": {"replace"},
    "stateful-removed": {"delete"},
    "urn-changed": {"replace"},
}
FIRING = [case for case in load_cases() if case.expect and case.rule in ACTIONS]


@pytest.mark.parametrize("case", FIRING, ids=lambda case: f"{case.rule}: {case.name}")
def test_the_plan_agrees_with_each_finding(report, case):
    result = report(case.base, case.head, history=case.history)

    for finding in (finding for finding in result.findings if finding.rule in ACTIONS):
        assert actions(result)[finding.resource] in ACTIONS[finding.rule]
