"""The Target of a kpt package that lies in no other, with its subpackages."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.kpt.items import Item
from bot.ecosystems.kubernetes.kpt.pipelines import Pipelines, config_paths
from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.sources.stated_targets import target_of
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import OtherToolsFile, Unreadable
from bot.files.paths import folder_of, folders_above, join, path_matcher, within
from bot.model import KubernetesObject, Target, code
from bot.model.kubernetes.provenance import Provenance
from bot.model.target import environment_of

_KPTFILE, _IGNORE_FILE = "Kptfile", ".krmignore"
_IS_DEPLOYED = re.compile(r"(?m)^(upstream|inventory):")
_IS_SAMPLE = "That is with the setters of a published package, which its users replace."


def package_units(workspace: KubernetesWorkspace, claimed: Collection[str]) -> Iterator[Unit]:
    """A package is left to whatever else deploys its files, which applies them as they are."""
    paths = sorted(filter(workspace.scope.includes, workspace.contents.named(_KPTFILE)))
    folders = set(map(folder_of, paths))
    for path in paths:
        package = Package(folder := folder_of(path))
        if not folders.isdisjoint(folders_above(path)[1:]):
            continue
        listed = workspace.kustomizations.users
        if not any(file in claimed or file in listed for file in package.manifests(workspace)):
            applier = target_of(path, workspace.scope, Target("", KUBECTL)).applier
            target = Target(folder, applier, environment=environment_of(path))
            yield Unit(target, (package,), folder)


@dataclass(frozen=True)
class Package:
    folder: str

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        kptfiles = self._named(workspace, _KPTFILE)
        return [
            *kptfiles,
            *self._named(workspace, _IGNORE_FILE),
            *self.manifests(workspace),
            *(path for kptfile in kptfiles for path in config_paths(workspace.contents, kptfile)),
        ]

    def manifests(self, workspace: KubernetesWorkspace) -> list[str]:
        contents = workspace.contents
        paths = [
            path
            for path in contents.under(self.folder)
            if path.endswith((".yaml", ".yml")) and not workspace.scope.is_skipped(path)
            if not charts.chart_above(path, contents.blob_ids)
        ]
        for name, file in contents.texts(self._named(workspace, _IGNORE_FILE)).items():
            folder, is_ignored = folder_of(name), path_matcher(file.text.splitlines())
            below = set(contents.under(folder))
            paths = [p for p in paths if not (p in below and is_ignored(within(p, folder)))]
        return workspace.index.mentioning(contents, paths)

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        items = [Item(obj, obj.body) for obj in self._written(workspace, unit.target)]
        doubt = _IS_SAMPLE if self._is_published(workspace) else ""
        pipelines = Pipelines(workspace.contents, items)
        pipelines.run(self._named(workspace, _KPTFILE))
        made = (
            _object(item, pipelines.has_set(item), doubt)
            for item in items
            if not item.is_local_config
        )
        undefined, unused = pipelines.undefined_setters, pipelines.unused_setters
        facts = [*undefined(unit.target), *unused(unit.target)]
        return Rendering(list(filter(None, made)), facts, pipelines.gaps)

    def _is_published(self, workspace: KubernetesWorkspace) -> bool:
        """A copy that somebody deploys keeps the changelog, and names its `upstream`."""
        base = workspace.repositories.sides[0]
        kptfile = base.text(join(self.folder, _KPTFILE))
        has_changelog = base.has(join(self.folder, "CHANGELOG.md"))
        return bool(kptfile and has_changelog and not _IS_DEPLOYED.search(kptfile.text))

    def _written(
        self, workspace: KubernetesWorkspace, target: Target
    ) -> Iterator[KubernetesObject]:
        contents = workspace.contents
        for path, blob in sorted(contents.read(self.manifests(workspace))):
            try:
                objects = workspace.index.objects(
                    contents.real(path), contents.blob_ids[path], blob, target
                )
            except OtherToolsFile:
                continue
            except Unreadable as error:
                reason = f"{code(path)} cannot be read: {error}"
                raise NotRendered(reason, is_verdict=error.refused, path=path) from None
            # An inventory, or a function's config.
            yield from (obj for obj in objects if not obj.group.endswith("kpt.dev"))

    def _named(self, workspace: KubernetesWorkspace, name: str) -> list[str]:
        paths = workspace.contents.named(name)
        return sorted(path for path in paths if self.folder in folders_above(path))


def _object(item: Item, has_setters_applied: bool, doubt: str) -> KubernetesObject | None:
    written = item.written
    source = RenderedSource(
        written.source.path, item.body, lambda: [Writing(written.root)], written.source.extent
    )
    obj = object_from(item.body, source, written.target)
    made = Provenance(doubt=item.doubt or doubt, has_setters_applied=has_setters_applied)
    return obj and replace(obj, provenance=made)
