"""The releases of one helmfile in one environment, each as a recipe."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from bot.ecosystems.kubernetes.helm.go_templates import mapped_texts
from bot.ecosystems.kubernetes.helm.installs import Action, Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.values import InlineValues, Layer, ValuesFile, as_json, merged
from bot.ecosystems.kubernetes.helmfile.states import State, lock_file_of, parsed
from bot.ecosystems.kubernetes.helmfile.templates import Templates, context_of
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered, OutOfReach, Recipe, Remarks
from bot.ecosystems.kubernetes.sources.origins import shown_address
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folder_of, join
from bot.languages.yaml.documents import load_mapping, mapping_at
from bot.model import Field, Target, code, is_within
from bot.model.paths import Address
from bot.model.text import TextFile
from bot.model.values import as_list, dig, mapping, maps

_MAX_ROUNDS = 6
_JOINED = ("values", "valuesTemplate", "set", "setTemplate", "setString", "secrets")
_NOT_MODELLED = (
    *("jsonPatches", "strategicMergePatches", "transformers", "dependencies", "forceNamespace"),
    *("postRenderer", "adopt"),
)


class Releases:
    def __init__(
        self,
        workspace: KubernetesWorkspace,
        templates: Templates,
        path: str,
        environment: str,
        state: State,
    ) -> None:
        self._workspace, self._templates, self._state = workspace, templates, state
        self._path, self._folder, self._environment = path, folder_of(path), environment

    def entries(self) -> list[dict[str, Any]]:
        """With what they inherit, and with the templates in their fields filled in."""
        data = self._state.data
        defaults = {key: dig(data, ["helmDefaults", key]) for key in ("force", "kubeContext")}
        releases = [
            defaults | self._inheriting(entry, data.get("defaultInherit"), 0)
            for entry in maps(data.get("releases"))
        ]
        for _ in range(_MAX_ROUNDS):
            jobs = [(text, self._context(one)) for one in releases for text in _templated(one)]
            if not jobs:
                break
            results = iter(self._templates.evaluate(self._path, self._folder, jobs))
            releases = [
                _filled(one, {text: next(results) for text in _templated(one)}.get)
                for one in releases
            ]
        return [one for one in releases if not self._is_passed_over(one)]

    def files_of(self, release: dict[str, Any]) -> list[str]:
        names = [*_listed(release, "values"), *as_list(release.get("secrets"))]
        return [join(self._folder, name) for name in names if isinstance(name, str)]

    def unseen_values(self, release: dict[str, Any]) -> tuple[str, ...]:
        secrets = (join(self._folder, str(name)) for name in as_list(release.get("secrets")))
        return *self._state.unseen, *map(code, secrets)

    def recipes(self, release: dict[str, Any], target: Target) -> tuple[Recipe, ...]:
        if not self._is_installed(release):
            return ()
        remarks = Remarks(
            gaps=tuple(
                f"it is rendered without its {code(key)}"
                for key in _NOT_MODELLED
                if release.get(key)
            ),
            files=tuple(self.files_of(release)),
        )
        try:
            install = Install(
                self._chart(release),
                str(release.get("name")),
                tuple(self._values(release)),
                tuple(_flags(release)),
                unseen_values=self.unseen_values(release),
                on_upgrade=(action := Action(not release.get("skipSchemaValidation"))),
                on_install=action,
                written_at=self._place_of(release, target),
            )
        except NotRendered as failure:
            return OutOfReach(failure.reason, failure.is_verdict), replace(
                remarks, values=as_json(release)
            )
        return install, remarks

    def _inheriting(self, entry: dict[str, Any], default: Any, depth: int) -> dict[str, Any]:
        names = [
            {"template": name}
            for name in (default if isinstance(default, list) else [default])
            if name
        ]
        own, layers = maps(entry.get("inherit")), []
        for source in (
            [*(one for one in names if one not in own), *own] if depth < _MAX_ROUNDS else ()
        ):
            template = mapping(dig(self._state.data, ["templates", str(source.get("template"))]))
            whole = self._inheriting(template, None, depth + 1)
            layers.append(
                {key: whole[key] for key in whole if key not in as_list(source.get("except"))}
            )
        layers.append(entry)
        return merged(layers) | {
            key: [item for layer in layers for item in as_list(layer.get(key))] for key in _JOINED
        }

    def _context(self, release: dict[str, Any]) -> dict[str, Any]:
        return context_of(self._environment, self._state.values, release)

    def _is_installed(self, release: dict[str, Any]) -> bool:
        switch = release.get("installedTemplate", release.get("installed"))
        return str(switch).strip().lower() != "false"

    def _is_passed_over(self, release: dict[str, Any]) -> bool:
        """Helmfile neither installs nor removes one whose condition is off."""
        condition = release.get("condition")
        return bool(condition) and dig(self._state.values, str(condition).split(".")) is False

    def _chart(self, release: dict[str, Any]) -> str | RemoteChart:
        chart, version = str(release.get("chart") or ""), str(release.get("version") or "")
        start, _, name = chart.rpartition("/")
        if (folder := join(self._folder, chart)) in self._workspace.local_charts.folders:
            return folder
        if chart.startswith("oci://"):
            name, _, tag = name.partition(":")
            return RemoteChart(start, name, version or tag or "*")
        alias, _, name = chart.partition("/")
        for repository in maps(self._state.data.get("repositories")):
            if repository.get("name") == alias:
                url = str(repository.get("url"))
                url = f"oci://{url.removeprefix('oci://')}" if repository.get("oci") else url
                return RemoteChart(url, name, self._locked(name, version) or version or "*")
        shown = shown_address(chart)
        raise NotRendered(f"{shown} is no chart of this repository, nor of one that it lists")

    def _locked(self, name: str, versions: str) -> str | None:
        path = lock_file_of(self._path)
        file = self._workspace.contents.text(path)
        self._state.files.add(path)
        locks = maps(parsed(file.text, path).get("dependencies")) if file else []
        pins = (str(lock.get("version")) for lock in locks if lock.get("name") == name)
        return next((pin for pin in pins if is_within(pin, versions or "*")), None)

    def _values(self, release: dict[str, Any]) -> Iterator[Layer]:
        handler = release.get("missingFileHandler") or self._state.data.get("missingFileHandler")
        for entry in _listed(release, "values"):
            if not isinstance(entry, str):
                yield InlineValues(as_json(entry))
                continue
            path = entry if "://" in entry else join(self._folder, entry)
            if "${" in path or "*" in path:
                raise NotRendered(f"the name of its values file {code(path)} is not known")
            if path.endswith(".gotmpl") and (file := self._workspace.contents.text(path)):
                jobs = [(file.text, self._context(release))]
                yield InlineValues(self._templates.evaluate(path, folder_of(path), jobs)[0])
            else:
                yield ValuesFile(path, is_optional=handler not in (None, "Error"))

    def _place_of(self, release: dict[str, Any], target: Target) -> Field:
        """Its entry, where the helmfile is plain YAML."""
        contents = self._workspace.contents
        document = mapping_at(contents, self._path) or load_mapping(TextFile(self._path, "{}"))
        root = root_of(document, target)
        named = (
            one for one in root["releases"].children() if one["name"].text == release.get("name")
        )
        entry = next(named, root)
        return entry["version"] if entry["version"].is_set else entry


def _listed(release: dict[str, Any], key: str) -> list[Any]:
    return [*as_list(release.get(f"{key}Template")), *as_list(release.get(key))]


def _flags(release: dict[str, Any]) -> Iterator[str]:
    for flag, entries in (
        ("set", _listed(release, "set")),
        ("set-string", as_list(release.get("setString"))),
    ):
        for entry in maps(entries):
            listed = entry.get("values")
            parts = [_escaped(one) for one in as_list(listed) or [entry.get("value", "${unknown}")]]
            value = f"{{{','.join(parts)}}}" if listed else parts[0]
            yield f"--{flag}={entry.get('name')}={value}"


def _escaped(value: Any) -> str:
    return re.sub(r"[{},]", r"\\\g<0>", value if isinstance(value, str) else as_json(value))


def _templated(release: dict[str, Any]) -> list[str]:
    texts: dict[str, None] = {}
    _filled(release, texts.setdefault)
    return list(texts)


def _filled(release: dict[str, Any], change: Callable[[str], Any]) -> dict[str, Any]:
    """Hooks are run later, and what `values` and `set` spell out is left for the chart."""

    def is_kept(address: Address) -> bool:
        return address[:1] in (("hooks",), ("set",)) or (
            address[:1] == ("values",) and len(address) > 1
        )

    filled: dict[str, Any] = mapped_texts(release, change, is_kept)
    return filled
