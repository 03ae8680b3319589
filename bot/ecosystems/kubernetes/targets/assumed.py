"""The Targets that nothing in the repository deploys, and that somebody presumably does."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from bot.ecosystems.kubernetes.helm.commands import Command
from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.values import ValuesFile
from bot.ecosystems.kubernetes.kustomize.builds import Build
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.rendering.units import Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.sources.stated_targets import target_of
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join, within
from bot.languages.yaml.documents import mapping_at
from bot.model import Applier, Target
from bot.model.kubernetes.objects import RELEASE_NAME
from bot.model.target import environment_of


def root_folders(
    workspace: KubernetesWorkspace, claimed: Collection[str], among: Iterable[str] | None = None
) -> set[str]:
    """The kustomizations that no other one builds on."""
    known, is_deployed = workspace.kustomizations, workspace.scope.includes

    def is_root(folder: str) -> bool:
        path, users = known.files[folder], known.users.get(folder, ())
        is_used = any(user != folder and is_deployed(known.files[user]) for user in users)
        is_template = "/templates/" in f"/{path}" and charts.chart_above(
            path, workspace.contents.blob_ids
        )
        is_free = path not in claimed and not is_template and is_deployed(path)
        return is_free and (not is_used or workspace.scope.names(folder))

    return set(filter(is_root, known.files if among is None else known.files.keys() & among))


def kustomize_units(workspace: KubernetesWorkspace, folders: Iterable[str]) -> Iterator[Unit]:
    for folder in sorted(folders, key=workspace.kustomizations.files.__getitem__):
        path = workspace.kustomizations.files[folder]
        target = Target(
            folder, _applier(workspace, path, KUBECTL), environment=environment_of(path)
        )
        yield Unit(target, (Build(folder),), folder)


def chart_units(workspace: KubernetesWorkspace, deployed: Collection[str]) -> Iterator[Unit]:
    """Each chart with its defaults, and with each of its other values files."""
    for folder in workspace.local_charts.folders:
        path = join(folder, charts.CHART_FILE)
        is_part = charts.packaging_chart(folder, workspace.contents.blob_ids) != folder
        if (
            is_part
            or workspace.local_charts.is_library(folder)
            or not workspace.scope.includes(path)
        ):
            continue
        is_deployed = folder in deployed or path in workspace.kustomizations.users
        if is_deployed and not workspace.local_charts.is_published:
            continue
        target = Target(folder, _applier(workspace, path, charts.HELM))
        names = (
            within(member, folder)
            for member in workspace.contents.under(folder)
            if not workspace.scope.is_skipped(member)
        )
        for name in [charts.VALUES_FILE, *filter(charts.is_other_values, names)]:
            values = (ValuesFile(join(folder, name)),) if name != charts.VALUES_FILE else ()
            # Values that name no environment, such as a test's, make one of their own.
            words = (environment_of(name) or {name}) if values else set()
            own = replace(
                target, environment=environment_of(path) | words, alternative=(folder, name)
            )
            own = replace(own, name=f"{folder} with {name}") if values else own
            yield Unit(own, (Install(folder, RELEASE_NAME, values),), folder)


def paired_units(workspace: KubernetesWorkspace, pairings: Iterable[Command]) -> Iterator[Unit]:
    """Each chart with the values files that a script, or their own text, shows to be for it."""
    for chart, files in pairings:
        strongest, local = files[-1], chart if isinstance(chart, str) else None
        if local and files == (join(local, charts.VALUES_FILE),):
            continue
        is_inside = local and charts.chart_above(strongest, workspace.contents.blob_ids) == local
        name = within(strongest, local) if local and is_inside else strongest
        package = chart if isinstance(chart, str) else chart.name
        target = Target(
            f"{package} with {name}",
            _applier(workspace, strongest, charts.HELM),
            environment=environment_of(strongest) or frozenset([name]),
            alternative=(package, name),
        )
        document = mapping_at(workspace.contents, strongest)
        at = root_of(document, target) if document and not local else None
        install = Install(chart, RELEASE_NAME, tuple(map(ValuesFile, files)), written_at=at)
        yield Unit(target, (install,), local or strongest)


def _applier(workspace: KubernetesWorkspace, path: str, assumed: Applier) -> Applier:
    return target_of(path, workspace.scope, Target("", assumed)).applier
