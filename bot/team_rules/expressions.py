"""A team rule's expressions, each made whole with the variables that it uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.model.kubernetes.cel.language import DoesNotCompile, Language
from bot.model.kubernetes.cel.reads import Read, reads_of
from bot.model.kubernetes.cel.variables import BOUND, with_variables
from bot.model.team_settings import NamedExpression

OBJECT, OLD_OBJECT, REQUEST = ROOTS = ("object", "oldObject", "request")
CEL = Language(*ROOTS)


@dataclass(frozen=True)
class Expression:
    text: str
    variables: Sequence[NamedExpression]

    @cached_property
    def source(self) -> str:
        return with_variables(self.text, [(one.name, one.expression) for one in self.variables])

    @cached_property
    def reads(self) -> list[Read]:
        return reads_of(CEL.program(self.source), ROOTS)

    def result_type(self) -> str:
        """Such as `BOOL`, or `DYN` where only the object can tell."""
        CEL.parse(self.text)
        try:
            return str(CEL.program(self.source).return_type().name())
        except DoesNotCompile as error:
            raise DoesNotCompile(str(error).replace(BOUND, "variables.")) from None
