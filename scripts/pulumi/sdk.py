"""Reads a provider's Python SDK from its wheel. Nothing in it is imported."""

import ast
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname

from scripts.pulumi.resources import Input, Kind, Package, Resource, SourceError, short_token

_SKIPPED = re.compile(r"(/outputs|/__init__|^\w+/provider)\.py$")
_INVOKE = re.compile(r"pulumi\.runtime\.invoke\('([^']+)'")
_ARGUMENT = re.compile(r"__args__\['(\w+)'\] = (\w+)")
_BLOCK = re.compile(r"'(?:_(\w+)\.(?:(\w+)\.)?)?(\w+Args)'")
_ONLY_A_CLASS = re.compile(r"(?:(?:Optional|Sequence|pulumi\.Input)\[)*'(\w+)'\]*")
_SCALARS: dict[str, Kind] = {"bool": "boolean", "str": "string", "int": "number", "float": "number"}


def read_sdk(wheel: Path) -> Package:
    if not zipfile.is_zipfile(wheel):
        raise SourceError(f"{wheel} is not a wheel")
    with zipfile.ZipFile(wheel) as archive:
        manifest = next(
            (name for name in archive.namelist() if name.endswith("/pulumi-plugin.json")), ""
        )
        if not manifest:
            raise SourceError(f"{wheel} is not a Pulumi SDK: it has no pulumi-plugin.json")
        plugin, reader = json.loads(archive.read(manifest)), _Reader()
        for path in sorted(archive.namelist(), key=lambda name: not name.endswith("/_enums.py")):
            if path.endswith(".py") and not _SKIPPED.search(path):
                reader.read(path, archive.read(path).decode())
    # A Kubernetes CustomResource has no token of its own.
    typed = [resource for resource in reader.resources if resource.token]
    source = {f"pulumi-{plugin['name']}": plugin["version"]}
    return Package(plugin["name"], source, typed, reader.maps, reader.lookups)


class _Reader:
    def __init__(self) -> None:
        self.resources: list[Resource] = []
        self.maps: set[str] = set()
        self.lookups: dict[str, list[str]] = {}
        self._blocks: dict[tuple[str, str], dict[str, Input]] = defaultdict(dict)
        self._enums: dict[tuple[str, str], list[object]] = {}

    def read(self, path: str, source: str) -> None:
        if path.endswith("/_enums.py"):
            self._enums |= {(dirname(path), name): values for name, values in _enums(source)}
        if function := _INVOKE.search(source):
            self.lookups[short_token(function[1])] = _required_arguments(source)
        if "@pulumi.input_type" not in source:
            return
        folder, arguments = dirname(path), None
        for node in ast.parse(source).body:
            if not isinstance(node, ast.ClassDef) or node.name.startswith("_"):
                continue
            if "pulumi.input_type" in map(ast.unparse, node.decorator_list):
                # A resource's own arguments can share their name with a block.
                is_block = path.endswith("/_inputs.py")
                arguments = self._blocks[folder, node.name] if is_block else {}
                arguments |= {given.name: given for given in self._inputs(node, folder)}
            elif "pulumi.CustomResource" in map(ast.unparse, node.bases) and arguments is not None:
                self.resources.append(_resource(node, arguments))

    def _inputs(self, node: ast.ClassDef, folder: str) -> Iterator[Input]:
        constructor, *methods = (
            statement for statement in node.body if isinstance(statement, ast.FunctionDef)
        )
        parameters = constructor.args
        is_required = {
            parameter.arg: default is None
            for parameter, default in zip(
                parameters.kwonlyargs, parameters.kw_defaults, strict=True
            )
        }
        defaults = dict(_defaults(constructor))
        for getter in (method for method in methods if method.returns):
            renames = (
                ast.literal_eval(decorator.keywords[0].value)
                for decorator in getter.decorator_list
                if isinstance(decorator, ast.Call) and decorator.keywords
            )
            annotation = ast.unparse(getter.returns or getter)
            found = Input(
                name=next(renames, getter.name),
                kind=_kind(annotation),
                is_list="Sequence[" in annotation.partition("Mapping[")[0],
                is_required=is_required.get(getter.name, False),
                description=ast.get_docstring(getter) or "",
                default=defaults.get(getter.name),
            )
            if named := _ONLY_A_CLASS.fullmatch(annotation):
                found.choices = self._enums.get((folder, named[1]), [])
            if found.kind == "map":
                self.maps.add(found.name)
            elif block := _BLOCK.search(annotation):
                module = [folder.partition("/")[0], *filter(None, block.group(1, 2))]
                found.fields = self._blocks["/".join(module) if block[1] else folder, block[3]]
            yield found


def _enums(source: str) -> Iterator[tuple[str, list[object]]]:
    for node in (one for one in ast.parse(source).body if isinstance(one, ast.ClassDef)):
        members = (one.value for one in node.body if isinstance(one, ast.Assign))
        yield node.name, list(map(ast.literal_eval, members))


def _required_arguments(source: str) -> list[str]:
    """All of a function's arguments default to None, but its output form marks the optional."""
    optional = re.findall(r"(\w+): [\w.\[]*Optional\[(?:pulumi\.Input\[)?Optional\[", source)
    return sorted({name for name, local in _ARGUMENT.findall(source) if local not in optional})


def _defaults(constructor: ast.FunctionDef) -> Iterator[tuple[str, object]]:
    for statement in constructor.body:
        match statement:
            case ast.If(body=[ast.Assign([ast.Name(name)], ast.Constant(value))]):
                yield name, value


def _kind(annotation: str) -> Kind:
    if re.search(r"\b(Mapping|Any)\b", annotation):
        return "map"
    if _BLOCK.search(annotation):
        return "block"
    return next(
        (_SCALARS[word] for word in re.findall(r"\w+", annotation) if word in _SCALARS), "other"
    )


def _resource(node: ast.ClassDef, inputs: dict[str, Input]) -> Resource:
    methods = (statement for statement in node.body if isinstance(statement, ast.FunctionDef))
    body = next(method for method in methods if method.name == "_internal_init")
    resource = Resource("", inputs)
    for inner in ast.walk(body):
        match inner:
            case ast.Call(ast.Attribute(attr="__init__"), [ast.Constant(str(token)), *_]):
                resource.token = short_token(token)
            case ast.keyword("type_", ast.Constant(str(alias))):
                resource.aliases.append(short_token(alias))
            case ast.keyword("replace_on_changes", ast.List() as paths):
                resource.replacing = [
                    re.sub(r"\[\*\]|\.\*.*", "", path) for path in ast.literal_eval(paths)
                ]
    return resource
