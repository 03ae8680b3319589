"""C# and Java get the same findings and fixes as the other languages."""

import pytest

from tests.support.pulumi import resources
from tests.support.reviews import edited

STACK = {"Pulumi.prod.yaml": "config:\n  shop:engine: postgres\n"}
CSHARP = STACK | {
    "Pulumi.yaml": "name: shop\nruntime: dotnet\n",
    "Program.cs": """using System.Threading.Tasks;
using Pulumi;
using Aws = Pulumi.Aws;

class Program { static Task<int> Main() => Deployment.RunAsync<Shop>(); }

class Shop : Stack
{
    private const string Use = "orders";
    private readonly Config _config = new();

    public Shop()
    {
        var name = $"{Deployment.Instance.StackName}-{Use}";
        var database = new Aws.Rds.Instance(name, new()
        {
            Engine = _config.Require("engine"),
            InstanceClass = "db.t4g.small",
            Tags = { { "cost_centre", "7" } },
        });
        foreach (var site in new[] { "north" })
            new Site(site, new ComponentResourceOptions { DependsOn = { database } });
    }
}
""",
    "Site.cs": """using Pulumi;
using Pulumi.Aws.S3;
using Pulumi.Aws.Ssm;

public class Site : ComponentResource
{
    public Site(string name, ComponentResourceOptions? options = null)
        : base("shop:web:Site", name, options)
    {
        var pages = new Bucket($"{name}-pages", new BucketArgs(),
            new CustomResourceOptions { Parent = this });
        new Parameter($"{name}-where",
            new() { Type = "String", Value = Output.Format($"{pages.Arn}/*") },
            new() { Parent = this });
    }
}
""",
}
JAVA = STACK | {
    "Pulumi.yaml": "name: shop\nruntime: java\n",
    "src/main/java/shop/App.java": """package shop;
import com.pulumi.Context;
import com.pulumi.Pulumi;
import com.pulumi.aws.rds.*;
import com.pulumi.resources.ComponentResourceOptions;
import java.util.*;

public class App {
    private static final String USE = "orders";

    public static void main(String[] args) { Pulumi.run(App::stack); }

    static void stack(Context ctx) {
        var name = ctx.stackName() + "-" + USE;
        var database = new Instance(name, InstanceArgs.builder()
            .engine(ctx.config().require("engine"))
            .instanceClass("db.t4g.small")
            .tags(Map.of("cost_centre", "7"))
            .build());
        for (var site : List.of("north"))
            new Site(site, ComponentResourceOptions.builder().dependsOn(database).build());
    }
}
""",
    "src/main/java/shop/Site.java": """package shop;
import com.pulumi.aws.s3.Bucket;
import com.pulumi.aws.s3.BucketArgs;
import com.pulumi.aws.ssm.*;
import com.pulumi.core.Output;
import com.pulumi.resources.*;

public class Site extends ComponentResource {
    public Site(String name, ComponentResourceOptions options) {
        super("shop:web:Site", name, options);
        var child = CustomResourceOptions.builder().parent(this).build();
        var pages = new Bucket(name + "-pages", BucketArgs.builder().build(),
            CustomResourceOptions.builder().parent(this).build());
        new Parameter(name + "-where", ParameterArgs.builder().type("String")
            .value(Output.format("%s/*", pages.arn())).build(), child);
    }
}
""",
}
each_language = pytest.mark.parametrize("files", [CSHARP, JAVA], ids=["C#", "Java"])


@each_language
def test_the_resources_are_read(tmp_path, files):
    database, site, pages, where = resources(tmp_path, files)

    assert [it.urn for it in (database, site, pages)] == [
        (("aws:rds:Instance",), "prod-orders"),
        (("shop:web:Site",), "north"),
        (("shop:web:Site", "aws:s3:Bucket"), "north-pages"),
    ]
    assert database.at("engine").value == "postgres"
    assert database.at("tags").raw == {"cost_centre": "7"}
    assert (where.at("value").raw.resources, where.is_certain) == ([pages], True)


@each_language
def test_a_setting_that_forces_a_replacement_blocks(report, files):
    result = report(files, edited(files, "postgres", "mysql"))

    assert [(it.rule, it.severity, it.path) for it in result.findings] == [
        ("forced-replacement", "error", "Pulumi.prod.yaml")
    ]
    assert result.unchecked == ()


@each_language
@pytest.mark.parametrize(
    "rename", [("-pages", "-files"), ('"north"', '"south"'), ("(name, ", '(name + "-db", ')]
)
def test_a_rename_gets_an_alias(change, files, rename):
    pull = change(files, edited(files, *rename))
    result = pull.review()
    (finding,) = (one for one in result.findings if one.severity == "error")

    assert finding.rule == "urn-changed"
    assert "Alias" in "".join(pull.assert_fix_clears(finding, result).values())


@each_language
def test_an_output_in_plain_text_is_found(report, files):
    plain = 'Output.Format($"{pages.Arn}/*")', '$"{pages.Arn}/*"'
    plain = plain if files is CSHARP else ("Output.format", "String.format")
    assert [it.rule for it in report(files, edited(files, *plain)).findings] == ["output-in-string"]
