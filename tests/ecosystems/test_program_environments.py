"""What a rule is told about the things that Pulumi programs and operators may make."""

import pytest

from bot.model import Answer, Depth, Effect, KubernetesObject, PulumiResource, Rule, Severity
from bot.review import pipeline
from tests.support.pulumi import project
from tests.support.samples import CONFIG_MAP

YES, NO, CANNOT_TELL = Answer
SDK = 'import * as k8s from "@pulumi/kubernetes";\n'
BUCKET = 'new aws.s3.Bucket("logs");\n'
SECRET = 'new k8s.core.v1.Secret("db", {metadata: {name: "db"}});\n'


@pytest.fixture
def answers(report, monkeypatch):
    """Asks on behalf of each resource of a type that the change adds."""

    def collect(base, head, resource_class, type_, question):
        given = []
        rule = Rule("asks", "It asks.", Severity.ERROR, Effect.LOOPS)

        @rule.on_change(resource_class, type_)
        def check(change, review):
            given.append(question(review, change.after))
            return ()

        monkeypatch.setattr(pipeline, "load_rules", lambda: {rule.id: rule})
        report(base, head)
        return given

    return collect


def has(*what):
    return lambda review, resource: review.head.environment_of(resource).has(*what)


def with_a_queue(files):
    return {"index.ts": files["index.ts"] + 'new aws.sqs.Queue("jobs");\n'}


PROGRAMS = {
    "nothing": ("", NO),
    "the resource": (BUCKET, YES),
    "another name": (BUCKET.replace("logs", "media"), NO),
    "a lookup": ('aws.s3.Bucket.get("logs", "id");\n', NO),
    "unused code": (f"function unused() {{ {BUCKET} }}\n", NO),
    "another stack": (f'if (pulumi.getStack() == "dev") {{ {BUCKET} }}\n', NO),
    "an unknown condition": (f"if (process.env.A) {{ {BUCKET} }}\n", CANNOT_TELL),
    "an unknown name": (BUCKET.replace('"logs"', "process.env.A"), CANNOT_TELL),
    "a library": ('import * as kit from "@acme/kit";\nkit.storage();\n', CANNOT_TELL),
    "a package's component": (
        'import * as awsx from "@pulumi/awsx";\nnew awsx.cloudtrail.Trail("a");\n',
        CANNOT_TELL,
    ),
    "a module whose name is not known": ("require(process.env.A);\n", CANNOT_TELL),
    "a file that cannot be read": ('import "./broken";\n', CANNOT_TELL),
}


@pytest.mark.parametrize(("code", "expected"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_stack_says_no_only_where_all_of_it_was_seen(answers, code, expected):
    files = project("nodejs", code, {"broken.ts": "}"})
    question = has("aws:s3:Bucket", "logs")

    assert answers(files, with_a_queue(files), PulumiResource, "aws:sqs:Queue", question) == [
        expected
    ]


def test_a_new_project_had_nothing_in_base(answers):
    def question(review, queue):
        environment = review.base.environment_of(queue)
        return environment.name, environment.has("aws:s3:Bucket")

    files = project("nodejs", BUCKET)
    head = files | with_a_queue(files)

    assert answers({"README": "a"}, head, PulumiResource, "aws:sqs:Queue", question) == [
        ("shop/prod", NO)
    ]


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def go_operator(statement, path="controller.go"):
    return {"go.mod": "require k8s.io/api v0.33.0\n", path: f"func a() {{ {statement} }}\n"}


GO_SECRET = "s := &corev1.Secret{Data: data}"
REPOSITORIES = {
    "a program without Kubernetes": (project("nodejs", BUCKET), NO),
    "a program that makes the kind": (project("nodejs", SDK + SECRET), CANNOT_TELL),
    "a program that makes another": (project("nodejs", SDK + SECRET.replace("Secret", "Pod")), NO),
    "a program that installs a chart": (
        project("nodejs", SDK + 'new k8s.helm.v3.Release("a", {});'),
        CANNOT_TELL,
    ),
    "staging's program": (under("staging", project("nodejs", SDK + SECRET)), NO),
    "a YAML program": (
        {"Pulumi.yaml": "runtime: yaml\nresources: {a: {type: kubernetes:core/v1:Secret}}"},
        CANNOT_TELL,
    ),
    "a program in C#": (
        {
            "Pulumi.yaml": "name: a\nruntime: dotnet\n",
            "Program.cs": 'new Pulumi.Kubernetes.Core.V1.Secret("db");',
        },
        CANNOT_TELL,
    ),
    "a package without a project": (
        {"package.json": '{"dependencies": {"@pulumi/kubernetes": "4"}}', "a.ts": SDK + SECRET},
        CANNOT_TELL,
    ),
    "an operator that builds the kind": (go_operator(GO_SECRET), CANNOT_TELL),
    "an operator that fills one in": (
        go_operator("s := &corev1.Secret{}; controllerutil.CreateOrUpdate(ctx, c, s, fill)"),
        CANNOT_TELL,
    ),
    "an operator that only reads it": (go_operator("c.Get(ctx, key, &corev1.Secret{})"), NO),
    "an operator's test": (go_operator(GO_SECRET, "controller_test.go"), NO),
    "an operator in Rust": (
        {"Cargo.toml": '[dependencies]\nkube = "1"\n', "src/main.rs": "Secret { data }"},
        CANNOT_TELL,
    ),
    "other Go code": (go_operator(GO_SECRET) | {"go.mod": "module a\n"}, NO),
}
NOTES = {"prod/notes.yaml": CONFIG_MAP}


@pytest.mark.parametrize(("files", "expected"), REPOSITORIES.values(), ids=REPOSITORIES)
def test_untouched_code_that_may_make_an_object_leaves_the_question_open(answers, files, expected):
    assert answers(files, NOTES, KubernetesObject, "ConfigMap", has("Secret", "db")) == [expected]


def test_a_lesser_depth_searches_no_code(answers):
    def doubts(review, obj):
        return review.head.environment_of(obj).find("Secret", depth=Depth.OWN_FILES).doubts

    files = project("nodejs", SDK + SECRET) | go_operator(GO_SECRET)

    assert answers(files, NOTES, KubernetesObject, "ConfigMap", doubts) == [["not all was read"]]


def test_a_touched_stack_may_fill_the_cluster_of_a_manifest(answers):
    files = project("nodejs", SDK + SECRET)
    head = NOTES | with_a_queue(files)

    assert answers(files, head, KubernetesObject, "ConfigMap", has("Secret", "db")) == [CANNOT_TELL]
    assert answers(files, head, KubernetesObject, "ConfigMap", has("Secret", "other")) == [NO]


@pytest.mark.parametrize(
    ("code", "others", "expected"),
    [
        (SECRET, {}, YES),
        ("", {}, NO),
        (f"if (process.env.A) {{ {SECRET} }}", {}, CANNOT_TELL),
        ('new k8s.helm.v3.Release("a", {});', {}, CANNOT_TELL),
        ("", NOTES, CANNOT_TELL),
    ],
)
def test_an_object_in_a_program_asks_its_stack(answers, code, others, expected):
    files = project("nodejs", SDK + code, others)
    head = {"index.ts": files["index.ts"] + 'new k8s.core.v1.ConfigMap("a", {data: {}});'}

    assert answers(files, head, KubernetesObject, "ConfigMap", has("Secret", "db")) == [expected]
