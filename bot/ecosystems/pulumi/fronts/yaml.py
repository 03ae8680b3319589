"""Pulumi's YAML programs."""

from typing import ClassVar

from bot.ecosystems.pulumi.discovery.projects import PROJECT_FILES
from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import ConstructorParts
from bot.ecosystems.pulumi.evaluation.front import Front
from bot.ecosystems.pulumi.evaluation.tokens import short_token
from bot.ecosystems.pulumi.evaluation.yaml_syntax import ProgramLowering
from bot.files.paths import join
from bot.languages.programs import files, texts
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import NOTHING, UNKNOWN, Value, as_struct, member, text_in
from bot.languages.yaml.documents import load_mapping
from bot.languages.yaml.scalars import as_yaml_1_2
from bot.model.text import TextFile


def _resource(use: Use) -> Value:
    declared = use[1]
    if (token := text_in(member(declared, "type"))) is None:
        return UNKNOWN
    name, inputs, options = (member(declared, key) for key in ("name", "properties", "options"))
    is_lookup = member(declared, "get") != NOTHING or token == sdk.STACK_REFERENCE
    parts = ConstructorParts(
        short_token(token),
        use[0] if name == NOTHING else name,
        as_struct(inputs),
        as_struct(options),
        name_code=sdk.code_of(sdk.argument(use, 0)),
        is_lookup=is_lookup,
    )
    return sdk.run_of(use).construct(parts, use)


def _config(use: Use) -> Value:
    value = sdk.run_of(use).setting(text_in(use[0]) or "")
    return UNKNOWN if value == NOTHING else value


def _name(use: Use) -> Value:
    """A stack's setting can be read without being declared."""
    return use.scope.get(text_in(use[0]) or "") or _config(use)


def _with_pair(function: Builtin) -> Builtin:
    """For the functions that take a list of two, of which the second is the subject."""
    return lambda use: function(use.given(member(use[0], "1"), member(use[0], "0")))


class YamlFront(Front):
    has_outputs = False
    functions: ClassVar[dict[str, Builtin]] = {
        "config": _config,
        "fn::join": _with_pair(texts.join),
        "fn::fileasset": files.read,
        "fn::readfile": files.read,
        "fn::secret": sdk.secret,
        "fn::select": _with_pair(
            lambda use: member(use[0], text_in(texts.text(use.given(use[1]))))
        ),
        "fn::split": _with_pair(texts.split),
        "fn::tojson": texts.to_json,
        "name": _name,
        "pulumi.project": sdk.project_name,
        "pulumi.stack": sdk.stack_name,
        "resource": _resource,
        "text": texts.text,
    }

    def lower(self, file: TextFile) -> Expr:
        return ProgramLowering().program(load_mapping(file, as_yaml_1_2))

    def entry(self, main: str) -> str | None:
        own = (join(self.folder, name) for name in PROJECT_FILES)
        return next(filter(self.contents.has, (main, join(main, "Main.yaml"), *own)), None)

    def find_module(self, name: str, importer: str) -> str | None:
        return None

    def is_standard(self, package: str) -> bool:
        return True
