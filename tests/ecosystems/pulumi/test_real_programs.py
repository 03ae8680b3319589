"""Programs as teams write them. Each works out to a bucket called `shop-logs`."""

import pytest

from bot.model import Reach
from tests.support.pulumi import project, resources
from tests.support.reviews import edited

PYTHON = {
    "a dataclass's hook": """
        from dataclasses import dataclass, field
        @dataclass
        class Area:
            name: str
            parts: list = field(default_factory=list)
            def __post_init__(self):
                self.parts += ["shop", self.name]
        name = "-".join(Area("logs").parts)""",
    "pydantic's validators": """
        from pydantic import BaseModel, Field, field_validator, model_validator
        class Owner(BaseModel):
            name: str = Field(default="shop")
        class Area(BaseModel):
            name: str
            owner: Owner
            @field_validator("name")
            @classmethod
            def lowered(cls, value):
                return value.lower()
            @model_validator(mode="after")
            def prefixed(self):
                self.name = f"{self.owner.name}-{self.name}"
                return self
        name = Area(name="LOGS", owner={}).name""",
    "an enumeration": """
        from enum import Enum
        class Part(str, Enum):
            owner = "shop"
            use = "logs"
        name = "-".join(Part(part).value for part in Part)""",
    "a sort by key": """
        ranked = sorted([("logs", 2), ("shop", 1)], key=lambda pair: pair[1])
        name = "-".join(word for word, _ in ranked)""",
    "recursion": """
        def flat(tree):
            return [tree] if isinstance(tree, str) else [it for one in tree for it in flat(one)]
        name = "-".join(flat([[["shop"]], "logs"]))""",
    "a queue": """
        waiting, name = ["shop", "-", "logs"], ""
        while waiting:
            name += waiting.pop(0)""",
    "slices and patterns": """
        import re
        name = re.sub(r"[^a-z]+", "-", "prod.shop logs".rpartition(".")[-1][:9])""",
    "a file of data": """
        import yaml
        from pathlib import Path
        with open(Path(__file__).parent / "areas.yaml") as file:
            name = yaml.safe_load(file)["areas"][0]""",
    "a class's own state": """
        class Names:
            chosen = None
            @classmethod
            def first(cls, name):
                if cls.chosen is None:
                    cls.chosen = name
                return cls.chosen
        Names.first("shop-logs")
        name = Names.first("other")""",
}
TYPESCRIPT = {
    "a Map and a Set": """
        const owners = new Map([["logs", "shop"]]), seen = new Set<string>();
        for (const [use, owner] of owners) if (!seen.has(use)) seen.add(`${owner}-${use}`);
        const name = [...seen][0];""",
    "a sort that compares": """
        const name = ["logs", "shop"].sort((a, b) => b.localeCompare(a)).join("-");""",
    "find and reduce": """
        const owner = [{ id: 1, name: "shop" }].find((it) => it.id === 1)!.name;
        const name = ["logs"].reduce((whole, part) => `${whole}-${part}`, owner);""",
    "a pattern": 'const name = "shop_logs".replace(/[^a-z0-9]/g, "-");',
    "a JSON file": 'import areas from "./areas.json";\nconst name = areas[0];',
    "a counter": 'let at = 0;\nconst parts = ["shop", "logs"];\n'
    'const name = parts[at++] + "-" + parts[at++];',
}
DATA = {"areas.yaml": "areas: [shop-logs]\n", "areas.json": '["shop-logs"]\n'}
MAKE = {"python": "\n        aws.s3.Bucket(name)", "nodejs": "\n        new aws.s3.Bucket(name);"}
PROGRAMS = {
    **{name: ("python", code) for name, code in PYTHON.items()},
    **{name: ("nodejs", code) for name, code in TYPESCRIPT.items()},
}


@pytest.mark.parametrize(("runtime", "code"), PROGRAMS.values(), ids=PROGRAMS)
def test_the_name_is_worked_out(tmp_path, runtime, code):
    (bucket,) = resources(tmp_path, project(runtime, code + MAKE[runtime], DATA))
    assert (bucket.name, bucket.reach) == ("shop-logs", Reach.CERTAIN)


def in_folder(files):
    return {f"apps/shop/{path}": text for path, text in files.items()}


