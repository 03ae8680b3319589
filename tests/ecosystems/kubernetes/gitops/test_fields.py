"""A field that counts and is not modelled leaves its Target partly unchecked."""

import pytest

from bot.ecosystems.kubernetes.gitops import fields
from bot.model import load_table
from tests.support.charts import (
    LOCAL_CHART,
    NO_BUMPS,
    application,
    chart,
    flux_kustomization,
    helm_release,
)
from tests.support.samples import DEPLOYMENT

TABLE = load_table(fields.__file__, "fields.yaml")
FILES = (
    chart()
    | NO_BUMPS
    | {"app/kustomization.yaml": "resources: [api.yaml]\n", "app/api.yaml": DEPLOYMENT}
)
SOURCE = {"repoURL": "https://git.test/shop.git", "path": "app"}


@pytest.mark.parametrize(
    ("owner", "reason"),
    [
        (
            application(sources=[SOURCE | {"kustomize": {"version": "old"}}]),
            "it is rendered without its `sources.kustomize.version`",
        ),
        (
            application(source=SOURCE, syncPolicy={"syncOptions": ["Someday=old"]}),
            "its `syncPolicy.syncOptions.Someday` is not a field that wedgewatch knows",
        ),
        (
            flux_kustomization("shop", "./app", ignore=[{"target": {"labelSelector": "a=old"}}]),
            "its `ignore.target.labelSelector` is not taken into account",
        ),
        (
            helm_release(chart=LOCAL_CHART, upgrade={"someday": "old"}),
            "its `upgrade.someday` is not a field that wedgewatch knows",
        ),
    ],
    ids=["render", "sync option", "apply", "unknown"],
)
def test_an_edit_of_such_a_field_is_unchecked(outcome, owner, reason):
    assert outcome(FILES | {"owner.yaml": owner}, "old", "new") == [reason]


def test_the_rest_of_the_target_is_still_reviewed(outcome):
    owner = flux_kustomization("shop", "./app", someday=True)
    found = outcome(FILES | {"owner.yaml": owner}, "{tier: web}", "{tier: edge}")
    assert [line.split()[:2] for line in found] == [
        ["error", "immutable-field"],
        ["its", "`someday`"],
    ]


def test_harmless_fields_and_zero_values_say_nothing(outcome):
    owner = flux_kustomization("shop", "./app", timeout="5m", patchesJson6902=[], someday=False)
    assert outcome(FILES | {"owner.yaml": owner}, "5m", "9m") == []


@pytest.mark.parametrize("kind", TABLE)
def test_the_table_gives_each_field_one_sort(kind):
    entry = TABLE[kind]
    names = [name for listed in entry.values() for name in listed]
    assert entry.keys() <= {"like", "read", "harmless", "render", "apply"}
    assert len(names) == len(set(names))
    assert set(entry.get("like", {}).values()) <= TABLE.keys()
