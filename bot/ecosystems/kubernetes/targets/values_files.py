"""Pairs a values file that no Argo CD or Flux object takes with the chart that it is for."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from posixpath import basename
from typing import Any

from bot.ecosystems.kubernetes.helm.commands import Command, commands_in
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folder_of, join, within
from bot.languages.yaml.documents import mapping_at
from bot.model.values import mapping

NAMED_VALUES = re.compile(r"(?i)(^|[/._-])values([._-][^/]*|/.*)?\.ya?ml([._-][\w-]+)?$")

_MANIFEST = re.compile(r"""(?m)^(\{.{0,200}?)?["']?apiVersion["']?\s*:""")
_SCHEMA = re.compile(r"yaml-language-server: *\$schema=(\S+)/values\.schema\.json")
# Nearly every chart has these, so they tell nothing of which one is meant.
_USUAL_KEYS = {
    *("affinity", "annotations", "autoscaling", "config", "enabled", "env", "extraEnv", "global"),
    *("fullnameOverride", "image", "imagePullSecrets", "ingress", "labels", "metrics", "rbac"),
    *("nameOverride", "nodeSelector", "persistence", "podAnnotations", "podLabels", "replicas"),
    *("podSecurityContext", "replicaCount", "resources", "securityContext", "service"),
    *("serviceAccount", "serviceMonitor", "tolerations", "volumeMounts", "volumes"),
}


class ValuesFiles:
    def __init__(self, workspace: KubernetesWorkspace) -> None:
        self._workspace, self._contents = workspace, workspace.contents
        self._offered, self._chart_for = cache(self._keys_of), cache(self._fitting_chart)

    def pairings(self, paths: Collection[str], claimed: Collection[str]) -> Iterator[Command]:
        """Those that one of the paths may be a part of, as a values file or in its chart."""
        scope, files = self._workspace.scope, self._contents.blob_ids
        edited = (path for path in paths if path.endswith((".yaml", ".yml")) and path in files)
        candidates = {path for path in edited if path not in claimed}
        is_of_a_chart = any(charts.chart_above(path, files) for path in paths)
        candidates |= self._likely.difference(claimed) if is_of_a_chart else set()
        # One request to a blobless mirror.
        self._contents.texts(filter(scope.includes, candidates))
        if not (is_of_a_chart or any(map(self._values_in, candidates))):
            return
        commands = [one for one in self._commands if scope.includes(one.files[-1])]
        yield from (one for one in commands if one.files[-1] not in claimed)
        named = {path for command in commands for path in command.files}
        for path in sorted(filter(scope.includes, candidates - named)):
            if chart := self._chart_for(path):
                yield Command(chart, (path,))

    @cached_property
    def _commands(self) -> list[Command]:
        return list(dict.fromkeys(commands_in(self._workspace)))

    @cached_property
    def _likely(self) -> set[str]:
        paths, is_stray = (
            self._contents.ending_in((".yaml", ".yml")),
            self._workspace.local_charts.is_stray,
        )
        return {path for path in paths if NAMED_VALUES.search(path) or is_stray(path)}

    def _values_in(self, path: str) -> dict[str, Any]:
        """Empty for a manifest, and for a file that a chart or a kustomization reads."""
        chart = charts.chart_above(path, self._contents.blob_ids)
        name = within(path, chart) if chart else ""
        if chart and (
            charts.is_other_values(name) or not self._workspace.local_charts.is_stray(path)
        ):
            return {}
        is_taken = path in self._workspace.kustomizations.users or "/." in f"/{path}"
        file = None if is_taken else self._contents.text(path)
        if not file or _MANIFEST.search(file.text):
            return {}
        document = mapping_at(self._contents, path)
        return mapping(document.data) if document else {}

    def _fitting_chart(self, path: str) -> str | None:
        """By the schema that it names, or else by its keys."""
        local_charts, file = self._workspace.local_charts, self._contents.text(path)
        if not (file and (keys := set(map(str, self._values_in(path))))):
            return None
        schema = _SCHEMA.search(file.text)
        if schema and (folder := join(folder_of(path), schema[1])) in local_charts.folders:
            return folder
        if own := charts.chart_above(path, self._contents.blob_ids):
            return own if len(keys & self._offered(own)) > len(keys) / 2 else None
        if not NAMED_VALUES.search(path) and len(keys) < 2:
            return None
        fitting = [
            folder
            for folder in local_charts.folders
            if self._workspace.scope.includes(join(folder, charts.CHART_FILE))
            if keys <= self._offered(folder) and not local_charts.is_library(folder)
        ]
        named = [
            one
            for one in fitting
            if re.search(rf"(^|[/._-]){re.escape(basename(one))}[/._-]", path)
        ]
        telling = named or (fitting if keys - _USUAL_KEYS else [])
        return telling[0] if len(telling) == 1 else None

    def _keys_of(self, folder: str) -> set[str]:
        """The top-level keys that a chart has defaults for, reads, or hands to a subchart."""
        local_charts = self._workspace.local_charts
        templates = self._contents.texts(self._contents.under(join(folder, "templates"))).values()
        return {
            "global",
            *map(str, local_charts.description(folder, charts.VALUES_FILE)),
            *(one.alias or one.name for one in local_charts.dependencies(folder)),
            *(keys[0] for file in templates for keys in charts.values_named(file.text) if keys),
        }
