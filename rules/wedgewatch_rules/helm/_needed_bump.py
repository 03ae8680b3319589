"""How large a bump a change to a chart needs, judged by the values that the chart offers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bot.model import Bump, Chart, code_list

_Key = tuple[str, ...]


def needed_bump(
    before: Chart, after: Chart, upgrade_failures: Sequence[str]
) -> tuple[Bump, str] | None:
    """The bump and its reason, or None if nothing that is installed changes."""
    changed = [name for name, _ in before.files.items() ^ after.files.items()]
    if before.values != after.values:
        changed.append("values.yaml")
    if {**before.body, "version": None} != {**after.body, "version": None}:
        changed.append("Chart.yaml")
    if not changed:
        return None
    if upgrade_failures:
        return Bump.MAJOR, " and ".join(upgrade_failures)
    if before.values is not None and after.values is not None:
        if removed := _offered_only_by(before, after):
            return Bump.MAJOR, f"it removes the value {code_list(removed)}"
        if added := _offered_only_by(after, before):
            return Bump.MINOR, f"it adds the value {code_list(added)}"
    return Bump.PATCH, f"it changes {code_list(sorted(set(changed)))}"


def _offered_only_by(chart: Chart, other: Chart) -> list[str]:
    """A key that the other chart still reads, or whose whole map it copies, is only a default."""
    dependencies = other.at("dependencies").children()
    passed_on = {dependency["alias"].text or dependency["name"].text for dependency in dependencies}
    passed_on |= {name.split("/")[1] for name in other.files if name.startswith("charts/")}
    if passed_on:
        passed_on.add("global")
    return [
        ".".join(key)
        for key in _missing_keys(chart.values or {}, other.values or {}, ())
        if key[0] not in passed_on
        and not any(key[: len(read)] == read[: len(key)] for read in other.values_read)
    ]


def _missing_keys(values: Mapping[str, Any], other: Any, above: _Key) -> Iterator[_Key]:
    for key, value in values.items():
        if not isinstance(other, Mapping) or key not in other:
            yield (*above, key)
        elif isinstance(value, Mapping):
            yield from _missing_keys(value, other[key], (*above, key))
