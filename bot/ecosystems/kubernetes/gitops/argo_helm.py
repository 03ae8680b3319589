"""How Argo CD runs helm for a source."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from bot.ecosystems.kubernetes.gitops.argo_sources import Source, origin_of, sources_in
from bot.ecosystems.kubernetes.gitops.borrowing import Borrowed, borrowing
from bot.ecosystems.kubernetes.gitops.context import repository_path
from bot.ecosystems.kubernetes.helm.installs import Action, Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.running import Cluster
from bot.ecosystems.kubernetes.helm.values import (
    InlineValues,
    Layer,
    ValuesFile,
    as_json,
    literal_flag,
)
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Remarks
from bot.ecosystems.kubernetes.sources.origins import Origin, shown_address
from bot.files.paths import ROOT, join
from bot.model import Field, code

_PLAIN_KEY = re.compile(r"[\w-]+(\.[\w-]+)*")
_TYPED = re.compile(r"true|false|null|0|-?[1-9][0-9]{0,5}", re.IGNORECASE)
_OPEN_PART = re.compile(r"\{\{.*?\}\}|\$\{.*?\}|\*+/?|[?\[]")


def recipes(source: Source, chart: str | RemoteChart) -> list[Recipe]:
    helm, others = source.options["helm"], list[Recipe]()
    inline = helm["valuesObject"] if helm["valuesObject"].is_set else helm["values"]
    files, unseen = list[Layer](), []
    for name in helm["valueFiles"].texts:
        file = _file(source, name, chart, helm["ignoreMissingValueFiles"].value is True)
        if _OPEN_PART.search(name.partition("?")[0] if "://" in name else file.path):
            unseen.append(shown_address(name))
            others.append(Remarks(files=tuple(_candidates(source, file))))
        else:
            files.append(_layer(source, name, file))
    settings = [_setting(source, parameter) for parameter in helm["parameters"].children()]
    for parameter in helm["fileParameters"].children():
        name = parameter["path"].text or ""
        file = _file(source, name, chart, is_optional=False)
        if file.is_in_package or _OPEN_PART.search(file.path) or _layer(source, name, file) != file:
            unseen.append(shown_address(name))
            continue
        others.append(Remarks(files=(file.path,)))
        if content := source.context.workspace.contents.text(file.path):
            settings.append(_literal(parameter["name"].text or "", content.text))
        elif source.context.workspace.contents.has(file.path):
            unseen.append(shown_address(name))
        else:
            others.append(OutOfReach(f"the file {code(file.path)} is missing", is_verdict=True))
    install = Install(
        chart,
        helm["releaseName"].text or source.context.owner.name,
        (*files, InlineValues.at(inline), *(one for one in settings if not isinstance(one, str))),
        tuple(flag for flag in settings if isinstance(flag, str)),
        includes_crds=helm["skipCrds"].value is not True,
        unseen_values=tuple(unseen),
        namespace=helm["namespace"].text or "",
        cluster=Cluster(str(helm["kubeVersion"].value or ""), tuple(helm["apiVersions"].texts)),
        on_install=Action(checks_schema=helm["skipSchemaValidation"].value is not True),
    )
    return [*others, borrowing(install)]


def lent_files(source: Source) -> Iterator[str]:
    """The values files that this commit lends to a chart from elsewhere."""
    for name in source.options.at("helm.valueFiles").texts:
        if (lender := _lender(source, name)) and source.context.is_at_hand(lender):
            file = _file(source, name, ROOT, is_optional=False)
            yield from _candidates(source, file) if _OPEN_PART.search(file.path) else [file.path]


def _lender(source: Source, name: str) -> Origin | None:
    """For a path that starts with the `ref` of another source, as in `$values/prod.yaml`."""
    others = sources_in(source.context.owner.at("spec")) if name.startswith("$") else []
    lenders = (other for other in others if name.startswith(f"${other['ref'].text}/"))
    return next((origin_of(source.context, lender) for lender in lenders), None)


def _layer(source: Source, name: str, file: ValuesFile) -> Layer:
    """The file itself, where it lies in the repository in which the chart is rendered."""
    context, shown = source.context, shown_address(name)
    if "://" in name:
        return Borrowed("{}", shown=shown, file=replace(file, path=name))
    if not (lender := _lender(source, name)):
        return file
    if not context.is_at_hand(lender):
        return Borrowed("{}", shown=shown, file=file, origin=lender)
    return Borrowed("{}", shown=shown, file=file, home=context.home) if context.home else file


def _file(source: Source, name: str, chart: str | RemoteChart, is_optional: bool) -> ValuesFile:
    is_lent = _lender(source, name) is not None
    path = source.expanded(name.partition("/")[2] if is_lent else name)
    if isinstance(chart, RemoteChart) and not is_lent:
        return ValuesFile(repository_path(path), True, is_optional)
    if isinstance(chart, RemoteChart) or is_lent or path.startswith("/"):
        return ValuesFile(repository_path(path), False, is_optional)
    return ValuesFile(join(chart, path), False, is_optional)


def _candidates(source: Source, file: ValuesFile) -> Iterator[str]:
    """The files that a name with a wildcard or a parameter may mean."""
    start, *rest = _OPEN_PART.split(file.path)
    if rest and not file.is_in_package:
        below = source.context.workspace.contents.under(start.rpartition("/")[0] or ROOT)
        pattern = "*".join([start, *rest])
        fitting = (path for path in below if fnmatchcase(path, pattern))
        yield from (path for path in fitting if start and path.endswith((".yaml", ".yml")))


def _setting(source: Source, parameter: Field) -> InlineValues | str:
    """A plain parameter as `--set` reads it, or else the flag.

    Indexes, lists, escapes and long numbers, which a values file makes floats of, are left to helm.
    """
    name, written = parameter["name"].text or "", parameter["value"]
    value = source.expanded(written.text) if written.text else as_json(written.raw or "").strip('"')
    is_text = parameter["forceString"].value is True
    if written.text is None or not _PLAIN_KEY.fullmatch(name) or _needs_helm(value):
        is_list = value.startswith("{") and value.endswith("}")
        escaped = value if is_list else re.sub(r"(?<!\\),", r"\,", value)
        return f"{'--set-string' if is_text else '--set'}={name}={escaped}"
    is_typed = not is_text and _TYPED.fullmatch(value)
    return _nested(name, json.loads(value.lower()) if is_typed else value, written)


def _needs_helm(value: str) -> bool:
    return bool(re.search(r"^\{|\\|^-?[0-9]{7,}$", value))


def _literal(name: str, text: str) -> InlineValues | str:
    return _nested(name, text, None) if _PLAIN_KEY.fullmatch(name) else literal_flag(name, text)


def _nested(name: str, data: object, written: Field | None) -> InlineValues:
    for key in reversed(name.split(".")):
        data = {key: data}
    return InlineValues(as_json(data), written, tuple(name.split(".")))
