"""Rewrites templates, so that they note which blocks run and print what they did before.

A template has no global state. So each one on the way to an edit gets a marked copy, which is
handed the notes beside its dot.
"""

import json
from collections.abc import Collection, Iterator, Mapping

from bot.ecosystems.kubernetes.helm.language.syntax import (
    Block,
    Call,
    File,
    Literal,
    Statement,
    blocks_within,
    calls_in,
)
from bot.ecosystems.kubernetes.variants.variant import TOKEN

STOPPED = "stopped"
"""The note for a `fail`, which a marked copy passes over."""
UNDEFINED = "undefined"
"""The note for an include of what nothing defines. A stand-in prints a word in its place."""

_Splice = tuple[int, int, str]


def marked_name(name: str) -> str:
    return f"wedgewatch:{name}"


def as_definition(file: File, name: str) -> str:
    """A file that helm no longer runs by itself, and that others can still include."""
    definitions = (file.text[one.head.start : one.end] for one in file.definitions)
    body = _spliced(file, 0, len(file.text), list(_without_definitions(file)))
    return f"{{{{ define {json.dumps(name)} }}}}{body}{{{{ end }}}}{''.join(definitions)}"


def stand_in(name: str) -> str:
    noting = f'{{{{ $_ := set (first .) "{UNDEFINED}" 1 }}}}'
    copies = {name: "", marked_name(name): noting}
    return "".join(
        f'{{{{ define "{one}" }}}}{note}{TOKEN}{{{{ end }}}}' for one, note in copies.items()
    )


def marked_copy(
    file: File, outer: Block, name: str, notes: Mapping[Block, str], marked: Collection[str]
) -> str:
    """Of a file or a named template. `marked` are those that have such a copy too."""
    splices = list(_without_definitions(file)) if outer is file.top else []
    for block in blocks_within(outer):
        note = f'{{{{ $_ := set $ran__ "{notes[block]}" 1' if block in notes else '{{ ""'
        if block in notes or block is outer:
            is_trimming = file.text[: block.head.end].endswith("-}}")
            splices.append(
                (block.head.end, block.head.end, note + (" -}}" if is_trimming else " }}"))
            )
        statements = [block.head, *(node for node in block.body if isinstance(node, Statement))]
        for call in (call for one in statements for call in calls_in(one.expression)):
            splices += _marked_call(call, marked)
    opening = "{{ $ran__ := first . }}{{ range list (last .) }}{{ $ := . }}"
    # A definition brings its own `end`.
    closing = "{{ end }}" * (2 if outer is file.top else 1)
    body = _spliced(file, outer.head.end, outer.end, splices)
    return f"{{{{ define {json.dumps(marked_name(name))} }}}}{opening}{body}{closing}"


def _marked_call(call: Call, marked: Collection[str]) -> Iterator[_Splice]:
    if call.name == "fail":
        yield call.start, call.start + len(call.name), f'set $ran__ "{STOPPED}"'
    elif call.name in ("include", "template") and len(call.arguments) == 2 and not call.is_piped:
        name = call.arguments[0]
        if isinstance(name, Literal) and name.value in marked:
            yield name.start, name.end, f"{json.dumps(marked_name(name.value))} (list $ran__ ("
            yield call.end, call.end, "))"


def _without_definitions(file: File) -> Iterator[_Splice]:
    """What stands in for each trims as it did."""
    for one in file.definitions:
        text = file.text[one.head.start : one.end]
        yield (
            one.head.start,
            one.end,
            f'{{{{{"-" * (text[2] == "-")} "" {"-" * (text[-3] == "-")}}}}}',
        )


def _spliced(file: File, start: int, end: int, splices: list[_Splice]) -> str:
    parts: list[str] = []
    for first, last, text in sorted(splices):
        parts += file.text[start:first], text
        start = last
    return "".join([*parts, file.text[start:end]])
