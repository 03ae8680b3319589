"""What Pulumi's SDKs for .NET and Java have in common."""

import re
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import Construction
from bot.ecosystems.pulumi.evaluation.front import Front
from bot.ecosystems.pulumi.evaluation.tokens import short_token
from bot.languages.programs.classes import ClassLanguage
from bot.languages.programs.interpreter import Interpreter
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.values import Scalar, Symbol, Value, as_struct
from bot.languages.programs.variables import Closure, Module
from bot.providers.facts import is_known_type

_OPTIONS = {
    "importId": "import",
    "resourceTransformations": "transformations",
    "resourceTransforms": "transforms",
}
_NO_RESOURCE = re.compile(
    r"(?i:\.(inputs|outputs|enums|types)\.)|(Args|Functions|Options|Archive|Asset)\.\w+$"
)


def resource(token: str, use: Use) -> Value:
    given = use.arguments
    parts = (
        given.get(0, "name"),
        as_struct(given.get(1, "args")),
        as_struct(given.get(2, "options")),
    )
    return sdk.resource(use, token, sdk.argument(use, 0, "name"), parts, 2)


def _lookup(token: str, use: Use) -> Value:
    return sdk.lookup(use, token, use[0], as_struct(use[3]))


def _component(use: Use) -> Construction:
    """Its options come last, with or without inputs before them."""
    at = 3 if len(use.arguments.positional.slots) > 3 and not isinstance(use[3], Scalar) else 2
    options = as_struct(use.arguments.get(at, "options"))
    return sdk.component(
        use, use[0], use[1], options, (sdk.argument(use, 1), sdk.argument(use, at))
    )


class ClassFront(ClassLanguage, Front):
    quotes, takes_one_for_a_list = '"', True
    namespace: ClassVar[re.Pattern[str]]
    """For a provider's class. Its groups are provider, modules, class and member."""

    def entry(self, main: str) -> str | None:
        return self.folder if self.files_of(self.folder) else None

    def started_by(self, run: Interpreter, entry: Module) -> Iterable[Closure]:
        found = self.main_of(entry)
        run.has_lost_track |= not found
        return found

    def qualified(self, candidates: list[str]) -> Builtin | None:
        matches = [found for name in candidates if (found := self.namespace.fullmatch(name))]
        if not matches:
            return None
        member = matches[0][4].lower()
        tokens = [
            _token(*found.group(1, 2, 3)) for found in matches if not _NO_RESOURCE.search(found[0])
        ]
        known = next(filter(is_known_type, tokens), None)
        # Where several imports could hold it, only the catalog can tell.
        token = known or (tokens[0] if len(set(tokens)) == 1 and len(candidates) == 1 else None)
        if token and member in ("new", "get"):
            return partial(resource if member == "new" else _lookup, token)
        is_the_sdks = len(candidates) == 1 or member.startswith("invoke")
        return (lambda use: use.unknown) if is_the_sdks else None

    def inherited(self, base: Symbol, use: Use) -> Construction | None:
        if base.path[-1] == "ComponentResource":
            return _component(use)
        function = self.qualified(self.full_names((*base.path[1:], "new"), use.call.span.file))
        made = function(use) if function else None
        return made if isinstance(made, Construction) else None

    def input_name(self, identifier: str) -> str:
        name = identifier[:1].lower() + identifier[1:].removesuffix("_")
        return _OPTIONS.get(name, name)


def _token(provider: str, modules: str, name: str) -> str:
    package = provider.lower().replace("native", "-native")
    return short_token(f"{package}:{modules.strip('._').lower().replace('.', '/')}:{name}")
