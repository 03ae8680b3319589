"""Tells this repository from another.

Its remotes decide. They cannot speak for a fork, a former name, an SSH alias, a mirror or an
artifact that CI fills, and a checkout may have none. There, all that is taken from one address is
the evidence.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from posixpath import basename, normpath

from bot.ecosystems.kubernetes.sources.origins import Origin, Standing, address_of, has_parameter
from bot.ecosystems.kubernetes.sources.plain_files import PlainFiles
from bot.files.contents import Contents
from bot.files.paths import ROOT, folders_above
from bot.git.repository import GitError
from bot.model import DEPLOYERS, Field, KubernetesObject, walk
from bot.tools.fetching.addresses import canonical

BOOTSTRAP_SOURCE = "flux-system"

_FILLED_BY_FILES = ("GitRepository", "OCIRepository", "Bucket")
_LOCAL_PATH = re.compile(r"[/.~]|file:|[A-Za-z]:[\\/]|[^:]*$")
_OPEN_PART = re.compile(r"\{\{.*?\}\}|\$\{.*?\}|\*+|[?\[]")


class OwnRepository:
    def __init__(
        self, sides: Sequence[Contents], written: Callable[[], Iterable[PlainFiles]]
    ) -> None:
        """Both sides are evidence, so that a change cannot turn this repository into another."""
        self._sides, self._written = sides, written
        self._found, self.standing = cache(self._find), cache(self._standing)
        self.recognised: set[str] = set()
        """The addresses that have been taken for this repository so far."""

    @cached_property
    def url(self) -> str:
        """Empty where the checkout has no remote on a host."""
        return self._remotes.get("origin") or next(iter(self._remotes.values()), "")

    @cached_property
    def addresses(self) -> frozenset[str]:
        """A remote under another name, as for a subtree, is some other project."""
        name = basename(canonical(self.url))
        others = map(canonical, self._remotes.values())
        return frozenset(other for other in others if basename(other) == name)

    def _standing(self, origin: Origin, is_written_here: bool, is_bootstrap: bool) -> Standing:
        """`is_bootstrap` is for the source by which Flux deploys the repository that holds it."""
        address = origin.address
        if address in self.addresses and not origin.is_artifact:
            return Standing.KNOWN
        # A patch or a generator may give a path that no file spells out.
        asked = origin.paths if is_written_here else ()
        is_bootstrap = is_bootstrap or address in self._bootstrapped
        if (is_bootstrap and not origin.url) or any(
            self._is_shown(origin, paths.union(more), is_bootstrap)
            for paths in self._taken[address] or [set()]
            for more in ((), asked)
            if paths or more
        ):
            self.recognised.add(address)
            return Standing.LIKELY
        return Standing.OTHER

    def _is_shown(self, origin: Origin, paths: Collection[str], is_bootstrap: bool) -> bool:
        # Every repository has a root, and a bare parameter may be anything.
        telling = [path for path in paths if path != ROOT and not _OPEN_PART.match(path)]
        found = set[str]().union(*map(self._found, telling))
        share = sum(bool(self._found(path)) for path in telling) / len(telling) if telling else 0
        name = origin.address.partition("/")[2]
        is_comparable = origin.url and self.addresses and not origin.is_artifact
        is_on_another_host = is_comparable and any(
            own.endswith(f"/{name}") for own in self.addresses
        )
        if is_bootstrap or is_on_another_host:
            return bool(found) or not telling
        if is_comparable and basename(name) != basename(canonical(self.url)):
            # It is no fork, and any repository may have one `deploy` or `charts/app`.
            return len(found) > 1 and share > 1 / 2
        return len(found) > 1 or share >= 1 / 2

    def _find(self, path: str) -> frozenset[str]:
        """What a path or a pattern stands for here."""
        start, *rest = _OPEN_PART.split(path)
        if not rest:
            return frozenset([path] if any(is_in(side, path) for side in self._sides) else [])
        folder, pattern = start.rpartition("/")[0] or ROOT, "*".join([start, *rest])
        files = {file for side in self._sides for file in side.under(folder)}
        places = files.union(*map(folders_above, files))
        return frozenset(
            place
            for place in places
            if place.count("/") == pattern.count("/") or ("**" in path and place in files)
            if fnmatchcase(place, pattern)
        )

    @cached_property
    def _remotes(self) -> dict[str, str]:
        repository = self._sides[0].snapshot.repository
        try:
            listing = repository.run("config", "-z", "--get-regexp", r"^remote\..*\.url$")
        except GitError:
            return {}
        entries = (entry.partition("\n") for entry in listing.decode(errors="replace").split("\0"))
        return {
            key.removeprefix("remote.").removesuffix(".url"): url
            for key, _, url in entries
            if not _LOCAL_PATH.match(url) and canonical(url)
        }

    @cached_property
    def _taken(self) -> dict[str, list[set[str]]]:
        """By address, the paths that each side's owners take from it."""
        taken = defaultdict(list)
        for plain in self._written():
            paths = defaultdict(set)
            for owner in plain.objects(*DEPLOYERS):
                for address, path in [*_argo_paths(owner), *_flux_paths(owner, plain)]:
                    paths[address].add(normpath(path.lstrip("/")))
            for address, own in paths.items():
                taken[address].append(own)
        return taken

    @cached_property
    def _bootstrapped(self) -> set[str]:
        return {
            flux_address(source.kind, source.name, source.at("spec"))
            for plain in self._written()
            for source in plain.objects("GitRepository.source.toolkit.fluxcd.io")
            if source.name == BOOTSTRAP_SOURCE
        }


def is_in(contents: Contents, path: str) -> bool:
    return bool(contents.has(path) or contents.under(path) or contents.closed_above(path))


def flux_address(kind: str, name: str, spec: Field | None) -> str:
    url = spec["url"].text if spec else None
    return address_of(url) if url and not has_parameter(url) else f"{kind}/{name}"


def _argo_paths(owner: KubernetesObject) -> Iterator[tuple[str, str]]:
    """Of its sources, and of an ApplicationSet's template and git generators."""
    spec = owner.at("spec")
    places = walk(spec.raw) if owner.group == "argoproj.io" else ()
    sources = [spec.at(at[:-1]) for at, _ in places if at[-1:] == ("repoURL",)]
    values = [name for source in sources for name in source.at("helm.valueFiles").texts]
    for source in sources:
        entries = [source, *source["directories"].children(), *source["files"].children()]
        ref = f"${source['ref'].text}/"
        paths = [
            *(entry["path"].text for entry in entries if entry["exclude"].value is not True),
            *(name.removeprefix(ref) for name in values if name.startswith(ref)),
        ]
        yield from ((address_of(source["repoURL"].text or ""), path) for path in paths if path)


def _flux_paths(owner: KubernetesObject, plain: PlainFiles) -> Iterator[tuple[str, str]]:
    for holder, key in ((owner.at("spec"), "path"), (owner.at("spec.chart.spec"), "chart")):
        kind, name = (holder["sourceRef"][part].text or "" for part in ("kind", "name"))
        if kind in _FILLED_BY_FILES and (path := holder[key].text):
            declared = plain.objects(f"{kind}.source.toolkit.fluxcd.io")
            sources = owner.neighbours_among(obj for obj in declared if obj.name == name)
            yield flux_address(kind, name, sources[0].at("spec") if sources else None), path
