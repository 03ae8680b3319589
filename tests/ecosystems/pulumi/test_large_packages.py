"""In a large package without a project, only what a change can reach is followed."""

import pytest

from tests.support.reviews import edited

HEADER = 'package infra\n\nimport "github.com/pulumi/pulumi-aws/sdk/v7/go/aws/rds"\n\n'
FILES = {
    "go.mod": "module example.com/infra\n\nrequire github.com/pulumi/pulumi/sdk/v3 v3.200.0\n",
    "names.go": 'package infra\n\nconst engine = "postgres"\n'
    + "\nfunc chosen() string { return engine }\n",
    "orders.go": HEADER
    + 'func (s *Orders) Run() { rds.NewInstance(s.ctx, "orders", '
    + "&rds.InstanceArgs{Engine: chosen()}) }\n",
    "users.go": HEADER + 'func (s *Users) Run() { rds.NewInstance(s.ctx, "users", nil) }\n',
}


@pytest.fixture(autouse=True)
def every_package_is_large(monkeypatch):
    monkeypatch.setattr("bot.ecosystems.pulumi.reading.comparison.LARGE_PACKAGE_CHARS", 0)


def test_a_constant_reaches_a_resource_through_files_without_pulumi(change):
    verdicts = change(FILES, edited(FILES, "postgres", "mysql")).verdicts()
    assert verdicts == [("forced-replacement", "warning", 'names.go: const engine = "mysql"')]


def test_a_resource_that_moves_to_another_function_is_not_removed(change):
    line = 'rds.NewInstance(s.ctx, "users", nil)'
    head = edited(FILES, line, "", "chosen()})", f"chosen()}}); {line}")
    assert change(FILES, head).verdicts() == []


def test_a_removal_is_seen(change):
    head = edited(FILES, 'rds.NewInstance(s.ctx, "users", nil)', "")
    assert [verdict[0] for verdict in change(FILES, head).verdicts()] == ["stateful-removed"]