NAMES_TS = 'export const name = "shop-logs";\nexport const unused = 1;\n'
NAMES_PY = 'name = "shop-logs"\nunused = 1\n'
SHARED = {
    "a workspace package": in_folder(
        project("nodejs", 'import { name } from "@acme/names";\nnew aws.s3.Bucket(name);')
    )
    | {
        "package.json": '{"workspaces": ["apps/*", "packages/*"]}',
        "packages/names/package.json": '{"name": "@acme/names", "main": "dist/index.js"}',
        "packages/names/src/index.ts": 'export * from "./names";\n',
        "packages/names/src/names.ts": NAMES_TS,
    },
    "paths in tsconfig.json": in_folder(
        project("nodejs", 'import { name } from "#lib/names";\nnew aws.s3.Bucket(name);')
    )
    | {
        "apps/shop/tsconfig.json": '{"extends": "../../tsconfig.base.json"}',
        "tsconfig.base.json": '{ // Shared\n"compilerOptions": {"paths": {"#lib/*": ["lib/*"],},}}',
        "lib/names.ts": NAMES_TS,
    },
    "a Python library": in_folder(
        project("python", "from acme.names import name\naws.s3.Bucket(name)")
    )
    | {
        "apps/shop/requirements.txt": "pulumi\n-e ../../libs/common\n",
        "libs/common/pyproject.toml": '[project]\nname = "acme"\n',
        "libs/common/src/acme/names.py": NAMES_PY,
    },
}


@pytest.mark.parametrize("files", SHARED.values(), ids=SHARED)
def test_an_edit_to_shared_code_reaches_the_projects_that_use_it(report, files):
    (finding,) = report(files, edited(files, "shop-logs", "shop-files")).findings
    assert (finding.rule, finding.severity) == ("urn-changed", "error")
    assert "names." in finding.path


@pytest.mark.parametrize("files", SHARED.values(), ids=SHARED)
def test_an_edit_that_no_project_uses_changes_nothing(report, files):
    result = report(files, edited(files, "unused = 1", "unused = 2"))
    assert (result.plan, result.unchecked, len(result.unchanged)) == ((), (), 1)


DATABASES = {
    "nodejs": 'new aws.rds.Instance("db", {{ instanceClass: "a", {} }});\n',
    "python": 'aws.rds.Instance("db", instance_class="a", {})\n',
}
TRANSFORMS = {
    "nodejs": """pulumi.runtime.registerResourceTransform((it) =>
  it.type === "aws:rds/instance:Instance"
    ? { props: { ...it.props, engine: "ENGINE" }, opts: it.opts } : undefined);
""",
    "python": """def with_engine(it):
    if it.type_ == "aws:rds/instance:Instance":
        it.props["engine"] = "ENGINE"
        return pulumi.ResourceTransformationResult(it.props, it.opts)
pulumi.runtime.register_stack_transformation(with_engine)
""",
}


@pytest.mark.parametrize("runtime", TRANSFORMS)
@pytest.mark.parametrize(("engine", "rules"), [("postgres", []), ("mysql", ["forced-replacement"])])
def test_an_input_that_moves_into_a_transform_is_compared(report, runtime, engine, rules):
    written = 'engine: "postgres"' if runtime == "nodejs" else 'engine="postgres"'
    after = TRANSFORMS[runtime].replace("ENGINE", engine) + DATABASES[runtime].format("")
    result = report(project(runtime, DATABASES[runtime].format(written)), project(runtime, after))

    assert ([it.rule for it in result.findings], result.unchecked) == (rules, ())


def test_an_input_that_may_move_into_an_unread_transform_is_unchecked(report):
    after = 'import { safe } from "@acme/kit";\npulumi.runtime.registerStackTransformation(safe);\n'
    before = DATABASES["nodejs"].format("storageEncrypted: true")
    result = report(
        project("nodejs", before), project("nodejs", after + DATABASES["nodejs"].format(""))
    )

    assert (result.findings, result.conclusion) == ((), "neutral")


SITES = """def site(owner, use):
    aws.s3.Bucket(f"{owner}-{use}")

def archive(tenant, kind):
    aws.s3.Bucket(f"{tenant}-{kind}")
"""


@pytest.mark.parametrize("name", ["{use}-{owner}", "{owner}-{use}-data"])
def test_a_rename_is_found_without_a_project(report, name):
    files = {"requirements.txt": "pulumi\n", "sites.py": "import pulumi_aws as aws\n" + SITES}
    (finding,) = report(files, edited(files, "{owner}-{use}", name)).findings
    assert (finding.rule, finding.severity) == ("urn-changed", "warning")
