"""What a Pulumi program declares: resources, in the stacks of a project."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from bot.model.answer import Answer
from bot.model.field_value import State
from bot.model.paths import Address, FieldPath
from bot.model.pulumi.computed_text import Built, is_same_text, may_be_equal
from bot.model.pulumi.urns import UNKNOWN_TYPE, Urn
from bot.model.resource import Field, Resource
from bot.model.text import Span
from bot.model.values import walk
from bot.model.wording import folded

OPTIONS, NAME = "$options", "$name"
"""The body's keys for the resource options and the logical name. Its other keys are the inputs."""
ENVIRONMENT = "environment"
"""The key under which a stack's file names its ESC environments."""
HELM_INSTALL = re.compile(r"kubernetes:helm\.sh/v[34]:(Release|Chart)")

_PROPERTY_STEP = re.compile(r'\["((?:[^"\\]|\\.)*)"\]|\[([^\]]*)\]|([^.\[]+)')
_STORES_A_SECRET = re.compile(r".*(Secret(Version|Patch)?|:ssm:Parameter)")
_STORED = frozenset(
    {"data", "stringdata", "datajson", "value", "plaintextvalue", "secretbinary", "properties"}
)
# Part of the format of fingerprints, so it does not follow the policy on what is shown.
_NOT_FINGERPRINTED = re.compile(
    r"(?i).*(password|passphrase|secret(string|key|data)?|token|private_?key)"
)


class Reach(Enum):
    """Whether running the program gets to a resource."""

    CERTAIN = auto()
    CONDITIONAL = auto()
    """It lies under a condition, or in a loop, that could not be worked out."""
    UNSEEN = auto()
    """It lies in a function whose caller was not seen."""
    NEVER = auto()


@dataclass(frozen=True)
class ForeignCall:
    """A call of code that is not followed, and that may make resources."""

    recipe: int
    """Equal where the same function gets the same arguments under the same conditions."""
    name: str = field(compare=False)
    spans: tuple[Span, ...] = field(compare=False)
    """The call, and then where its arguments are written."""
    texts: frozenset[str] = field(compare=False)
    """The known text among its arguments."""


@dataclass(frozen=True, eq=False)
class PulumiProject(Resource):
    """Its body is Pulumi.yaml."""

    folder: str
    stacks: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PulumiStack(Resource):
    """One run of a program. Its `name` is empty where no stack file says what it runs with.

    Its body holds the settings by their full keys, such as `aws:region`.
    """

    folder: str
    is_complete: bool
    """Whether all of the program was followed, so that what is missing is really gone."""
    foreign_calls: frozenset[ForeignCall]
    starts: frozenset[str]
    """The functions and files that were followed without a caller, and "" for the entry."""
    settings: Mapping[str, int]
    """A number for each value in its files, which differs where the value does."""
    unread_settings: frozenset[str]
    """Those that code which is not followed may read."""
    provider_settings: frozenset[str]
    """Those of another namespace than the project's that the program does not read itself."""
    project: str
    """Its name. Empty for a package without a project."""
    translates_keys: bool
    """Its language may write a block as a map with keys in its own case."""
    may_run_more: bool
    """It loads code by a name that is not known, or it is a package whose callers are not seen."""
    resources: list["PulumiResource"] = field(default_factory=list)
    others: list["PulumiStack"] = field(default_factory=list)
    """The project's other stacks, as far as they were read."""

    @cached_property
    def by_urn(self) -> dict[Urn, list["PulumiResource"]]:
        """Those that a run certainly registers."""
        found: dict[Urn, list[PulumiResource]] = {}
        for resource in (one for one in self.resources if one.reach is Reach.CERTAIN):
            found.setdefault(resource.urn, []).append(resource)
        return found

    @property
    def label(self) -> str:
        return f"stack {self.name}".strip()

    def same_as(self, other: Resource) -> bool:
        """With all that cannot be worked out of its resources."""
        return (
            isinstance(other, PulumiStack)
            and super().same_as(other)
            and (self.settings, self.foreign_calls) == (other.settings, other.foreign_calls)
            and len(self.resources) == len(other.resources)
            and all(map(PulumiResource.same_as, self.resources, other.resources))
        )


