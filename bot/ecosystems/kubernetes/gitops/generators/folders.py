"""What a repository's folders and files tell of the values that only a live system knows."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from bot.ecosystems.kubernetes.gitops.context import Context, repository_path
from bot.ecosystems.kubernetes.gitops.generators.rows import Row, any_of, fitting
from bot.ecosystems.kubernetes.sources.own_repository import is_in
from bot.files.contents import Contents
from bot.files.paths import ROOT, folder_of, folders_above, join
from bot.model import walk
from bot.model.values import as_list, dig, maps


def narrowed_by_paths(context: Context, row: Row, application: Any) -> Iterator[Row]:
    """With `path: clusters/{{name}}`, each folder in `clusters` stands for a cluster."""
    found: dict[tuple[tuple[str, str], ...], None] = {}
    is_needed = False
    for path, is_optional in (entry for entry in _paths(application) if row.has_unknown(entry[0])):
        start = any_of(row.stand_ins).split(path)[0]
        files = context.workspace.contents.under(start.rpartition("/")[0] or ROOT)
        places = sorted({*files}.union(*map(folders_above, files)))
        fits = [tuple(values.items()) for values in fitting(path, row.stand_ins, places)]
        if fits and not (found and is_needed):
            found = dict.fromkeys(fits) if not is_optional else found | dict.fromkeys(fits)
            is_needed = is_needed or not is_optional
    yield from (row.narrowed(dict(values)) for values in found)
    if not is_needed:
        yield row


def with_open_paths(row: Row, application: Any) -> Any:
    """A stand-in that is left in a path becomes a parameter again, since no file has its name."""
    pattern = any_of(row.stand_ins)
    for source in _sources(application) if row.stand_ins else ():
        helm = source.get("helm")
        is_lenient = dig(helm, ["ignoreMissingValueFiles"]) is True
        for address, text in list(walk(source)):
            is_path = address in (("path",), ("repoURL",), ("targetRevision",))
            if isinstance(text, str) and (
                is_path or (address[:2] == ("helm", "valueFiles") and not is_lenient)
            ):
                dig(source, address[:-1])[address[-1]] = pattern.sub(r"{{\1}}", text)
    return application


def is_for_another_environment(context: Context, application: Any) -> bool:
    """Whether it takes `staging/eu-1`, where only `production/eu-1` has ever been.

    One list of overrides often serves several environments, each of which has some of the clusters.
    """
    sides = context.workspace.repositories.sides
    paths = (repository_path(str(source.get("path") or "")) for source in _sources(application))
    return any(
        not _but_for_one_step(path).isdisjoint(_near_misses(side))
        for path in paths
        if not any(path == ROOT or is_in(side, path) for side in sides)
        for side in sides
    )


@lru_cache(2)
def _near_misses(side: Contents) -> set[str]:
    folders = {
        above
        for folder in {*map(folder_of, side.blob_ids)}
        for above in folders_above(f"{folder}/.")
    }
    return set[str]().union(*map(_but_for_one_step, folders))


def _but_for_one_step(path: str) -> set[str]:
    steps = path.split("/")
    return {"/".join([*steps[:at], "*", *steps[at + 1 :]]) for at in range(len(steps) - 1)}


def _sources(application: Any) -> list[dict[str, Any]]:
    return maps(dig(application, ["spec", "sources"]) or [dig(application, ["spec", "source"])])


def _paths(application: Any) -> Iterator[tuple[str, bool]]:
    """Each with whether the Application can do without it."""
    for source in _sources(application):
        folder = repository_path(str(source.get("path") or ""))
        yield folder, False
        is_optional = dig(source, ["helm", "ignoreMissingValueFiles"]) is True
        for name in map(str, as_list(dig(source, ["helm", "valueFiles"]))):
            is_from_top = name.startswith(("$", "/"))
            yield name.partition("/")[2] if is_from_top else join(folder, name), is_optional
