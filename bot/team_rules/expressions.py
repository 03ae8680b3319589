"""A team rule's expressions, each made whole with the variables that it uses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.model.kubernetes.cel.language import DoesNotCompile, Language
from bot.model.kubernetes.cel.reads import Read, reads_of
from bot.model.team_settings import NamedExpression

OBJECT, OLD_OBJECT, REQUEST = ROOTS = ("object", "oldObject", "request")
CEL = Language(*ROOTS)

# Strings and comments come first, so that nothing inside them is taken for a variable.
_TOKEN = re.compile(
    r"""//[^\n]*|(?<!\w)[bB]?[rR](?P<raw>'''|\"\"\"|['"]).*?(?P=raw)"""
    r"""|(?P<quote>'''|\"\"\"|['"])(?:\\.|[^\\])*?(?P=quote)"""
    r"|(?<![\w.])variables\s*\.\s*(?P<variable>\w+)",
    re.DOTALL,
)
_BOUND = "variables__"


@dataclass(frozen=True)
class Expression:
    text: str
    variables: Sequence[NamedExpression]

    @cached_property
    def source(self) -> str:
        """`cel.bind` is lazy, as a policy's variables are: one that is not reached cannot fail."""
        source, wanted = _renamed(self.text)
        for variable in reversed(self.variables):
            if variable.name in wanted:
                value, used = _renamed(variable.expression)
                source = f"cel.bind({_BOUND}{variable.name}, {value}\n, {source}\n)"
                wanted |= used
        return source

    @cached_property
    def reads(self) -> list[Read]:
        return reads_of(CEL.program(self.source), ROOTS)

    def result_type(self) -> str:
        """Such as `BOOL`, or `DYN` where only the object can tell."""
        CEL.parse(self.text)
        try:
            return str(CEL.program(self.source).return_type().name())
        except DoesNotCompile as error:
            raise DoesNotCompile(str(error).replace(_BOUND, "variables.")) from None


def _renamed(text: str) -> tuple[str, set[str]]:
    """The text with a plain name for each `variables.x`, and the variables that it names."""
    names = {token["variable"] for token in _TOKEN.finditer(text) if token["variable"]}
    return _TOKEN.sub(
        lambda token: _BOUND + token["variable"] if token["variable"] else token[0], text
    ), names
