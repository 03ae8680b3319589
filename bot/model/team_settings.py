"""The settings in which a team states its own pitfalls."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, to_builtins

from bot.model.report import Effect, Severity
from bot.model.selectors import KIND_FORM, PATH_FORM

Operation = Literal["CREATE", "UPDATE", "DELETE"]

_Text = Annotated[str, Meta(min_length=1)]
_Kind = Annotated[str, Meta(pattern=KIND_FORM)]
_Path = Annotated[str, Meta(pattern=PATH_FORM)]
_Expression = Annotated[str, Meta(min_length=1, max_length=10_000, description="In CEL.")]


class _Policy(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """Keys are spelled as in a ValidatingAdmissionPolicy, so that its parts can be pasted."""


class NamedExpression(_Policy, frozen=True, kw_only=True):
    """A match condition or a variable."""

    name: _Text
    expression: _Expression


class Validation(_Policy, frozen=True, kw_only=True):
    """What must hold. There is a finding where the expression is false."""

    expression: _Expression
    message: Annotated[_Text | None, Meta(description="What will happen, and what to do.")] = None
    message_expression: _Expression | None = None
    field_path: Annotated[_Path | None, Meta(description="The field to point at.")] = None


class TeamRule(_Policy, frozen=True, kw_only=True):
    """One of the team's own rules, over `object` and `oldObject`."""

    id: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$(?!\n)", max_length=63)]
    kinds: Annotated[
        tuple[_Kind, ...], Meta(min_length=1, description="`Kind` or `Kind.group`, with `*`.")
    ]
    operations: tuple[Operation, ...] = ("CREATE", "UPDATE")
    match_conditions: Annotated[tuple[NamedExpression, ...], Meta(max_length=64)] = ()
    variables: Annotated[tuple[NamedExpression, ...], Meta(max_length=64)] = ()
    validations: Annotated[tuple[Validation, ...], Meta(min_length=1, max_length=64)]
    severity: Severity = Severity.WARNING
    effect: Effect = Effect.BREAKS


class _Row(
    Struct,
    frozen=True,
    kw_only=True,
    rename="kebab",
    forbid_unknown_fields=True,
    omit_defaults=True,
):
    pass


class ImmutableFields(_Row, frozen=True, kw_only=True):
    """Fields that an update may not change, although no CRD in the repository says so."""

    kind: Annotated[_Kind, Meta(description="`Kind` or `Kind.group`, with `*`.")]
    paths: Annotated[tuple[_Path, ...], Meta(min_length=1)]
    may: Annotated[
        Literal["be-set", "stay-set", "grow", "be-appended-to", "lose-items", "gain-keys"] | None,
        Meta(description="The one way in which each may still change."),
    ] = None


class ValueTests(_Row, frozen=True, kw_only=True):
    """Tests of an input, one of which must hold."""

    fewer_than: int | None = None
    lacks: _Text | None = None
    matches: Annotated[_Text | None, Meta(description="In RE2, for the whole text.")] = None
    id_of: _Text | None = None


_Types = _Text | list[_Text]
Conditions = dict[str, str | bool | int | float | ValueTests]


class Relation(_Row, frozen=True, kw_only=True):
    """Another resource, which names this one in an input."""

    type: _Types
    in_: _Text = field(name="in")
    when: Conditions = {}


class InputFix(_Row, frozen=True, kw_only=True):
    """The input to use in its place, or the item to add to it."""

    rename: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9]*$(?!\n)")] | None = None
    append: _Text | None = None


class PerpetualDiff(_Row, frozen=True, kw_only=True):
    """A Pulumi input that something else changes."""

    type: Annotated[_Types, Meta(description="Such as `aws:ecs:Service`, with `*`.")]
    input: _Text
    why: Annotated[_Text, Meta(description="Completes a sentence after `because`.")]
    when: Conditions = {}
    even_unset: bool = False
    named_by: Relation | None = None
    mentioned: _Text | None = None
    alone_with: list[_Text] | None = None
    fix: Literal["omit"] | InputFix | None = None
    source: str | None = None

    def as_row(self) -> dict[str, Any]:
        """As the built-in table has it, but with patterns that cannot run away."""
        from bot.model.kubernetes.cel.patterns import LinearPattern

        row: dict[str, Any] = to_builtins(self)
        for holder in (row, row.get("named-by", {})):
            for test in holder.get("when", {}).values():
                if isinstance(test, dict) and "matches" in test:
                    test["matches"] = LinearPattern(test["matches"])
        return row
