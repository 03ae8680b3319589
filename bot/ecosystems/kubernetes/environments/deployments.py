"""One side of a repository, as it answers the rules' questions."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

from bot.ecosystems.kubernetes.environments.search import Search
from bot.ecosystems.kubernetes.environments.untouched import UntouchedTargets
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.sources.webhook_markers import read_markers
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.ecosystems.kubernetes.verdicts.last_releases import LastReleases
from bot.files.failures import Unreadable
from bot.files.paths import folder_of, folders_above, join
from bot.languages.yaml.source import YamlSource
from bot.model import CRD, Chart, Field, Found, Kubernetes, KubernetesObject, Resource, Target
from bot.model.environment import Definition, Depth, Question
from bot.model.kubernetes.chart import LastRelease


class KubernetesDeployments(Kubernetes):
    def __init__(
        self,
        targets: FoundTargets,
        comparison: Comparison,
        untouched: Callable[[], UntouchedTargets],
        last_releases: LastReleases,
    ) -> None:
        self._last_releases = last_releases
        self._targets, self._workspace, self._untouched = targets, targets.workspace, untouched
        self._compared = {
            name: targets.rendering(name).objects
            for name, pair in comparison.rendered.items()
            if pair.is_comparable and name in targets.units
        }
        self._comparison = comparison
        self._search = Search(targets, comparison, untouched)
        self._at_hand = cache(self._read_at_hand)
        self._loose_in = cache(self._read_loose_in)
        self._definitions = cache(self._read_definitions)
        self._charts = cache(self._read_chart)

    def find(self, question: Question) -> Found[KubernetesObject]:
        if question.near and not question.near.is_object:
            return Found()
        if question.depth is Depth.AT_HAND:
            return Found(self._at_hand(question.type))
        return self._search.find(question)

    def beside(self, resource: Resource) -> Sequence[KubernetesObject]:
        target = resource.target
        if target.is_program:
            return []
        if target.is_loose:
            # A claimed file is only a part of something that was not rendered.
            path = resource.source.path
            return [] if self._is_claimed(path) else self._loose_in(folder_of(path))
        if pair := self._comparison.rendered.get(target.name):
            is_there = pair.is_comparable and target.name in self._targets.units
            return self._targets.rendering(target.name).objects if is_there else []
        rendering = self._untouched().rendered.get(target.name)
        return rendering.objects if rendering and not rendering.failure else []

    def has_target(self, target: Target) -> bool:
        if target.is_program:
            return False
        if target.is_loose:
            return bool(self._workspace.plain.manifests_in(target.name))
        return target.name in self._targets.units or target.name in self._untouched().rendered

    def definition_of(self, resource: Resource) -> Definition | None:
        scope = self._workspace.scope
        found = (
            Definition(crd, not crd.target.is_loose or scope.includes(crd.source.path))
            for crd in resource.neighbours_among(self._definitions(resource.type))
        )
        nearest = max(found, key=lambda definition: definition.is_deployed, default=None)
        # A chart that nothing installs is no reason to render the other charts.
        if resource.target.alternative or (nearest and nearest.is_deployed):
            return nearest
        question = Question(
            CRD, near=resource, depth=Depth.OWN_FILES, word=resource.type.partition(".")[2]
        )
        rendered = self._search.find(question).resources
        copies = resource.neighbours_among(
            crd for crd in rendered if crd.defined_type == resource.type
        )
        return Definition(copies[0], is_deployed=True) if copies else nearest

    def deployed_by(self, deployer: KubernetesObject) -> list[KubernetesObject] | None:
        for name, unit in self._targets.units.items():
            owner = unit.owner
            is_namesake = owner and owner.identity == deployer.identity
            if owner and is_namesake and owner.environment == deployer.environment:
                return self._compared.get(name)
        return None

    def owner_of(self, target: Target) -> KubernetesObject | None:
        unit = self._targets.units.get(target.name) if target.is_declared else None
        if target.is_declared and not unit and target.name not in self._comparison.rendered:
            unit = self._untouched().targets.units.get(target.name)
        return unit.owner if unit else None

    def files_of(self, target: Target) -> Collection[str]:
        unit = self._targets.units.get(target.name)
        return self._targets.inputs(unit) if unit else ()

    def is_deployed(self, chart: str) -> bool:
        path, targets = join(chart, charts.CHART_FILE), self._targets
        units = (*targets.units.values(), *targets.written.units)
        return any(unit.owner and path in targets.inputs(unit) for unit in units)

    def chart(self, folder: str) -> Chart | None:
        return self._charts(folder)

    def last_release(self, folder: str) -> LastRelease | None:
        return self._last_releases.of(folder)

    def charts_using(self, folder: str) -> list[Chart]:
        local_charts = self._workspace.local_charts
        users = (
            user
            for user in local_charts.folders
            if any(used.folder_from(user) == folder for used in local_charts.dependencies(user))
            and self._workspace.scope.includes(join(user, charts.CHART_FILE))
        )
        return list(filter(None, map(self.chart, users)))

    def kustomization_above(self, path: str) -> Resource | None:
        known = self._workspace.kustomizations
        folder = next((above for above in folders_above(path) if above in known.files), "")
        is_claimed = path not in known.files and self._is_claimed(path)
        if not (document := known.document(folder)) or is_claimed:
            return None
        return Resource(
            "Kustomization", folder, document.data, YamlSource(document), Target(folder, KUBECTL)
        )

    def marker_of(self, webhook: Field) -> Resource | None:
        is_mutating = str(webhook.resource.type.startswith("Mutating")).lower()
        named = (
            marker
            for marker in self._markers
            if (marker.name, marker.at("mutating").text) == (webhook["name"].text, is_mutating)
        )
        return next(iter(webhook.resource.neighbours_among(named)), None)

    @cached_property
    def _markers(self) -> list[Resource]:
        markers = read_markers(self._workspace.contents)
        return [marker for marker in markers if self._workspace.scope.includes(marker.source.path)]

    @cached_property
    def _compared_paths(self) -> set[str]:
        return self._targets.claimed(self._targets.units[name] for name in self._compared)

    def _compared_of(self, type_: str) -> list[KubernetesObject]:
        return [obj for objects in self._compared.values() for obj in objects if obj.type == type_]

    def _read_at_hand(self, type_: str) -> list[KubernetesObject]:
        written = self._workspace.plain.objects(type_)
        others = (obj for obj in written if obj.source.path not in self._compared_paths)
        return [*self._compared_of(type_), *others]

    def _read_definitions(self, type_: str) -> list[KubernetesObject]:
        written = self._workspace.plain.crds_mentioning(type_.partition(".")[0])
        return [crd for crd in [*self._compared_of(CRD), *written] if crd.defined_type == type_]

    def _read_chart(self, folder: str) -> Chart | None:
        workspace = self._workspace
        try:
            is_chart = folder in workspace.local_charts.folders
            return charts.read_chart(workspace, folder) if is_chart else None
        except Unreadable:
            return None

    def _read_loose_in(self, folder: str) -> list[KubernetesObject]:
        plain = self._workspace.plain
        return plain.objects_in(self._targets.unclaimed(plain.manifests_in(folder)))

    def _is_claimed(self, path: str) -> bool:
        return not self._targets.unclaimed([path])
