"""A resource that a Pulumi program declares."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from bot.model.field import Field
from bot.model.resource import Resource

OPTIONS = "$options"
"""The body's key for the resource options. Its other keys are the inputs."""

_PROPERTY_STEP = re.compile(r'\["((?:[^"\\]|\\.)*)"\]|\[([^\]]*)\]|([^.\[]+)')


@dataclass(frozen=True, eq=False)
class PulumiResource(Resource):
    """Its `type` is the short token, such as `aws:eks:Addon`, and its `name` the logical name."""

    name_shape: str
    """The logical name with `{}` for each computed part, so that renaming a variable keeps it."""

    @property
    def identity(self) -> Hashable:
        return self.type, self.name_shape

    @property
    def options(self) -> Field:
        return self.root[OPTIONS]

    def may_ignore(self, path: str) -> bool:
        """False only where it is certain that `ignoreChanges` does not cover a dotted path."""
        transforms = (self.options["transforms"], self.options["transformations"])
        ignored = self.options["ignoreChanges"]
        if not all(it.is_absent for it in transforms):
            return True
        if not (ignored.is_absent or isinstance(ignored.possible_value, list)):
            return True
        entries = [entry.possible_value for entry in ignored.children()]
        return any(not isinstance(entry, str) or covers(entry, path) for entry in entries)

    def spelling_of(self, key: str, holder: Mapping[str, Any]) -> str:
        # Snake case does not map to camel case by rule: enable_node_public_ip, enableNodePublicIP.
        if key in holder:
            return key
        return next((written for written in holder if _folded(written) == _folded(key)), key)


def property_steps(property_path: str) -> list[str]:
    """The steps of a Pulumi property path, such as `a.b[0]["c.d"]`."""
    return ["".join(groups) for groups in _PROPERTY_STEP.findall(property_path)]


def covers(entry: str, path: str) -> bool:
    """Whether an `ignoreChanges` entry names a dotted path or one of its ancestors."""
    ignored, steps = property_steps(entry), path.split(".")
    return 0 < len(ignored) <= len(steps) and all(
        wanted in ("*", step) for wanted, step in zip(ignored, steps, strict=False)
    )


def _folded(key: str) -> str:
    return key.replace("_", "").lower()
