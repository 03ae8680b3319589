"""Evaluates a CRD's CEL rule."""

import re
from typing import Any

from bot.cluster.schemas.cel_values import duration, timestamp, typed
from bot.cluster.schemas.crds import Schema
from bot.cluster.values import dig
from bot.model import same_value
from bot.model.kubernetes.cel.language import CelError, DoesNotCompile, Language, NotInstalled

_CEL = Language(
    "self",
    "oldSelf",
    functions={
        "INT durationInNanoseconds STRING": duration,
        "INT timestampInNanoseconds STRING": timestamp,
    },
)
OLD_SELF = re.compile(r"\boldSelf\b")
_READS_STATUS = re.compile(r"\b(self|oldSelf)\.\??status\b")
_UNCHANGED = re.compile(r"\s*(self\s*==\s*oldSelf|oldSelf\s*==\s*self)\s*")
_TIME_FUNCTION = re.compile(r"(?<![\w.])(duration|timestamp)\s*\(")
# The server meets these too, and refuses the object for them.
_FAULT_OF_THE_VALUE = re.compile("Key not found|Index error|divide by zero|none\\(\\) dereference")


class CannotEvaluate(Exception):
    """Says why, and never quotes a value."""


def as_rules_see(body: dict[str, Any], has_status: bool) -> dict[str, Any]:
    """A status subresource keeps `status` out of an ordinary write."""
    hidden = ("apiVersion", "metadata", "status") if has_status else ("apiVersion", "metadata")
    rest = {key: value for key, value in body.items() if key not in hidden}
    return rest | {"metadata": {"name": dig(body, "metadata.name")}}


def reads_live_state(root_rule: str) -> bool:
    return bool(_READS_STATUS.search(root_rule)) or "apiVersion" in root_rule


def holds(rule: str, schema: Schema, old: Any, new: Any, old_is_optional: bool) -> bool:
    # Nearly every transition rule is this one, and it needs no evaluator.
    if _UNCHANGED.fullmatch(rule) and not old_is_optional:
        return same_value(typed(old, schema), typed(new, schema))
    source = _TIME_FUNCTION.sub(r"\1InNanoseconds(", rule)
    if old_is_optional:
        source = f"[optional.{'none()' if old is None else 'of(oldSelf)'}].all(oldSelf, {source}\n)"
    values = {"self": typed(new, schema, True), "oldSelf": typed(old, schema, True)}
    try:
        result = _CEL.evaluate(source, values)
    except NotInstalled as error:
        raise CannotEvaluate(error) from None
    except DoesNotCompile:
        raise CannotEvaluate("it uses CEL that wedgewatch lacks") from None
    except CelError as error:
        result = False if _FAULT_OF_THE_VALUE.search(str(error)) else None
    if not isinstance(result, bool):
        raise CannotEvaluate("its evaluation failed or took too long")
    return result
