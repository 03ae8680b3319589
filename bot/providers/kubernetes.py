"""What Pulumi does to a Kubernetes object before the API server sees an update."""

from bot.model import PulumiResource
from bot.providers.facts import row_of


def is_not_sent(before: PulumiResource | None, after: PulumiResource | None) -> bool:
    """Whether it may replace the object, or leave a part of it as it was, in place of updating."""
    if not (before and after):
        return False
    row, options = row_of(after), after.options
    paths = (*row.get("certain", ()), *row.get("likely", ()))
    is_replaced = any(before.at(path).raw != after.at(path).raw for path in paths)
    has_options = any(
        not options[option].is_absent for option in ("ignoreChanges", "replaceOnChanges")
    )
    return is_replaced or has_options or not after.continues(before)
