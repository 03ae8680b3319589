"""Java's standard library."""

import re
from typing import ClassVar

import tree_sitter_java

from bot.languages.programs import containers, files, library, texts
from bot.languages.programs.classes import ClassLanguage
from bot.languages.programs.java.grammar import JavaLowering
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.operations import operate
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import (
    NOTHING,
    Computed,
    Perhaps,
    Series,
    Slot,
    Struct,
    Value,
    as_slots,
    depending_on,
    either,
    member,
    text_in,
)
from bot.model.text import TextFile


def _map_of(use: Use) -> Value:
    given = use.arguments.values
    pairs = (use.series(*pair) for pair in zip(given[::2], given[1::2], strict=False))
    return containers.from_entries(use.given(use.series(*pairs)))


def _or_else(use: Use) -> Value:
    """An Optional stands for its value, or for nothing."""
    if isinstance(given := use[0], Perhaps):
        return either([given.value, use[1]], given.condition)
    return (
        use[1]
        if given == NOTHING
        else depending_on(given, use[1])
        if isinstance(given, Computed)
        else given
    )


def _get(use: Use) -> Value:
    if not use.arguments.values[1:]:
        return use[0]
    return member(use[0], text_in(texts.text(use.given(use[1]))))


def _for_each(use: Use) -> Value:
    def call(pair: Slot) -> Value:
        return use.run(use[1], member(pair.value, "0"), member(pair.value, "1"))

    if not isinstance(use[0], Struct):
        return containers.mapped(use)
    use.host.for_each(as_slots(containers.entries(use), use.call.span), call)
    return NOTHING


def _all_arguments(use: Use) -> Value:
    return Series(use.arguments.positional.slots, use.arguments.positional.literal)


class Java(ClassLanguage):
    suffixes = (".java",)
    main_method = "main"
    imports = re.compile(r"(?m)^import +(?:static +)?(?P<alias>)(?P<name>[\w.]*\w)(?P<all>\.\*)?;")
    built_in = re.compile(
        r"java|Arrays|Base64|Collect(ion|or)s|Files?|Integer|List|Map|Math|Objects|Optional|Paths?"
        r"|String\w*|System|URLConnection|\w*Exception"
    )
    functions: ClassVar[dict[str, Builtin]] = {
        "Files.readString": files.read,
        "Instant.now": library.unstable,
        "IntStream.range": library.counting,
        "Map.entry": _all_arguments,
        "Map.of": _map_of,
        "Map.ofEntries": lambda use: containers.from_entries(use.given(_all_arguments(use))),
        "String.format": texts.format_percent,
        "String.join": library.swapped(texts.join),
        "String.valueOf": texts.text,
        "System.currentTimeMillis": library.unstable,
        "UUID.randomUUID": library.unstable,
        **dict.fromkeys(("Arrays.asList", "List.of", "Set.of", "Stream.of"), _all_arguments),
        **dict.fromkeys(("ArrayList.new", "LinkedList.new"), containers.as_list),
        **dict.fromkeys(("HashMap.new", "LinkedHashMap.new"), containers.from_entries),
        **dict.fromkeys(("Path.of", "Paths.get"), files.joined_path),
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "contains": containers.includes,
        "containsKey": containers.includes,
        "endsWith": texts.ends_with,
        "equals": lambda use: operate("==", [use[0], use[1]], use.host.dialect),
        "filter": containers.filtered,
        "forEach": _for_each,
        "formatted": texts.format_percent,
        "get": _get,
        "orElse": _or_else,
        "replace": texts.replace_all,
        "startsWith": texts.starts_with,
        "toLowerCase": texts.lower,
        "toString": texts.text,
        "toUpperCase": texts.upper,
        **dict.fromkeys(("collect", "orElseThrow", "stream", "toList"), library.first),
    }
    methods_of: ClassVar = {
        Series: dict.fromkeys(("map", "mapToObj"), containers.mapped)
        | {"add": containers.append, "addAll": containers.extend, "size": containers.length}
        | {"getKey": lambda use: member(use[0], "0"), "getValue": lambda use: member(use[0], "1")}
        | {"remove": containers.rearrange},
        Struct: {"entrySet": containers.entries, "keySet": containers.as_list}
        | {"put": containers.set_entry, "putAll": containers.update, "values": containers.values},
    }

    def lower(self, file: TextFile) -> Expr:
        return JavaLowering(file).parse(tree_sitter_java.language())

    def method(self, receiver: Value, name: str) -> Builtin | None:
        # A record has a method for each of its fields.
        is_field = isinstance(receiver, Struct) and receiver.cls and name in receiver.slots
        return (lambda use: member(use[0], name)) if is_field else super().method(receiver, name)


LANGUAGE = Java