@dataclass(frozen=True, eq=False)
class ConfigKey(Resource):
    """A setting without which a stack does not run. `isSet` says whether the stack has it."""

    stack: PulumiStack
    full_name: str
    is_set_elsewhere: bool
    """Another stack's file has it."""


@dataclass(frozen=True, eq=False)
class ProviderPackage(Resource):
    """A provider's SDK in a package manifest, with its `major` version."""

    stacks: tuple[tuple[str, str], ...]
    """The folder and the name of each stack that runs with it."""


@dataclass(frozen=True, eq=False)
class PulumiResource(Resource):
    """Its `type` is the short token, such as `aws:eks:Addon`, and its `name` the logical name."""

    stack: PulumiStack
    urn: Urn
    aliases: tuple[Urn, ...]
    """Its own and those that it inherits. One that could not be worked out matches anything."""
    parent: "PulumiResource | None"
    reach: Reach
    start: str
    """The function or file from which it was reached, where that is not the program's entry."""
    is_component: bool
    is_lookup: bool
    is_in_apply: bool
    condition: int
    """The recipe of the unknown conditions that it lies under."""
    unknowns: Mapping[tuple[str, ...], int]
    """The recipe of each part that is not known, by its folded keys without list positions."""

    @property
    def identity(self) -> Hashable:
        return self.urn.key

    @property
    def provider(self) -> str:
        return self.type.partition(":")[0]

    @property
    def options(self) -> Field:
        return self.root[OPTIONS]

    @property
    def logical_name(self) -> Field:
        return self.root[NAME]

    @property
    def inputs(self) -> list[Field]:
        return [child for child in self.root.children() if child.path[0] not in (OPTIONS, NAME)]

    @property
    def beside(self) -> list["PulumiResource"]:
        """The others that the same run makes."""
        return [
            other
            for other in self.stack.resources
            if other.start == self.start and other is not self and not other.is_lookup
        ]

    @property
    def is_certain(self) -> bool:
        """Whether a stack that the repository names certainly has it, as it is written."""
        return self.reach is Reach.CERTAIN and bool(self.stack.name)

    @property
    def peers(self) -> list["PulumiResource"]:
        return self.stack.resources

    @cached_property
    def printed_outputs(self) -> list[Address]:
        """Where an output was put into text as it is."""
        return [
            at for at, one in walk(self.body) if isinstance(one, Built) and one.holds_printed_output
        ]

    def is_called(self, name: str | None, namespace: str | None) -> Answer:
        if self.reach is Reach.NEVER or not (name is None or may_be_equal(self.urn.name, name)):
            return Answer.NO
        is_known = self.reach is Reach.CERTAIN and name in (None, self.urn.name)
        return Answer.YES if is_known else Answer.CANNOT_TELL

    def inherited(self, option: str) -> Field:
        """An option that children take from their parent unless they set it."""
        own = self.options[option]
        return self.parent.inherited(option) if own.is_absent and self.parent else own

    def may_inherit(self, option: str) -> bool:
        """False only where the option is certainly off."""
        given = self.inherited(option)
        if given.is_absent:
            return self.urn.types[0] == UNKNOWN_TYPE
        return given.value is not False

    def ignoring(self, path: str | FieldPath) -> Field | None:
        """The entry of `ignoreChanges` that certainly covers a path."""
        entries = self.options["ignoreChanges"].children()
        return next((entry for entry in entries if entry.text and covers(entry.text, path)), None)

    def may_ignore(self, path: str | FieldPath) -> bool:
        """False only where it is certain that `ignoreChanges` does not cover a path."""
        ignored = self.options["ignoreChanges"]
        if not (ignored.is_absent or isinstance(ignored.possible_value, list)):
            return True
        entries = [entry.possible_value for entry in ignored.children()]
        return any(not isinstance(entry, str) or covers(entry, path) for entry in entries)

    def continues(self, earlier: "PulumiResource") -> bool:
        """Whether Pulumi takes it for a resource of base, by its URN or by an alias."""
        old = earlier.urn
        urns = (self.urn, *self.aliases)
        return any(urn.types == old.types and is_same_text(urn.name, old.name) for urn in urns)

    def may_continue(self, earlier: "PulumiResource") -> bool:
        """An alias that base has too was written for a URN that is older still."""
        recipes = {side.unknowns.get((OPTIONS, "aliases")) for side in (self, earlier)}
        is_listed = isinstance(self.options["aliases"].raw, list)
        older = earlier.aliases if is_listed and len(recipes) == 1 else ()
        fresh = (alias for alias in self.aliases if alias not in older)
        return any(urn.may_be(earlier.urn) for urn in (self.urn, *fresh))

    def same_as(self, other: Resource) -> bool:
        return (
            isinstance(other, PulumiResource)
            and super().same_as(other)
            and (self.urn.key, self.is_in_apply) == (other.urn.key, other.is_in_apply)
            and is_same_text(self.urn.name, other.urn.name)
            and self.printed_outputs == other.printed_outputs
            and (self.condition, self.unknowns) == (other.condition, other.unknowns)
        )

    def edited_unknowns(self, earlier: "PulumiResource") -> list[tuple[str, ...]]:
        """The places whose value is computed otherwise than in base, and not known on a side."""
        edits = self.unknowns.items() ^ earlier.unknowns.items()
        return sorted({place for place, _ in edits})

    @property
    def shown_body(self) -> dict[str, Any]:
        return self.body | {NAME: None, OPTIONS: self.body.get(OPTIONS) or None}

    def spelling_of(self, key: str, holder: Mapping[str, Any]) -> str:
        # Snake case does not map to camel case by rule: enable_node_public_ip, enableNodePublicIP.
        if key in holder:
            return key
        wanted = folded(key)
        return next((written for written in holder if folded(written) == wanted), key)

    def is_secret(self, path: FieldPath) -> bool:
        is_store = bool(_STORES_A_SECRET.fullmatch(self.type))
        return is_store and (not path or folded(str(path[0])) in _STORED)

    def is_fingerprinted(self, path: FieldPath) -> bool:
        if self.type == "kubernetes:core/v1:Secret" and path[:1] != ("metadata",):
            return not path or path[0] not in ("data", "stringData")
        return not any(isinstance(key, str) and _NOT_FINGERPRINTED.fullmatch(key) for key in path)


