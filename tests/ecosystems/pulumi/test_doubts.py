"""An edit to a program is judged, shown to change nothing, or listed as unchecked."""

import pytest

from bot.ecosystems.pulumi.reading.resources import ResourceMaker
from tests.support.pulumi import project
from tests.support.reviews import edited

DB = 'new aws.rds.Instance("db", {engine: "postgres"});\n'
QUEUE = 'new aws.sqs.Queue("jobs", {});\n'
LIBRARY = 'import * as platform from "@acme/platform";\n'
KIT = 'import * as kit from "@acme/pulumi-kit";\n'
KEYS = 'const one = new aws.kms.Key("one"), two = new aws.kms.Key("two");\n'
LODASH = 'import * as _ from "lodash";\n'


def database(name='"db"', engine='"postgres"', more="", options="{}"):
    return f"new aws.rds.Instance({name}, {{engine: {engine}, {more}}}, {options});\n"


def chain(depth, code):
    calls = "".join(f"function f{level}() {{ f{level + 1}(); }}\n" for level in range(depth))
    return f"{calls}function f{depth}() {{ {code} }}\nf0();\n"


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def rules(report):
    return [(finding.rule, finding.severity) for finding in report.findings]


def reasons(report):
    return " | ".join(entry.reason for entry in report.unchecked)


@pytest.fixture
def edit(report):
    return lambda before, after: report(project("nodejs", before), project("nodejs", after))


NESTED = (
    'const all = ["a", "b", "c", "d", "e", "f", "g", "i", "h"].filter(key => process.env[key]);\n'
    f"for (const one of all) for (const other of all) {database('one + other')}"
)
RECURSIVE = f"function make(left) {{ if (left > 0) return make(left - 1); {DB} }}\n"
IN_DOUBT = {
    "a new condition": (DB, f"if (process.env.A) {{ {DB} }}", "edited condition"),
    "another condition": (
        f"if (process.env.A) {{ {DB} }}",
        f"if (!process.env.A) {{ {DB} }}",
        "edited condition",
    ),
    "an early return": (
        f"function make() {{ {DB} }}\nmake();",
        f"function make() {{ if (process.env.A) return; {DB} }}\nmake();",
        "edited condition",
    ),
    "a filter on an unknown list": (
        f'for (const name of process.env.A.split(",")) {{ {database("name")} }}',
        f'for (const name of process.env.A.split(",").slice(1)) {{ {database("name")} }}',
        "cannot be worked out",
    ),
    "a name that becomes unknown": (DB, database("process.env.A"), "an unknown name"),
    "another unknown name": (
        database("process.env.A"),
        database("process.env.B"),
        "cannot be worked out",
    ),
    "an input that becomes unknown": (DB, database(engine="process.env.A"), "force a replacement"),
    "another argument to a library": (
        LODASH + database(engine='_.kebabCase("a")'),
        LODASH + database(engine='_.kebabCase("b")'),
        "force a replacement",
    ),
    "the output of another resource": (
        KEYS + database(more="kmsKeyId: one.arn.apply(arn => arn.slice(4))"),
        KEYS + database(more="kmsKeyId: two.arn.apply(arn => arn.slice(4))"),
        "force a replacement",
    ),
    "an unknown parent": (
        LIBRARY + DB,
        LIBRARY + database(options="{parent: platform.root}"),
        "an unknown name, parent",
    ),
    "a library takes the name": (
        LIBRARY + DB,
        LIBRARY + 'platform.database("db");',
        "unless a library",
    ),
    "a library's component goes": (
        LIBRARY + QUEUE + 'new platform.Database("db");',
        LIBRARY + QUEUE,
        "`Database`, which is not followed",
    ),
    "a library that is named like a provider": (
        KIT + 'kit.databases(["orders", "users"]);',
        KIT + 'kit.databases(["orders"]);',
        "`databases`, which is not followed",
    ),
    "a loop past the limit": (
        f"for (let i = 0; i < 1100; i++) {{ if (i > 1050) {database('`db-${i}`')} }}",
        f"for (let i = 0; i < 1060; i++) {{ if (i > 1050) {database('`db-${i}`')} }}",
        "edited condition",
    ),
    "nested loops past the limit": (
        NESTED,
        NESTED.replace('"h"]', "]"),
        "cannot be worked out",
    ),
    "calls past the limit": (chain(30, DB), chain(30, ""), "not followed"),
    "recursion past the limit": (RECURSIVE + "make(19);", RECURSIVE + "make(18);", "not followed"),
    "a syntax error in base": (DB + "}", QUEUE, "nothing to compare it with"),
    "a syntax error in head": (DB, QUEUE + "}", "syntax error"),
}


@pytest.mark.parametrize("name", IN_DOUBT)
def test_an_edit_in_doubt_is_listed(edit, name):
    before, after, reason = IN_DOUBT[name]
    result = edit(before, after)

    assert result.conclusion == "neutral"
    assert reason in reasons(result)


VAGUE = (
    LIBRARY
    + 'new platform.Network("main", {zones: 2});\n'
    + f"if (process.env.A) {{ {database('process.env.B', 'process.env.C', 'tags: {a: 1}')} }}\n"
)
HARMLESS = {
    "layout": VAGUE.replace(", ", ", // why\n  ").replace('"', "'"),
    "a variable": "const engine = process.env.C;\n"
    + VAGUE.replace("engine: process.env.C", "engine"),
    "a helper": VAGUE.replace("process.env.A", "on()") + "function on() { return process.env.A; }",
    "another resource": VAGUE + QUEUE,
    "an unknown input that updates in place": VAGUE.replace("a: 1", "a: process.env.D"),
    "a call of a utility": LODASH + VAGUE + 'export const label = _.kebabCase("x");',
    "recursion over data": VAGUE + "function sum(n) { return n && n + sum(n - 1); }\nsum(9);",
    "a line in the log": VAGUE + 'console.log("done");',
}


