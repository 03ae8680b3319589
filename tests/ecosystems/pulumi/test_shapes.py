"""The ways in which real programs build names, inputs and options."""

import pytest

from bot.model import Reach, State
from tests.support.pulumi import declared, project, resources

SETTINGS = """\
  shop:prefix: acme
  shop:count: "2"
  shop:logs: true
  shop:teams: [{name: red}, {name: blue}]
  shop:token: {secure: AAAB}
"""
GO_NAMES = 'package names\n\nconst (\n\tPrefix = "acme"\n\tLogs = Prefix + "-logs"\n)\n'

# The runtime, the code, the logical names that it makes, and any other files.
SHAPES = {
    "ts constant in another file": (
        "nodejs",
        'import { LOGS as name } from "./lib"; new aws.s3.Bucket(name);',
        "acme-logs",
        {
            "lib/index.ts": 'export * from "./names.js";',
            "lib/names.ts": 'const p = "acme"; export const LOGS = `${p}-logs`;',
        },
    ),
    "ts default export and enum": (
        "nodejs",
        'import names from "./names"; enum E { A = "a" }; new aws.s3.Bucket(names.one + E.A);',
        "xa",
        {"names.ts": 'export default { one: "x" } as const;'},
    ),
    "js require": (
        "nodejs",
        'const { make } = require("./make"); make("a"); require("./other")("b");',
        "a b",
        {
            "make.js": 'const s3 = require("@pulumi/aws/s3"); exports.make = n=>new s3.Bucket(n)',
            "other.js": 'module.exports = function (n) { require("./make").make(n); };',
        },
    ),
    "ts exported async entry": (
        "nodejs",
        'export = async () => { new aws.s3.Bucket(await f()) }; async function f() { return "a" }',
        "a",
    ),
    "ts settings": (
        "nodejs",
        """
        const config = new pulumi.Config();
        for (let i = 0; i < config.requireNumber("count"); i++)
            new aws.s3.Bucket(`${config.require("prefix")}-${pulumi.getStack()}-${i}`);
        if (config.getBoolean("logs")) new aws.s3.Bucket(config.get("none") ?? "logs");
        if (pulumi.getStack() !== "prod") new aws.s3.Bucket("scratch");
        config.requireObject<any[]>("teams").forEach(({ name }) => new aws.s3.Bucket(name));
        new aws.s3.Bucket(new pulumi.Config("aws").require("region"));
        """,
        "acme-prod-0 acme-prod-1 logs red blue eu-west-1",
    ),
    "ts loops": (
        "nodejs",
        """
        for (const n of ["a", "skip", "b"]) { if (n === "skip") continue; new aws.s3.Bucket(n); }
        ["c", "x"].filter(n => n != "x").map((n, i) => new aws.s3.Bucket(`${n}${i}`));
        for (const [k, v] of Object.entries({ d: "1" })) new aws.s3.Bucket([k, v].join("-"));
        for (const k in { E: 1 }) new aws.s3.Bucket(k.toLowerCase());
        const later = []; later.push("f"); for (const n of [...later, "g"]) new aws.s3.Bucket(n);
        """,
        "a b c0 d-1 e f g",
    ),
    "ts switch and defaults": (
        "nodejs",
        """
        function size(stack: string) {
            switch (stack) { case "qa": case "prod": return "l"; default: return "s"; }
        }
        function make({ name, suffix = "data" }: any, tier = size(pulumi.getStack())) {
            new aws.s3.Bucket(`${name}-${suffix}-${tier}`);
        }
        make({ name: "a" }); make({ name: "b", suffix: "logs" }, "m");
        """,
        "a-data-l b-logs-m",
    ),
    "ts classes": (
        "nodejs",
        """
        abstract class Base extends pulumi.ComponentResource {
            static SEP = "-";
            constructor(type: string, protected readonly id: string) { super(type, id, {}); }
            child(part: string) { return new aws.s3.Bucket(this.prefix + part, {}, {parent: this}) }
            get prefix() { return this.id + Base.SEP; }
        }
        class Store extends Base {
            readonly first = this.child("a");
            constructor(name: string) { super("x:y:Store", name); this.child("b"); }
        }
        new Store("s");
        """,
        "s s-a s-b",
    ),
    "python constants in other files": (
        "python",
        """
        import lib.names
        from lib import make
        from lib.names import *
        make.bucket(lib.names.LOGS)
        make.bucket(name=Names.DATA)
        """,
        "acme-logs data",
        {
            "lib/__init__.py": "",
            "lib/names.py": 'P = "acme"\nLOGS = f"{P}-logs"\nclass Names:\n    DATA = "data"\n',
            "lib/make.py": "from pulumi_aws import s3\nbucket = lambda name: s3.Bucket(name)\n",
        },
    ),
    "python formats": (
        "python",
        """
        names = "%s-%d" % ("a", 1), "{}-{x}".format("b", x=2), "-".join(["c", str(3)])
        for name in (*names, "D_4".lower().replace("_", "-")):
            aws.s3.Bucket(name)
        """,
        "a-1 b-2 c-3 d-4",
    ),
    "python settings": (
        "python",
        """
        config = pulumi.Config()
        [aws.s3.Bucket(f"{config.require('prefix')}-{i}") for i in range(config.get_int("count"))]
        if config.get_bool("logs") and pulumi.get_stack() in ("prod", "qa"):
            aws.s3.Bucket(config.get("none", "logs"))
        elif config.require("never"):
            aws.s3.Bucket("other")
        for team in config.require_object("teams"):
            aws.s3.Bucket(team["name"])
        """,
        "acme-0 acme-1 logs red blue",
    ),
    "python loops": (
        "python",
        """
        sizes = {"a": 1, "b": 2}
        made = {k: aws.s3.Bucket(f"{k}{v}") for k, v in sizes.items() if v > 1}
        for i, (x, y) in enumerate(zip(["c"], ["d"]), start=1):
            aws.s3.Bucket(f"{x}{y}{i}")
        def names():
            yield "e"
        for name in sorted([*names(), "a"]):
            aws.s3.Bucket(name)
        """,
        "b2 cd1 a e",
    ),
    "python classes": (
        "python",
        """
        from dataclasses import dataclass
        @dataclass
        class Args:
            first: str
            second: str = "b"
        class Store(pulumi.ComponentResource):
            def __init__(self, name, args: Args, opts=None):
                super().__init__("x:y:Store", name, None, opts)
                self.name = name
                for part in (args.first, args.second):
                    self._child(part)
            def _child(self, part, **inputs):
                opts = pulumi.ResourceOptions(parent=self)
                aws.s3.Bucket(f"{self.name}-{part}", opts=opts, **inputs)
        def main():
            Store("s", Args("a"))
        if __name__ == "__main__":
            main()
        """,
        "s s-a s-b",
    ),
    "go constants in other packages": (
        "go",
        "s3.NewBucket(ctx, beside, nil)\nmakeLogs(ctx)",
        "data acme-logs",
        {
            "names/names.go": GO_NAMES,
            "other.go": """\
                package main
                import (
                    "example.com/shop/names"
                    store "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
                )
                var beside = later
                const later = "data"
                func makeLogs(ctx *pulumi.Context) { store.NewBucket(ctx, names.Logs, nil) }
                """,
        },
    ),
    "go settings": (
        "go",
        """
        type Team struct{ Name string }
        //main
        cfg := config.New(ctx, "")
        for i := 0; i < cfg.RequireInt("count"); i++ {
            name := fmt.Sprintf("%s-%s-%d", cfg.Require("prefix"), ctx.Stack(), i)
            if _, err := s3.NewBucket(ctx, name, nil); err != nil {
                return fmt.Errorf("bucket: %w", err)
            }
        }
        name := config.Get(ctx, "shop:none")
        if name == "" { name = "logs" }
        switch { case cfg.GetBool("logs"): s3.NewBucket(ctx, name, nil) }
        var teams []Team
        cfg.RequireObject("teams", &teams)
        for _, team := range teams { s3.NewBucket(ctx, team.Name, nil) }
        """,
        "acme-prod-0 acme-prod-1 logs red blue",
    ),
    "go loops and results": (
        "go",
        """
        func split() (string, string, error) { return "e", "f", nil }
        //main
        for _, it := range []struct{ name string; size int }{{"a", 1}, {name: "b", size: 2}} {
            s3.NewBucket(ctx, fmt.Sprint(it.name, it.size), nil)
        }
        for key, value := range map[string]string{"c": "d"} { s3.NewBucket(ctx, key+value, nil) }
        first, second, err := split()
        if err != nil { return err }
        var names []string
        for _, name := range append(names, first, second) { s3.NewBucket(ctx, name, nil) }
        """,
        "a1 b2 cd e f",
    ),
    "go components and receivers": (
        "go",
        """
        type Store struct { pulumi.ResourceState; ctx *pulumi.Context; name string }
        func NewStore(ctx *Context, name string, opts ...pulumi.ResourceOption) (*Store, error) {
            s := &Store{ctx: ctx}
            if err := ctx.RegisterComponentResource("x:y:Store", name, s, opts...); err != nil {
                return nil, err
            }
            s.name = name
            return s, nil
        }
        func (s *Store) With(part string) *Store {
            s3.NewBucket(s.ctx, s.name+"-"+part, nil, pulumi.Parent(s))
            return s
        }
        //main
        store, _ := NewStore(ctx, "s")
        store.With("a").With("b")
        """,
        "s s-a s-b",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_names_are_worked_out(tmp_path, shape):
    runtime, code, names, *others = SHAPES[shape]
    found = resources(tmp_path / "repo", project(runtime, code, *others or [{}], SETTINGS))

    assert [resource.name for resource in found] == names.split()
    assert {resource.reach for resource in found} == {Reach.CERTAIN}
    children = [resource for resource in found if resource.name.startswith("s-")]
    assert all(child.urn.types == ("x:y:Store", "aws:s3:Bucket") for child in children)


OPTIONS = {
    "nodejs": """
        const shared = { protect: true, ignoreChanges: ["tags"] };
        const args: any = { acl: "private" };
        function harden(it: any) { it.forceDestroy = false; }
        harden(args);
        new aws.s3.Bucket("b", args, pulumi.mergeOptions(shared, { ignoreChanges: ["policy"] }));
        args.acl = "too late";
        """,
    "python": """
        shared = pulumi.ResourceOptions(protect=True, ignore_changes=["tags"])
        args = {"acl": "private"}
        args.update(force_destroy=False)
        opts = shared.merge(pulumi.ResourceOptions(ignore_changes=["policy"]))
        aws.s3.Bucket("b", opts=opts, **args)
        args["acl"] = "too late"
        """,
    "go": """
        func shared() []pulumi.ResourceOption {
            ignored := pulumi.IgnoreChanges([]string{"tags"})
            return []pulumi.ResourceOption{pulumi.Protect(true), ignored}
        }
        func harden(it *s3.BucketArgs) { it.ForceDestroy = pulumi.BoolPtr(false) }
        //main
        var args s3.BucketArgs
        args.Acl = pulumi.String("private")
        copied := args
        copied.Acl = pulumi.String("another's")
        harden(&args)
        s3.NewBucket(ctx, "b", &args, append(shared(), pulumi.IgnoreChanges([]string{"policy"}))...)
        """,
}


@pytest.mark.parametrize("runtime", OPTIONS)
def test_inputs_change_in_place_and_options_merge(tmp_path, runtime):
    (bucket,) = resources(tmp_path / "repo", project(runtime, OPTIONS[runtime]))

    assert {field.name: field.value for field in bucket.inputs} == {
        "acl": "private",
        "forceDestroy": False,
    }
    assert bucket.options["ignoreChanges"].texts == ["tags", "policy"]
    assert bucket.options["protect"].value is True


def test_what_is_not_known_stays_so(tmp_path):
    code = """
        const args: any = { both: "x" };
        function fill() { if (process.env.CI) return; args.early = 1; }
        fill();
        if (process.env.A) { args.one = 1; args.each = "same"; }
        else { args.each = "same"; args.both = "y"; }
        new aws.s3.Bucket("b", { ...args, secret: new pulumi.Config().require("token") });
        for (const name of load()) new aws.s3.Bucket(`${name}-logs`);
        """
    bucket, looped = resources(tmp_path / "repo", project("nodejs", code, {}, SETTINGS))

    assert {field.name: field.state for field in bucket.inputs} == {
        "early": State.MAYBE,
        "one": State.MAYBE,
        "each": State.KNOWN,
        "both": State.UNKNOWN,
        "secret": State.UNKNOWN,
    }
    assert (looped.name, looped.reach) == ("*-logs", Reach.CONDITIONAL)


def test_a_yaml_program_reads_settings_and_forward_references(tmp_path):
    program = """\
name: shop
runtime: yaml
config:
  tier: {type: string, default: gold}
  prefix: {type: string}
resources:
  child:
    type: aws:s3/bucket:Bucket
    name: ${name}
    options: {parent: "${above}"}
  above: {type: "aws:s3:Bucket", properties: {policy: {fn::toJSON: {b: 1, a: "$${x}"}}}}
  found: {type: "aws:s3:Bucket", get: {id: theirs}}
variables:
  name: {fn::join: ["-", ["${prefix}", "${tier}", "${pulumi.stack}"]]}
"""
    files = {"Pulumi.yaml": program, "Pulumi.prod.yaml": f"config:\n{SETTINGS}"}
    above, child, found = resources(tmp_path / "repo", files)

    assert (child.name, child.parent, found.is_lookup) == ("acme-gold-prod", above, True)
    assert above.at("policy").text == '{"a":"${x}","b":1}'


@pytest.mark.parametrize(
    "code",
    [
        "def f(n):\n    return [f(n) for _ in range(100)]\nf(1)",
        "for a in range(200):\n  for b in range(200):\n    for c in range(200): aws.s3.Bucket('x')",
        "x = 'ab'\nfor _ in range(200): x = x + x\naws.s3.Bucket(x)",
        "x = [1]\nfor _ in range(200): x = [x, x]\naws.s3.Bucket('b', tags=x)",
        "x = {}\nx['x'] = x\ny = {}\ny['x'] = y\naws.s3.Bucket('b', tags=x if z else y)",
        "n = 2\nfor _ in range(200): n = n * n\naws.s3.Bucket(str(n))",
        "x = " + "[" * 3000 + "]" * 3000,
    ],
)
def test_runaway_code_ends(tmp_path, monkeypatch, code):
    monkeypatch.setattr("bot.ecosystems.pulumi.reading.stacks.MAX_STEPS", 50_000)
    found = declared(tmp_path / "repo", project("python", code))
    (stack,) = found.stacks.values()

    assert stack.is_complete == (not found.failures)


def test_a_condition_on_an_output_is_unknown(tmp_path):
    code = """
        new aws.s3.Bucket("a").tags.apply(tags => {
            if (tags.team === "red") new aws.s3.Bucket("red"); else new aws.s3.Bucket("other");
            for (let i = 0; i < tags.length; i++) new aws.s3.Bucket(`n-${i}`);
        });
        """
    _, *inner = resources(tmp_path / "repo", project("nodejs", code))

    assert [resource.name for resource in inner] == ["red", "other", "n-*"]
    assert {resource.reach for resource in inner} == {Reach.CONDITIONAL}
