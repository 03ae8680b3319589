"""Reads and renders what a change touches, and pairs it into Changes."""

from collections.abc import Callable
from functools import cached_property
from itertools import filterfalse

from bot.ecosystems.kubernetes.helm.images import charts_shipping
from bot.ecosystems.kubernetes.side import KubernetesSide
from bot.ecosystems.kubernetes.sources.index import Index
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.ecosystems.kubernetes.targets.leftovers import leftovers
from bot.ecosystems.kubernetes.verdicts.broken_files import BrokenFiles
from bot.ecosystems.kubernetes.verdicts.broken_targets import BrokenTargets
from bot.ecosystems.operators.edits import unread_edits
from bot.ecosystems.other_tools.ecosystem import other_tools_files
from bot.ecosystems.pulumi import read_programs
from bot.ecosystems.pulumi.evidence import is_pulumi_file
from bot.ecosystems.pulumi.pairing import pair_programs
from bot.files.contents import BlobStore, Contents
from bot.files.failures import OtherToolsFile, Reading
from bot.files.scope import Scope
from bot.files.sorts import is_prose
from bot.git.snapshot import Snapshot
from bot.model import Settings
from bot.review.pairing import pair
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox


class Gathering:
    def __init__(
        self,
        base: Snapshot,
        head: Snapshot,
        base_tip: Callable[[], Snapshot],
        settings: Settings,
        options: RenderOptions,
    ) -> None:
        self._store, self._base_tip = BlobStore(), base_tip
        scope = Scope(settings, base.blob_ids, head.blob_ids)
        tools = Toolbox(options)
        index = Index(tools.cache, str(base.repository.folder.resolve()))
        old = KubernetesWorkspace(Contents(base, self._store), settings, scope, index, tools)
        new = old.on(Contents(head, self._store))
        differing = new.contents.changed_since(old.contents)
        changed = set(filterfalse(scope.is_skipped, differing))
        self.skipped = tuple(sorted(filterfalse(is_prose, differing - changed)))
        self.comparison = comparison = Comparison(FoundTargets(old), FoundTargets(new), changed)
        rendered = [name for name, it in comparison.rendered.items() if it.is_comparable]
        programs = read_programs(old, new, changed)
        self.base = KubernetesSide(comparison.base, rendered, programs.base.objects)
        self.head = KubernetesSide(comparison.head, rendered, programs.head.objects)

        shipped = charts_shipping(new, changed)
        before, after = (
            tree.read(loose, changed, shipped)
            for tree, loose in zip((self.base, self.head), comparison.loose_paths(), strict=True)
        )
        before.failures |= programs.base.failures
        after.failures |= programs.head.failures
        self._add_unread(before, after, changed)
        index.store()
        self.unreadable_paths = frozenset(after.failures)
        self.broken_files = BrokenFiles(before, after)
        self.broken_targets = BrokenTargets(comparison)
        changes = pair(
            before.resources + [r for it in comparison.affected for r in it.resources(it.base)],
            after.resources + [r for it in comparison.affected for r in it.resources(it.head)],
            lasting=comparison.head.units,
        )
        program_changes, doubts = pair_programs(programs)
        self.unread_edits = doubts + unread_edits(old, new, changed, after.failures)
        self.changes = [
            it
            for it in changes
            if not (self.broken_files.may_hide(it) or self.broken_targets.may_hide(it))
        ] + program_changes

    def _add_unread(self, before: Reading, after: Reading, changed: set[str]) -> None:
        old, new = self.comparison.base.workspace.contents, self.comparison.head.workspace.contents
        others = other_tools_files(old, new, changed)
        read = {*others, *filter(is_pulumi_file, changed)}
        for side in (before, after):
            read.update(resource.source.path for resource in side.resources)
            failures = side.failures.items()
            read.update(path for path, why in failures if not isinstance(why, OtherToolsFile))
        after.failures |= leftovers(self.comparison, read) | others

    @cached_property
    def base_tip(self) -> KubernetesSide:
        workspace, snapshot = self.comparison.base.workspace, self._base_tip()
        if snapshot is workspace.contents.snapshot:
            return self.base
        return KubernetesSide(FoundTargets(workspace.on(Contents(snapshot, self._store))))
