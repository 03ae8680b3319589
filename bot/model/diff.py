"""Which fields differ between two bodies."""

from typing import Any

from deepdiff import DeepDiff

from bot.model.paths import FieldPath, Named, item_steps
from bot.model.values import Maybe, Unknown, same_value


def differing_paths(before: Any, after: Any) -> list[FieldPath]:
    tree = DeepDiff(
        *_comparable(before, after),
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
        zip_ordered_iterables=True,
    )
    paths = [level.path(output_format="list") for levels in tree.values() for level in levels]
    steps = [tuple(Named(*it) if isinstance(it, tuple) else it for it in path) for path in paths]
    return sorted(steps, key=repr)


def _comparable(before: Any, after: Any) -> tuple[Any, Any]:
    """Both values without their equal parts, which DeepDiff would take 500 ms to walk in a CRD."""
    if isinstance(before, list) and isinstance(after, list):
        before, after = _keyed(before, after)
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return _leaf(before), _leaf(after)
    old, new = {}, {}
    for key in before | after:
        if same_value(before.get(key), after.get(key)):
            continue
        old[key], new[key] = _comparable(before.get(key), after.get(key))
    return old, new


def _keyed(before: list[Any], after: list[Any]) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Both lists as maps: by name where both name their items, else by index."""
    old, new = (
        {
            (step.name,): item
            for step, item in zip(item_steps(items), items, strict=True)
            if isinstance(step, Named)
        }
        for items in (before, after)
    )
    if len(old) == len(before) and len(new) == len(after):
        return old, new
    return dict(enumerate(before)), dict(enumerate(after))


def _leaf(value: Any) -> Any:
    # DeepDiff would otherwise report a stand-in's attributes as fields.
    return repr(value).encode() if isinstance(value, Unknown | Maybe) else value
