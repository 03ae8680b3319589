"""The Targets that nothing in the repository deploys, and that somebody presumably does."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from bot.model import Applier, Target
from bot.model.target import RELEASE_NAME, environment_of
from bot.readers.helm import charts
from bot.readers.helm.installs import Install
from bot.readers.helm.values import ValuesFile
from bot.readers.kustomize.builds import Build
from bot.readers.plain_files import KUBECTL
from bot.readers.rendering import Unit
from bot.readers.scope import join, within
from bot.readers.workshop import Workshop


def root_folders(
    shop: Workshop, claimed: Collection[str], among: Iterable[str] | None = None
) -> set[str]:
    """The kustomizations that no other one builds on."""
    known, is_deployed = shop.kustomizations, shop.scope.includes

    def is_root(folder: str) -> bool:
        path, users = known.files[folder], known.users.get(folder, ())
        is_used = any(it != folder and is_deployed(known.files[it]) for it in users)
        is_template = "/templates/" in f"/{path}" and charts.chart_above(
            path, shop.contents.blob_ids
        )
        is_free = path not in claimed and not is_template and is_deployed(path)
        return is_free and (not is_used or shop.scope.names(folder))

    return set(filter(is_root, known.files if among is None else known.files.keys() & among))


def kustomize_units(shop: Workshop, folders: Iterable[str]) -> Iterator[Unit]:
    for folder in sorted(folders, key=shop.kustomizations.files.__getitem__):
        path = shop.kustomizations.files[folder]
        target = Target(folder, _applier(shop, path, KUBECTL), environment=environment_of(path))
        yield Unit(target, (Build(folder),), folder)


def chart_units(shop: Workshop, deployed: Collection[str]) -> Iterator[Unit]:
    """Each chart with its defaults, and with each of its other values files."""
    for folder in shop.shelf.folders:
        path = join(folder, charts.CHART_FILE)
        is_part = charts.packaging_chart(folder, shop.contents.blob_ids) != folder
        if is_part or shop.shelf.is_library(folder) or not shop.scope.includes(path):
            continue
        if folder in deployed and not shop.shelf.is_published:
            continue
        target = Target(folder, _applier(shop, path, charts.HELM))
        names = (
            within(it, folder)
            for it in shop.contents.under(folder)
            if not shop.scope.is_skipped(it)
        )
        for name in [charts.VALUES_FILE, *filter(charts.is_other_values, names)]:
            values = (ValuesFile(join(folder, name)),) if name != charts.VALUES_FILE else ()
            # Each set of values is an install of its own, which never meets the others.
            own = replace(target, environment=environment_of(path) | {name})
            own = replace(own, name=f"{folder} with {name}") if values else own
            yield Unit(own, (Install(folder, RELEASE_NAME, values),), folder)


def _applier(shop: Workshop, path: str, assumed: Applier) -> Applier:
    return shop.scope.target(path, Target("", assumed)).applier
