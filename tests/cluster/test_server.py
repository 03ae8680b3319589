"""The model's entry point, which the rules reach only through updates."""

import yaml

from bot.cluster.applier.apply import apply_of
from bot.cluster.identity import as_object
from bot.cluster.refusal import Cause
from bot.cluster.server import submit
from bot.model import Applier, Change, Settings, Side, Target
from tests.support.samples import DEPLOYMENT

EMPTY = Side(Settings(), (), lambda _: {}, list)


def parsed(text):
    return as_object(yaml.safe_load(text), None, Target("app", Applier("kubectl")))


def test_a_new_object_is_decoded_and_gets_its_defaults():
    response = submit(parsed(DEPLOYMENT + "  paused: false\n"), EMPTY)

    spec = response.write.new["spec"]
    assert "paused" not in spec
    assert spec["strategy"]["type"] == "RollingUpdate"
    assert response.refusals == []


def test_a_new_object_is_validated():
    mismatched = DEPLOYMENT.replace(" labels: {tier: web}", " labels: {tier: edge}")

    (refusal,) = submit(parsed(mismatched), EMPTY).refusals

    assert refusal.cause is Cause.SELECTOR_MISMATCH


def test_an_update_is_validated_and_then_compared():
    after = DEPLOYMENT.replace("matchLabels: {tier: web}", "matchLabels: {tier: edge}")
    apply = apply_of(Change(parsed(DEPLOYMENT), parsed(after)), EMPTY, EMPTY)

    causes = [refusal.cause for refusal in apply.refusals()]
    assert causes == [Cause.SELECTOR_MISMATCH, Cause.UPDATE_LIMIT]


def test_all_who_ask_about_a_change_share_the_work():
    change = Change(parsed(DEPLOYMENT), parsed(DEPLOYMENT.replace("main:1", "main:2")))

    assert apply_of(change, EMPTY, EMPTY).new is apply_of(change, EMPTY, EMPTY).new