def referred_to(field: Field) -> list[PulumiResource]:
    """The resources whose outputs a value is computed from."""
    value = field.possible_value
    if isinstance(value, list):
        return [owner for item in field.children() for owner in referred_to(item)]
    return value.resources if isinstance(value, Built) else []


def known_text(field: Field) -> str | None:
    """With the outputs filled in that repeat a known input."""
    value = field.raw.resolved if isinstance(field.raw, Built) else field.raw
    return value if isinstance(value, str) else None


def is_on(field: Field) -> bool:
    return field.state is State.KNOWN and field.value is True


def property_steps(property_path: str) -> list[str]:
    """The steps of a Pulumi property path, such as `a.b[0]["c.d"]`."""
    return ["".join(groups) for groups in _PROPERTY_STEP.findall(property_path)]


def covers(entry: str, path: str | FieldPath) -> bool:
    """Whether a property path names a field, or one of its ancestors.

    A dotted path, as the tables give it, says nothing of list positions.
    """
    wanted = property_steps(entry)
    if isinstance(path, str):
        wanted = [
            step for n, step in enumerate(wanted) if not (n and (step == "*" or step.isdecimal()))
        ]
    steps = path.split(".") if isinstance(path, str) else [str(step) for step in path]
    return 0 < len(wanted) <= len(steps) and all(map(_names_step, wanted, steps))


def _names_step(written: str, step: str) -> bool:
    """A key may be in Python's case. A path in any case but the input's own matches nothing."""
    is_camel = "_" not in written and not written[:1].isupper()
    return written in ("*", step) or (is_camel and folded(written) == folded(step))
