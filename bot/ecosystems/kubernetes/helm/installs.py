"""The recipe for a chart with one set of values."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.helm import running
from bot.ecosystems.kubernetes.helm.packages import Package, Packer, RemoteChart, is_switched_off
from bot.ecosystems.kubernetes.helm.post_rendering import PostRendering
from bot.ecosystems.kubernetes.helm.reading import Reading
from bot.ecosystems.kubernetes.helm.running import Cluster, Printed
from bot.ecosystems.kubernetes.helm.schemas import prepare_schemas
from bot.ecosystems.kubernetes.helm.template_source import writings_in
from bot.ecosystems.kubernetes.helm.unknowns import Uncertainty, common_part
from bot.ecosystems.kubernetes.helm.values import (
    InlineValues,
    Layer,
    ValuesFile,
    as_json,
    merged,
    printed_lists,
    without,
)
from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing, root_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.local_charts import Dependency
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import join
from bot.git.repository import Blob
from bot.languages.yaml.documents import load_mapping, mapping_at
from bot.languages.yaml.scalars import as_kubectl
from bot.model import Field, KubernetesObject, Random, Release, Unknown, code, walk
from bot.model.kubernetes.installation import Installation
from bot.model.kubernetes.objects import RELEASE_NAMESPACE
from bot.model.kubernetes.provenance import Provenance
from bot.model.kubernetes.release import ValuesKey
from bot.model.text import Span, TextFile
from bot.tools.cache import digest
from bot.tools.fetching.errors import Unavailable

_ASKS_WHICH_ACTION = re.compile(r"Is(Upgrade|Install)\b")
_MAX_LEFT_OUT = 10
_LOOKS_UP = "Its template uses `lookup`, so the cluster's state may change that."


class Action(NamedTuple):
    """How an install or an upgrade is run."""

    checks_schema: bool = True
    runs_hooks: bool = True


_USUAL, _ANY_CLUSTER, _AS_PRINTED = Action(), Cluster(), PostRendering()


@dataclass(frozen=True)
class Install:
    chart: str | RemoteChart
    release: str
    values: tuple[Layer, ...] = ()
    flags: tuple[str, ...] = ()
    includes_crds: bool = True
    has_defaults: bool = True
    post_rendering: PostRendering = _AS_PRINTED
    unseen_values: tuple[str, ...] = ()
    """The objects that hold more values, where the repository does not show them."""
    namespace: str = ""
    """The release's, where it is not the Target's."""
    cluster: Cluster = _ANY_CLUSTER
    on_install: Action = _USUAL
    on_upgrade: Action = _USUAL
    installation: Installation | None = None
    written_at: Field | None = field(default=None, compare=False, repr=False)
    """What asks for it, where no Argo CD or Flux object does."""
    suspects: frozenset[str] = frozenset()
    """Templates whose failure is not put down to a missing subchart."""

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        files = (
            layer.path
            for layer in self.values
            if isinstance(layer, ValuesFile) and not layer.is_in_package
        )
        return {
            *files,
            *(workspace.local_charts.inputs(self.chart) if isinstance(self.chart, str) else ()),
        }

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        first = _Render(self, workspace, unit, is_upgrade=False)
        rendering = first.result()
        # Argo CD only ever renders an install, and so do the new users of a chart's own Targets.
        is_upgraded = unit.target.applier.tool == "helm" and (
            unit.target.is_declared or not rendering.failure
        )
        rendering.upgrade_parts = first.asking_which_action() if is_upgraded else []
        if rendering.upgrade_parts or (is_upgraded and self.on_install != self.on_upgrade):
            rendering.upgrade = _Render(self, workspace, unit, is_upgrade=True).result()
        return rendering


class _Render:
    def __init__(
        self, install: Install, workspace: KubernetesWorkspace, unit: Unit, is_upgrade: bool
    ) -> None:
        self._install, self._workspace, self._unit = install, workspace, unit
        self._is_upgrade = is_upgrade
        self._action = install.on_upgrade if is_upgrade else install.on_install
        self._packer = Packer(workspace, self._is_off)
        self._package = self._packer.package
        self._name = install.chart if isinstance(install.chart, str) else install.chart.name

    def result(self) -> Rendering:
        rendering = Rendering(gaps=self._package.gaps)
        rendering.gaps += [
            f"it is rendered without the values in {holder}"
            for holder in self._install.unseen_values
        ]
        try:
            self._packer.pack(self._install.chart)
            if not self._install.has_defaults:
                self._package.files.pop(charts.VALUES_FILE, None)
            rendering.caveats += prepare_schemas(
                self._package, self._workspace.tools, self._action.checks_schema
            )
            for printed in self._what_renders(rendering.gaps):
                if obj := self._object(printed):
                    rendering.objects.append(obj)
                else:
                    rendering.gaps.append(
                        f"{code(printed.template)} gives an object with no name or type"
                    )
        except NotRendered as failure:
            rendering.failure = failure
        rendering.facts.append(self._release(rendering))
        return rendering

    def asking_which_action(self) -> list[str]:
        """Values count too, since a chart may run `tpl` on them."""
        layers = (data.decode(errors="replace") for data in self._values_texts)
        return list(filter(_ASKS_WHICH_ACTION.search, [*self._templates.values(), *layers]))

    @property
    def _values_texts(self) -> list[bytes]:
        files = self._package.files.items()
        defaults = [data for path, data in files if path.endswith(charts.VALUES_FILE)]
        with suppress(NotRendered):
            return [*defaults, *self._layers]
        return defaults

    def _is_off(self, package: Package, dependency: Dependency) -> bool:
        values = merged([package.data(charts.VALUES_FILE, as_kubectl), *map(_parsed, self._layers)])
        return not self._install.flags and is_switched_off(dependency.condition, values)

    @cached_property
    def _layers(self) -> list[bytes]:
        return list(map(self._layer, self._install.values))

    def _layer(self, layer: Layer) -> bytes:
        if isinstance(layer, InlineValues):
            return layer.text.encode(errors="replace")
        if "://" in layer.path:
            try:
                return self._workspace.tools.fetcher.file(layer.path)
            except Unavailable as error:
                raise NotRendered(f"a values file is not fetched: {error}") from None
        if layer.is_in_package and layer.path in self._package.files:
            return self._package.files[layer.path]
        if not layer.is_in_package and self._workspace.contents.has(layer.path):
            return dict(self._workspace.contents.read([layer.path]))[layer.path].data
        if layer.is_optional:
            return b""
        raise NotRendered(f"the values file {code(layer.path)} is missing", is_verdict=True)

    @cached_property
    def _templates(self) -> dict[str, str]:
        return self._package.templates

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self._templates, self._unit.target)

    def _what_renders(self, gaps: list[str]) -> list[Printed]:
        """A template may read a missing subchart's values. The others are still reviewed."""
        package, failures = self._package, list[NotRendered]()
        while True:
            try:
                printed = self._printed(self._layers)
                break
            except NotRendered as failure:
                failures.append(failure)
                is_final = failure.is_the_charts_own or failure.template in self._install.suspects
                may_go = package.lacks_a_subchart and not is_final
                if not (may_go and failure.template in package.files) or failures[_MAX_LEFT_OUT:]:
                    raise failure if is_final else failures[0] from None
                del package.files[failure.template]
        if failures and not printed:
            raise failures[0]
        gaps += (
            f"it is rendered without {code(failure.template)}, where {failure.reason}"
            for failure in failures
            if not failure.template.endswith("NOTES.txt")
        )
        return printed

    def _printed(self, layers: Sequence[bytes]) -> list[Printed]:
        first = self._run(self._package, layers)
        if not (others := self._uncertainty.second_templates()):
            return first
        # The extra file keeps the cache from answering with the first render.
        files = {
            path: text.encode() for path, text in others.items() if path in self._package.files
        }
        files[".second"] = b""
        second = self._run(replace(self._package, files=self._package.files | files), layers)
        if [one.template for one in first] != [one.template for one in second]:
            raise NotRendered("which objects it renders is left to chance")
        return [
            one._replace(body=common_part(one.body, other.body, self._sort_in(one.template)))
            for one, other in zip(first, second, strict=True)
        ]

    def _sort_in(self, template: str) -> type[Unknown]:
        """Behind a `lookup`, a random value is drawn once and then kept."""
        return Unknown if self._uncertainty.looks_up(template) else Random

    def _run(self, package: Package, layers: Sequence[bytes]) -> list[Printed]:
        install = self._install
        arguments = [
            *install.flags,
            *(["--include-crds"] if install.includes_crds else []),
            *(["--is-upgrade"] if self._is_upgrade else []),
            *([] if self._action.runs_hooks else ["--no-hooks"]),
            f"--namespace={install.namespace or self._unit.target.namespace or RELEASE_NAMESPACE}",
            install.release,
        ]
        printed = running.template(
            self._workspace,
            package,
            layers,
            arguments,
            install.cluster,
            self._uncertainty.is_excused,
        )
        return install.post_rendering.applied_to(self._workspace.tools, printed)

    def _object(self, printed: Printed) -> KubernetesObject | None:
        body, doubt, target = printed.body, self._package.doubt, self._unit.target
        if self._uncertainty.looks_up(printed.template):
            body, may_differ = self._uncertainty.without_looked_up(printed.template, body)
            doubt = _LOOKS_UP if may_differ else doubt
        for holder in self._install.unseen_values[:1]:
            doubt = f"The values in {holder} may change that."
        file = self._workspace.contents.text(self._package.origins.get(printed.template, ""))
        source = RenderedSource(
            file.path if file else self._home().file.path,
            body,
            partial(writings_in, file, body, target) if file else tuple,
            partial(_kind_line, file) if file else self._home,
            lambda: [*(writing.field for writing in self._overrides), *self._defaults],
            printed.output,
        )
        files = tuple(layer.path for layer in self._install.values if isinstance(layer, ValuesFile))
        made = Provenance(
            self._name,
            self._package.versions,
            printed.is_in_crds_folder,
            doubt,
            files,
            installation=self._installation,
            repeats=tuple(printed.output.document.repeats) if printed.output else (),
            printed_lists=self._printed_lists,
        )
        obj = object_from(body, source, target)
        return obj and replace(obj, provenance=made)

    @cached_property
    def _printed_lists(self) -> tuple[str, ...]:
        return printed_lists(list(map(_parsed, self._layers)))

    @cached_property
    def _installation(self) -> Installation | None:
        """Where the chart is at hand, its own name counts and not its address."""
        known, name = self._install.installation, self._package.data(charts.CHART_FILE).get("name")
        return known and replace(known, chart=str(name or known.chart))

    def _home(self) -> Span:
        if at := self._install.written_at:
            return at.resource.source.locate(at.address)
        if self._unit.owner:
            return self._unit.owner.source.locate(())
        path = join(self._name, charts.CHART_FILE)
        return (self._workspace.contents.text(path) or TextFile(path, "")).at(0)

    @cached_property
    def _overrides(self) -> list[Writing]:
        """Where they are written, the strongest first."""
        written = (
            (layer.written_at, layer.key)
            if isinstance(layer, InlineValues)
            else (self._values_file(layer.path), ())
            for layer in reversed(self._install.values)
        )
        return [Writing(place, ("values", *key)) for place, key in written if place]

    @cached_property
    def _defaults(self) -> list[Field]:
        paths = (
            origin
            for name, origin in self._package.origins.items()
            if name.endswith(charts.VALUES_FILE)
        )
        return list(filter(None, map(self._values_file, sorted(paths, key=len))))

    def _values_file(self, path: str) -> Field | None:
        document = mapping_at(self._workspace.contents, path)
        return root_of(document, self._unit.target) if document else None

    def _release(self, rendering: Rendering) -> Release:
        is_rendered, reading = rendering.failure is None, Reading(self._package)
        values = merged(map(_parsed, self._layers)) if is_rendered else {}
        body: dict[str, Any] = {"values": values, "unfetched": self._package.unfetched}
        if self._installation:
            # As a field, the name can be traced to the edit that changes it.
            body["chart"] = self._installation.chart
        source = RenderedSource(self._home().file.path, body, lambda: self._overrides, self._home)
        whole = digest(*(data for _, data in sorted(self._package.files.items())))
        offered, uses = cache(self._offered), self._uses if is_rendered else lambda _: None
        target, owner = self._unit.target, self._unit.owner
        defaults = cache(lambda: self._package.defaults)
        is_whole = is_rendered and not (rendering.gaps or self._install.flags)
        return Release(
            "Release",
            self._name,
            body,
            source,
            target,
            whole,
            offered,
            uses,
            reading.may_read,
            lambda key: reading.switch_against(key, merged([defaults(), values])),
            defaults,
            tuple(map(_parsed, self._layers)) if is_whole else (),
            owner,
            self._installation,
        )

    def _offered(self) -> Counter[ValuesKey]:
        keys: Counter[ValuesKey] = Counter()
        for printed, prefix in self._package.prefixes.items():
            above = tuple(printed.split("/")[2::2])[: prefix.count("/") // 2]
            defaults = self._package.data(prefix + charts.VALUES_FILE)
            own = (
                text
                for path, text in self._templates.items()
                if path.startswith(f"{prefix}templates/") and not path.endswith("/NOTES.txt")
            )
            found = [at for at, _ in walk(defaults)] + [
                key for text in own for key in charts.values_named(text)
            ]
            keys.update(
                (*above, *map(str, key[:cut])) for key in found for cut in range(1, len(key) + 1)
            )
        return keys

    def _uses(self, key: ValuesKey) -> bool | None:
        others = [as_json(without(_parsed(layer), key)).encode() for layer in self._layers]
        try:
            one, other = (
                [printed.body for printed in self._printed(variant)]
                for variant in (self._layers, others)
            )
        except NotRendered as failure:
            return True if failure.is_verdict else None
        return one != other


def _kind_line(file: TextFile) -> Span:
    return file.at(max(0, file.text.find("\nkind:") + 1))


def _parsed(values: bytes) -> Any:
    try:
        return load_mapping(decode("", Blob(values, len(values)))).data
    except Unreadable:
        return {}