@pytest.mark.parametrize("name", HARMLESS)
def test_what_is_unknown_and_not_edited_is_not_listed(edit, name):
    result = edit(VAGUE, HARMLESS[name])
    assert (result.conclusion, result.findings, reasons(result)) == ("success", (), "")


@pytest.mark.parametrize(
    ("call", "is_hedged"),
    [(LODASH + '_.kebabCase("x");', False), (LIBRARY + 'platform.alarm("x");', True)],
)
def test_a_library_call_does_not_hide_a_removal(edit, call, is_hedged):
    (finding,) = edit(QUEUE + DB, QUEUE + call).findings

    assert finding.rule == "stateful-removed"
    assert ("unless `alarm`" in finding.message) == is_hedged


def test_many_renames_block_like_one(edit):
    def buckets(prefix):
        line = 'new aws.s3.Bucket("{0}-{1}", {{bucket: "acme-{1}"}});\n'
        return "".join(line.format(prefix, number) for number in range(201))

    result = edit(buckets("old") + DB, buckets("new"))

    assert set(rules(result)) == {("urn-changed", "error"), ("stateful-removed", "warning")}


@pytest.mark.parametrize("limit", ["reading.stacks.MAX_STEPS", "evaluation.run.MAX_RESOURCES"])
def test_a_program_past_a_limit_is_listed(edit, monkeypatch, limit):
    monkeypatch.setattr(f"bot.ecosystems.pulumi.{limit}", 1)
    result = edit(QUEUE + DB, QUEUE)

    assert (rules(result), reasons(result)) == ([], "the program is too large to follow to its end")


def test_every_stack_is_read(report):
    stacks = {f"Pulumi.s{number}.yaml": "config: {}\n" for number in range(25)}
    files = project("nodejs", QUEUE, stacks)
    result = report(files, edited(files, "jobs", "work"))

    assert (len(result.targets), result.unchecked) == (26, ())


def test_what_is_unchecked_is_on_the_edited_line(report):
    code = LIBRARY + 'import { zones } from "./sizes";\nplatform.network({ zones });\n'
    files = project("nodejs", code, {"sizes.ts": "// Sizes\n\nexport const zones = 2;\n"})
    (gap,) = report(files, edited(files, "zones = 2", "zones = 3")).unchecked

    assert gap.place == "sizes.ts:3"


def test_a_file_that_the_program_reads_is_an_edit(report):
    code = 'import * as fs from "fs";\n' + database(engine='fs.readFileSync("engine.txt", "utf8")')
    files = project("nodejs", code, {"engine.txt": "postgres", "notes.txt": "a"})

    assert "force a replacement" in reasons(report(files, {"engine.txt": "mysql"}))
    assert report(files, {"notes.txt": "b"}).conclusion == "success"


@pytest.mark.parametrize(
    ("code", "settings", "reason"),
    [
        (LIBRARY + "platform.all();", "  shop:size: one\n", "may read the edited `shop:size`"),
        (KIT + 'kit.config.require("size");', "  shop:size: one\n", "may read the edited"),
        (DB, "environment: [one]\n", "ESC is not read"),
    ],
)
def test_a_setting_that_is_not_followed_is_listed(report, code, settings, reason):
    files = project("nodejs", code, settings=settings)
    assert reason in reasons(report(files, edited(files, "one", "two")))


@pytest.mark.parametrize("folder", ["infra/docs", "test", "examples/shop"])
def test_a_stack_file_shows_that_a_project_is_deployed(report, folder):
    files = under(folder, project("nodejs", DB))
    result = report(files, edited(files, "postgres", "mysql"))

    assert rules(result) == [("forced-replacement", "error")]


def test_examples_without_stack_files_are_named_once(report):
    example = project("nodejs", DB)
    del example["Pulumi.prod.yaml"]
    files = under("examples/one", example) | under("examples/two", example)
    result = report(files, edited(files, "postgres", "mysql"))

    assert [entry.path for entry in result.unchecked] == ["examples"]
    assert (result.findings, result.needs_attention) == ((), False)


def test_a_crash_costs_one_program(report, monkeypatch):
    add = ResourceMaker.add

    def crashing(maker, made):
        if made.span.file.path.startswith("one/"):
            raise KeyError("hunter2")
        add(maker, made)

    monkeypatch.setattr(ResourceMaker, "add", crashing)
    files = under("one", project("nodejs", DB)) | under("two", project("nodejs", DB))
    result = report(files, edited(files, "postgres", "mysql"))

    assert [finding.path for finding in result.findings] == ["two/index.ts"]
    assert [entry.path for entry in result.unchecked] == ["one/Pulumi.yaml"]
    assert reasons(result) == "reading it crashed with `KeyError`, which is a bug in wedgewatch"


def test_a_stack_file_is_not_taken_for_the_values_of_a_chart(report):
    chart = {
        "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        "web/values.yaml": "config: {}\n",
    }
    files = project("nodejs", QUEUE, settings="  shop:size: one\n")
    assert reasons(report(files | chart, edited(files, "one", "two"))) == ""
