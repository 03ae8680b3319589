"""How the settings name kinds and fields."""

import re
from fnmatch import fnmatchcase

EACH = "*"
"""The step that stands for every item of a list, or every entry of a map."""

KIND_FORM = r"^[A-Z*][A-Za-z0-9*]*(\.[a-z0-9*.-]*)?$"
PATH_FORM = r"^\.?[^.\[\]\s]+(\.[^.\[\]\s]+|\[[^\[\]]+\])*$"

_STEP = re.compile(r"\[['\"]?(.+?)['\"]?\]|([^.\[\s]+)")


def names_type(selector: str, type_: str) -> bool:
    """`Service` is that kind in any group, and `Service.` in the core group alone."""
    kind, has_group, group = selector.strip().partition(".")
    own_kind, _, own_group = type_.partition(".")
    return fnmatchcase(own_kind, kind) and (not has_group or fnmatchcase(own_group, group))


def steps_of(path: str) -> tuple[str, ...]:
    """Those of `spec.nodes[*].zone`, `containers[web]` or `labels[example.com/team]`."""
    return tuple(bracketed or plain for bracketed, plain in _STEP.findall(path))
