"""The `variables` of an admission policy."""

import re
from collections.abc import Sequence

# Strings and comments come first, so that nothing inside them is taken for a variable.
_TOKEN = re.compile(
    r"""//[^\n]*|(?<!\w)[bB]?[rR](?P<raw>'''|\"\"\"|['"]).*?(?P=raw)"""
    r"""|(?P<quote>'''|\"\"\"|['"])(?:\\.|[^\\])*?(?P=quote)"""
    r"|(?<![\w.])variables\s*\.\s*(?P<variable>\w+)",
    re.DOTALL,
)
BOUND = "variables__"


def with_variables(text: str, variables: Sequence[tuple[str, str]]) -> str:
    """`cel.bind` is lazy, as a policy's variables are: one that is not reached cannot fail."""
    source, wanted = _renamed(text)
    for name, expression in reversed(variables):
        if name in wanted:
            value, used = _renamed(expression)
            source = f"cel.bind({BOUND}{name}, {value}\n, {source}\n)"
            wanted |= used
    return source


def _renamed(text: str) -> tuple[str, set[str]]:
    """The text with a plain name for each `variables.x`, and the variables that it names."""
    names = {token["variable"] for token in _TOKEN.finditer(text) if token["variable"]}
    return _TOKEN.sub(
        lambda token: BOUND + token["variable"] if token["variable"] else token[0], text
    ), names
