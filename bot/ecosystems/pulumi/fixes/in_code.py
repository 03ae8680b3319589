"""Spells a fix in a program's code."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.ecosystems.pulumi.evaluation.construction import Construction, OptionsSite, lies_in
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code
from bot.ecosystems.pulumi.evaluation.inputs import InputWriter
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.ecosystems.pulumi.fixes.in_yaml import is_yaml
from bot.languages.programs.data import slots_along
from bot.languages.programs.syntax import Bracketed, Call, Expr, Literal
from bot.languages.programs.values import Series, Slot, Struct, origins_of, possible
from bot.model import FieldEdit, PulumiResource
from bot.model.pulumi.computed_text import is_same_text
from bot.model.pulumi.resources import OPTIONS
from bot.model.resource import Action
from bot.model.text import Span, Splice

_NEEDS_NO_ESCAPES = re.compile(r"[\w.*\[\]:/ @-]+")


@dataclass(frozen=True)
class CodeEditor:
    made: Construction
    root: Struct
    run: Run
    writer: InputWriter
    name_code_of: Callable[[PulumiResource], Expr | None]
    """How the code spells the name of a resource of base."""

    def spell(self, edits: Sequence[FieldEdit]) -> list[Splice] | None:
        spelled = [self._spell(edit) for edit in edits]
        splices = list(dict.fromkeys(splice for some in spelled for splice in some or []))
        still_parses = self.run.front.still_parses
        files = {splice.span.file for splice in splices}
        is_sound = all(
            still_parses(file, [splice for splice in splices if splice.span.file is file])
            for file in files
        )
        return splices if all(spelled) and is_sound else None

    def _spell(self, edit: FieldEdit) -> list[Splice] | None:
        address = edit.field.address
        slots = slots_along(self.root, address, lambda key, _: key)
        slot = slots[-1] if len(slots) == len(address) else None
        if address[:-1] == (OPTIONS,) and edit.action is not Action.REMOVE:
            return self._option(edit, slot)
        if slot is None:
            return None
        if edit.action is Action.APPEND:
            return self._like_last_item(slot, edit.value)
        if edit.action is Action.SET:
            return self._other_literal(slot, edit.value)
        if not slot.home or is_yaml(slot.home[0].span):
            return None
        (literal, index), front = slot.home, self.run.front
        if edit.action is Action.REMOVE:
            return [*literal.brackets.remove(index), *front.realigned(literal, index, None)]
        old, new = literal.items[index].key or "", front.spelled_name(edit.value)
        found = re.match(rf"""(["']?){re.escape(old)}\1\s*[:=]""", slot.span.text)
        start = slot.span.start + len(found[1]) if found else None
        if start is None:
            return None
        return [
            Splice(Span(slot.span.file, start, start + len(old)), new),
            *front.realigned(literal, index, new),
        ]

    def _other_literal(self, slot: Slot, value: Any) -> list[Splice] | None:
        """Only where the value is one literal in the code, whole."""
        written = origins_of([slot.value])[:1]
        old = self.writer.data(slot.value)
        if not written or is_yaml(written[0]):
            return None
        span = written[0]
        if isinstance(value, bool) and span.text.lower() == json.dumps(old):
            return [Splice(span, self.run.front.spelled_switch(value))]
        is_whole = (
            isinstance(old, str)
            and len(span.text.replace("_", "")) == len(old.replace("_", "")) + 2
        )
        is_safe = isinstance(value, str) and span.text[:1] not in value and "\\" not in value
        return (
            [Splice(span, f"{span.text[0]}{value}{span.text[0]}")] if is_whole and is_safe else None
        )

    def _like_last_item(self, slot: Slot, value: Any) -> list[Splice] | None:
        """Go wraps each item in a conversion."""
        items = possible(slot.value)
        if not (isinstance(items, Series) and items.literal and items.literal.items):
            return None
        last, text = items.literal.items[-1].value, self._quoted(value)
        inner = (
            last.arguments.items[0].value
            if isinstance(last, Call) and last.arguments.items
            else last
        )
        if not (text and isinstance(inner, Literal)) or is_yaml(last.span):
            return None
        return items.literal.brackets.append(last.span.text.replace(inner.span.text, text))

    def _quoted(self, value: Any) -> str | None:
        if not (isinstance(value, str) and _NEEDS_NO_ESCAPES.fullmatch(value)):
            return None
        quote = max(self.run.front.quotes, key=self.made.span.text.count)
        return f"{quote}{value}{quote}"

    def _option(self, edit: FieldEdit, slot: Slot | None) -> list[Splice] | None:
        site, option = self.made.parts.site, str(edit.field.address[-1])
        if site is None:
            return None
        if edit.action is Action.SET:
            is_own = slot and lies_in(slot.span, site)
            if slot and is_own:
                return self._other_literal(slot, edit.value)
            return self.run.front.add_option(site, option, edit.value)
        if isinstance(edit.value, PulumiResource):
            item = self._alias(site, edit)
        else:
            item = Code(text) if (text := self._quoted(edit.value)) else None
        if item is None:
            return None
        literal = slot.value.literal if slot and isinstance(slot.value, Series) else None
        if literal and self._serves_only_it(literal, site, option):
            return [*item.imports, *literal.brackets.append(item.text)]
        added = self.run.front.add_option(site, option, item.text)
        return added and [*item.imports, *added]

    def _serves_only_it(self, literal: Bracketed, site: OptionsSite, option: str) -> bool:
        if lies_in(literal.span, site):
            return True
        lists = (
            slot.value
            for made in self.run.constructions
            if made.span != self.made.span and (slot := made.parts.options.slots.get(option))
        )
        is_shared = any(
            isinstance(given, Series)
            and (
                given.literal is literal
                or any(item.home and item.home[0] is literal for item in given.slots)
            )
            for given in lists
        )
        return option != "aliases" and literal.span.file is site.call.span.file and not is_shared

    def _alias(self, site: OptionsSite, edit: FieldEdit) -> Code | None:
        former, resource = edit.value, edit.field.resource
        assert isinstance(resource, PulumiResource)
        old, new = former.urn, resource.urn
        name = parent = token = None
        if not is_same_text(old.name, new.name) and not (name := self._old_name(site, former)):
            return None
        if old.types[-1] != new.types[-1] and not (token := self._quoted(former.type)):
            return None
        if old.types[:-1] != new.types[:-1] and (parent := self._old_parent(site, former)) is None:
            return None
        return self.run.front.alias(site, AliasCode(name, token, parent))

    def _old_name(self, site: OptionsSite, former: PulumiResource) -> str | None:
        """Base's own code, where it still gives that name here. So it serves every stack."""
        code, name = self.name_code_of(former), former.urn.name
        is_alone = sum(made.span == self.made.span for made in self.run.constructions) == 1
        if code and (is_alone or not isinstance(code, Literal)) and _is_one_line(code):
            found = self.writer.text(self.run.peek(code, site.scope))
            if found == name and (isinstance(name, str) or all(gap.term for gap in name.gaps)):
                return code.span.text
        return self._quoted(name) if is_alone else None

    def _old_parent(self, site: OptionsSite, former: PulumiResource) -> str | None:
        if not (wanted := former.urn.types[:-1]):
            return NO_PARENT
        # Any resource with the same types above it gives the same URN.
        scope = site.scope
        names = (name for block in (scope, scope.outer) if block for name in block.values)
        fitting = (
            variable
            for variable in names
            if variable.isidentifier()
            and self.writer.types_of(scope.get(variable) or scope) == wanted
        )
        return next(fitting, None) if former.parent else None


def _is_one_line(code: Expr) -> bool:
    return code.span.line == code.span.end_line
