"""What an update sends: all that may differ between two versions of one resource.

`differences` has only what certainly differs. Here a value counts unless it is shown to be equal.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from bot.model import (
    Built,
    FieldPath,
    Gap,
    Maybe,
    Plan,
    PulumiResource,
    Unknown,
    format_path,
    same_value,
    walk,
)
from bot.model.diff import Differ
from bot.model.pulumi.resources import NAME, OPTIONS, property_steps
from bot.model.wording import camel_case, folded
from bot.providers.facts import map_names, replacing_paths
from bot.providers.lifecycle import is_kept

# The other options only steer an update, or decide the URN or the provider.
_STORED_OPTIONS = ("protect", "retainOnDelete", "deletedWith")
_OWN_OPTIONS = ("version", "additionalSecretOutputs", "replacementTrigger")
_PROVIDER_OPTIONS = ("provider", "providers", "providerMap")
_FREE_FORM = ("tags", "labels", "annotations", "values")


@dataclass(frozen=True)
class Update:
    before: PulumiResource
    after: PulumiResource
    pairs: Plan

    def inputs(self) -> list[str]:
        """Those that are not ignored. An empty name stands for the inputs as a whole."""
        old, new = self._inputs_of(self.before), self._inputs_of(self.after)
        paths = sorted({delta.path for delta in Differ().deltas(old, new)}, key=repr)
        sent = [path for path in paths if not self.after.ignoring(self.after.at(path).address)]
        return [*map(format_path, sent), *self._edited_unknowns([old, new], paths)]

    def options(self) -> list[str]:
        """Those that the stack's state keeps, or that pick the provider's version."""
        edited = [
            *(name for name in _STORED_OPTIONS if self._differs(name, is_inherited=True)),
            *(name for name in _OWN_OPTIONS if self._differs(name, is_inherited=False)),
        ]
        if not self.after.options["import"].is_absent and self._differs("import", False):
            edited.append("import")
        return [format_path((OPTIONS, name)) for name in edited]

    @property
    def has_other_provider(self) -> bool:
        return any(self._differs(name, is_inherited=True) for name in _PROVIDER_OPTIONS)

    def no_longer_ignored(self) -> list[str]:
        """The entries that leave `ignoreChanges`, and that may name an input which is set."""
        return [
            entry
            for entry in self.before.options["ignoreChanges"].texts
            if entry not in self.after.options["ignoreChanges"].texts
            for first in property_steps(entry)[:1]
            if first == "*" or not self.after.root[first].is_absent
        ]

    def _differs(self, option: str, is_inherited: bool) -> bool:
        given = (
            resource.inherited(option) if is_inherited else resource.options[option]
            for resource in (self.before, self.after)
        )
        return not same_value(*(self._comparable(field.raw or None, None) for field in given))

    def _edited_unknowns(self, bodies: list[Any], found: Collection[FieldPath]) -> Iterator[str]:
        """The values that look alike, and are computed otherwise."""
        places = self.after.edited_unknowns(self.before)
        if not places:
            return
        keys = (step for address, _ in walk(bodies) for step in address[-1:])
        spelled = {folded(key): key for key in keys if isinstance(key, str)}
        known = [tuple(folded(step) for step in path if isinstance(step, str)) for path in found]
        for place in places:
            is_known = any(path[: len(place)] == place[: len(path)] for path in known)
            path = tuple(spelled.get(step, step) for step in place)
            is_input = place[:1] not in ((NAME,), (OPTIONS,))
            if is_input and not (place and is_known) and not self.after.ignoring(path):
                yield format_path(path)

    def _inputs_of(self, resource: PulumiResource) -> Any:
        inputs = {key: value for key, value in resource.body.items() if key not in (NAME, OPTIONS)}
        return self._comparable(inputs, _Spelling.of(resource))

    def _comparable(self, value: Any, spelling: "_Spelling | None") -> Any:
        """With Pulumi's own keys, and with outputs that are equal where their resource stays."""
        value = value.resolved if isinstance(value, Built) else value
        if isinstance(value, Built):
            return Unknown(f"{value.shape} {[self._origin(gap) for gap in value.gaps]}")
        if isinstance(value, Maybe):
            return Maybe(self._comparable(value.value, spelling))
        if isinstance(value, list):
            return [self._comparable(item, spelling) for item in value]
        if not isinstance(value, dict):
            return value
        entries = {}
        for key, item in value.items():
            name = spelling.name_of(key) if spelling else key
            inner = None if spelling and name in spelling.maps else spelling
            if item is not None:
                entries[name] = self._comparable(item, inner)
        return entries

    def _origin(self, gap: Gap) -> object:
        """Any other gap is told by its recipe, whatever the program calls it."""
        owners = [id(self._in_head(owner)) for owner in gap.resources if not owner.is_lookup]
        return (gap.term, owners) if gap.resources or gap.is_constant else None

    def _in_head(self, resource: PulumiResource) -> PulumiResource:
        change = self.pairs.change_of(resource)
        return change.resource if is_kept(change) else resource


@dataclass(frozen=True)
class _Spelling:
    """Python may write a block as a map with keys in snake case."""

    known: dict[str, str]
    """The table's own spellings, by their folded form."""
    maps: Collection[str]
    """The inputs whose keys are the user's own."""

    @classmethod
    def of(cls, resource: PulumiResource) -> "_Spelling | None":
        if not resource.stack.translates_keys:
            return None
        paths = (path.removesuffix("{}") for path in replacing_paths(resource))
        known = {folded(step): step for path in paths for step in path.split(".")}
        maps = map_names(resource)
        # Without a table, any input may be a map.
        return cls(
            known, {*_FREE_FORM, *(map(camel_case, resource.body) if maps is None else maps)}
        )

    def name_of(self, key: str) -> str:
        is_snake = key.isidentifier() and key.islower()
        return self.known.get(folded(key), camel_case(key) if is_snake else key)
