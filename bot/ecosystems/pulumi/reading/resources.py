"""Turns a run's constructors into Resources, each with its URN and its aliases."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.ecosystems.pulumi.evaluation.construction import Construction
from bot.ecosystems.pulumi.evaluation.inputs import InputWriter
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.ecosystems.pulumi.evaluation.tokens import CUSTOM_RESOURCE, registered_token, short_token
from bot.ecosystems.pulumi.evaluation.transforms import TRANSFORM_OPTIONS
from bot.ecosystems.pulumi.reading.source import ProgramSource
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.unknowns import Place, unknowns_in
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Value,
    as_slots,
    member,
    possible,
    text_in,
)
from bot.languages.programs.variables import Closure
from bot.model import Built, Gap, PulumiResource, PulumiStack, Urn
from bot.model.pulumi.computed_text import Text, built, parts_of
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.pulumi.urns import UNKNOWN_TYPE
from bot.model.wording import folded

ANY_URN = Urn((UNKNOWN_TYPE,), Built())

_MAX_ALIASES = 50
_URN = re.compile(r"urn:pulumi:.*?::.*?::([^{}]+?)::(.*)", re.DOTALL)
_OPTIONS_THAT_MATTER = (
    "aliases",
    "ignoreChanges",
    "protect",
    "retainOnDelete",
    "deleteBeforeReplace",
)


class ResourceMaker(InputWriter):
    def __init__(self, run: Run, stack: PulumiStack) -> None:
        super().__init__(run)
        self._stack = stack

    def add(self, made: Construction) -> None:
        self._renew_budget()
        parts, options = made.parts, _after_transforms(made)
        written = parts.name_code.span if parts.name_code else made.span.first_line()
        root = self._named(parts.inputs)
        root.slots |= {
            NAME: Slot(parts.name, written),
            OPTIONS: Slot(self._named(options), made.span.first_line()),
        }
        token, name = parts.token, self.text(parts.name)
        parent = member(options, "parent")
        described = (text_in(member(root, key)) for key in ("apiVersion", "kind"))
        registered = registered_token(token, *described)
        token = registered if CUSTOM_RESOURCE.fullmatch(token) else token
        urn = Urn((*self.types_of(parent), registered), name)
        resource = PulumiResource(
            token,
            name.shape.replace("{}", "*") if isinstance(name, Built) else name,
            self.data(root),
            ProgramSource(made, root, self._run, self),
            self._stack.target,
            self._stack,
            urn,
            self._aliases(urn, options, self._made.get(parent)),
            self._made.get(parent),
            made.reach,
            made.start,
            parts.is_component,
            parts.is_lookup,
            made.is_in_apply,
            made.condition,
            self._unknowns(made, root),
        )
        self._made[made] = resource
        self._stack.resources.append(resource)

    def _unknowns(self, made: Construction, root: Struct) -> dict[Place, int]:
        def is_echo(value: Value) -> bool:
            text = self.text(value) if isinstance(value, Computed) else None
            return isinstance(text, Built) and isinstance(text.resolved, str)

        # What a transform may set is no edit to the options.
        options = Slot(self._named(made.parts.options), made.span)
        found = unknowns_in(replace(root, slots=root.slots | {OPTIONS: options}), is_echo)
        for option in ("parent", "provider"):
            if isinstance(member(made.parts.options, option), Construction):
                found.pop((OPTIONS, option), None)
        for option in TRANSFORM_OPTIONS:
            found.pop((OPTIONS, option), None)
        if made.unfollowed:
            found[OPTIONS, "transforms"] = recipe_of(*made.unfollowed)
        return found

    def _named(self, struct: Struct) -> Struct:
        """With Pulumi's names for the inputs."""

        def named(value: Value) -> Value:
            if isinstance(value, Perhaps):
                return replace(value, value=named(value.value))
            if isinstance(value, Series):
                return replace(
                    value,
                    slots=tuple(slot.holding(named(slot.value)) for slot in value.slots),
                )
            return self._named(value) if isinstance(value, Struct) else value

        name_of = self._run.front.input_name
        slots = {
            name_of(key) if slot.is_identifier else key: slot.holding(named(slot.value))
            for key, slot in struct.slots.items()
        }
        return replace(struct, slots=slots)

    def _aliases(self, urn: Urn, options: Struct, parent: PulumiResource | None) -> tuple[Urn, ...]:
        given = as_slots(member(options, "aliases"), self._stack.source.extent())
        own = [self._alias(possible(slot.value), urn) for slot in given]
        inherited = (
            (_inherited(child, parent, alias) for child in (urn, *own) for alias in parent.aliases)
            if parent
            else ()
        )
        found = tuple(dict.fromkeys([*own, *inherited]))
        return found if len(found) <= _MAX_ALIASES else (ANY_URN,)

    def _alias(self, alias: Value, urn: Urn) -> Urn:
        if not isinstance(alias, Struct):
            return _parsed(self.text(alias))
        given = {folded(key): slot.value for key, slot in alias.slots.items()}
        if "urn" in given or alias.is_open:
            return _parsed(self.text(given.get("urn", UNKNOWN)))
        name, token = given.get("name", NOTHING), given.get("type", NOTHING)
        parents = urn.types[:-1]
        if "parenturn" in given or text_in(given.get("parent", NOTHING)):
            parents = _parsed(self.text(given.get("parenturn") or given["parent"])).types
        elif "parent" in given:
            parents = self.types_of(given["parent"])
        if given.get("noparent", NOTHING) not in (NOTHING, Scalar(False)):
            parents = ()
        if token != NOTHING and text_in(token) is None:
            return ANY_URN
        own = short_token(text_in(token) or urn.types[-1])
        return Urn((*parents, own), urn.name if name == NOTHING else self.text(name))


def _parsed(text: Text) -> Urn:
    found = _URN.fullmatch(text if isinstance(text, str) else text.shape)
    if not found:
        return ANY_URN
    tokens = (short_token(token) for token in found[1].split("$") if token != "pulumi:pulumi:Stack")
    pieces = found[2].split("{}")
    return Urn(
        tuple(tokens) or (UNKNOWN_TYPE,),
        built([part for piece in pieces for part in (Gap(), piece)][1:]),
    )


def _inherited(child: Urn, parent: PulumiResource, alias: Urn) -> Urn:
    """A name that starts with the parent's is taken to have started with its old one."""
    rest = _after_prefix(parts_of(child.name), parts_of(parent.urn.name))
    name = child.name if rest is None else built([*parts_of(alias.name), *rest])
    return Urn((*alias.types, child.types[-1]), name)


def _after_prefix(
    parts: tuple[str | Gap, ...], prefix: tuple[str | Gap, ...]
) -> list[str | Gap] | None:
    def letters(pieces: tuple[str | Gap, ...]) -> Iterator[str | Gap]:
        for piece in pieces:
            yield from piece if isinstance(piece, str) else [piece]

    whole, start = list(letters(parts)), list(letters(prefix))
    return whole[len(start) :] if whole[: len(start)] == start else None


def _after_transforms(made: Construction) -> Struct:
    """A transform that is not followed can set any option that its code names."""
    options = made.parts.options.state()
    for transform in map(possible, made.unfollowed):
        text = folded(transform.function.span.text) if isinstance(transform, Closure) else None
        for name in _OPTIONS_THAT_MATTER:
            if text is None or folded(name) in text:
                options.slots[name] = Slot(Perhaps(UNKNOWN), made.span)
    return options
