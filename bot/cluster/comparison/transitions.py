"""Holds an update of a custom resource against the CEL rules of its CRD that mention `oldSelf`."""

import re
from collections.abc import Iterator
from typing import Any

from bot.cluster.config_connector.kinds import DOMAIN
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.cel import OLD_SELF, CannotEvaluate, as_rules_see, holds, reads_live_state
from bot.cluster.schemas.crds import LIST_TYPE, VALIDATIONS, Custom, Schema, correlated
from bot.cluster.values import deltas, entries, holds_stand_in, items
from bot.cluster.write import Update
from bot.model import FieldPath, KubernetesObject, Unchecked, code
from bot.model.diff import Delta


def is_judged(obj: KubernetesObject) -> bool:
    """Config Connector's webhooks fill in more than its CRDs say."""
    return not obj.group.endswith(DOMAIN)


def check(update: Update) -> Iterator[Refusal | Unchecked]:
    obj, custom = update.manifest, update.custom
    if not (custom and is_judged(obj)):
        return
    converts = not custom.crd or custom.crd.at("spec.conversion.strategy").text == "Webhook"
    if update.stored.manifest.version != obj.version and converts:
        if custom.crd and OLD_SELF.search(repr(custom.schema)):
            reason = f"{code(obj.label)} moves to a version that only a webhook can convert it to"
            yield Unchecked(obj.source.path, reason)
        return
    before, after = (as_rules_see(body, custom.has_status) for body in (update.old, update.new))
    for path, node, old, new in correlated(before, after, custom.schema):
        # Server-side apply takes an emptied set or map list away, and its rules with it.
        if new == [] and update.is_server_side and node.get(LIST_TYPE) in ("set", "map"):
            continue
        for validation in map(entries, items(node.get(VALIDATIONS))):
            text = str(validation.get("rule"))
            try:
                if _is_broken(validation, path, node, old, new):
                    yield _refusal(validation, Delta(path, old, new), _doubt(text, update, custom))
            except CannotEvaluate as error:
                reason = f"the CEL rule {code(text)} on {code(obj.label)} was not judged: {error}"
                yield from [Unchecked(obj.source.path, reason)] if custom.crd else []


def _is_broken(validation: Schema, path: FieldPath, schema: Schema, old: Any, new: Any) -> bool:
    text, is_optional = str(validation.get("rule")), validation.get("optionalOldSelf") is True
    if not OLD_SELF.search(text) or (old is None and not is_optional):
        return False
    if holds_stand_in([old, new]):
        raise CannotEvaluate("a value is not known")
    if not path and reads_live_state(text):
        raise CannotEvaluate("it reads what only the live object holds")
    return not holds(text, schema, old, new, is_optional)


def _refusal(validation: Schema, whole: Delta, doubt: str) -> Refusal:
    text = str(validation["rule"])
    found, words = list(deltas(whole.old, whole.new, whole.path)), re.findall(r"\w+", text)
    # Of all that changed below the rule's place, those that it names are the cause.
    named = [delta for delta in found if delta.path != whole.path and str(delta.path[-1]) in words]
    limit = f"has the rule {code(validation.get('message') or text)}"
    return Refusal(Cause.TRANSITION_RULE, whole.path, limit, named or found, doubt, expression=text)


def _doubt(rule: str, update: Update, custom: Custom) -> str:
    if custom.doubt:
        return custom.doubt
    earlier = (update.stored.custom or custom).schema
    if update.stored.manifest.version == update.manifest.version and repr(rule) not in repr(
        earlier
    ):
        return "It is accepted if it is applied before the CRD's new rule."
    return ""
