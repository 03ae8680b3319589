"""A resource's attributes, from the value that its provider builds for either plugin library."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scripts.terraform.evaluator import Composite, Function, GoSourceEvaluator, Opaque
from scripts.terraform.packages import text

_UNSET = re.compile(r'\b(new|newValue|n) == "0?"')
_REPLACING_MODIFIERS = (".RequiresReplace", ".RequiresReplaceIfConfigured")


@dataclass
class Attribute:
    """An attribute, a block or a whole resource."""

    evaluator: GoSourceEvaluator
    facts: dict[Any, Any]

    @cached_property
    def fields(self) -> dict[str, "Attribute"]:
        """By name. The AWS provider's `names.AttrKMSKey`, if undeclared, is read as `KMSKey`."""
        holder = self.facts.get("Elem") or self.facts.get("NestedObject") or self.facts
        found: dict[Any, Any] = {}
        for key in ("Schema", "SchemaFunc", "Attributes", "Blocks"):
            entries = holder.get(key) if isinstance(holder, dict) else None
            entries = self.evaluator.call(entries) if isinstance(entries, Function) else entries
            found |= entries if isinstance(entries, dict) else {}
        return {
            key.name.removeprefix("names.Attr") if isinstance(key, Opaque) else key: Attribute(
                self.evaluator, facts if isinstance(facts, dict) else {}
            )
            for key, facts in found.items()
        }

    @property
    def forces_new(self) -> bool:
        """On a block, this covers adding and removing it, and not edits inside."""
        return self.facts.get("ForceNew") is True

    @property
    def requires_replace(self) -> bool:
        """The Plugin Framework's flag, which covers edits inside a block too."""
        modifiers = self.facts.get("PlanModifiers")
        return isinstance(modifiers, list) and any(
            isinstance(modifier, Opaque) and modifier.name.endswith(_REPLACING_MODIFIERS)
            for modifier in modifiers
        )

    @property
    def is_input(self) -> bool:
        return bool(self.facts.get("Optional")) or not self.facts.get("Computed")

    @property
    def is_required(self) -> bool:
        return self.facts.get("Required") is True

    @property
    def is_computed(self) -> bool:
        """Left out, it keeps its live value. So does one whose absence is not seen as a diff."""
        suppress = self.facts.get("DiffSuppressFunc")
        is_about_absence = isinstance(suppress, Function) and _UNSET.search(text(suppress.node))
        if is_about_absence or (self.fields and suppress is not None):
            return not self.is_required
        return bool(self.facts.get("Computed")) and "Default" not in self.facts

    @property
    def default(self) -> Any:
        """None if it has none, and an Opaque if it is a constant from outside the tree."""
        default = self.facts.get("Default")
        if isinstance(default, Opaque) and ".Static" in default.name and default.arguments:
            default = default.arguments[0]
        if default is None and "DefaultFunc" in self.facts:
            return Opaque()
        return Opaque() if isinstance(default, Composite | Function | list) else default
