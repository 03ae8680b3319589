"""Reads and renders what a change touches, and pairs it into Changes."""

from collections.abc import Callable
from functools import cached_property
from itertools import filterfalse

from bot.git.snapshot import Snapshot
from bot.model import Settings
from bot.readers.contents import BlobStore, Contents
from bot.readers.file_sorts import is_prose
from bot.readers.helm.images import charts_shipping
from bot.readers.index import Index
from bot.readers.operators.edits import unread_edits
from bot.readers.other_tools import other_tools_files
from bot.readers.pulumi import read_programs
from bot.readers.pulumi.evidence import is_pulumi_file
from bot.readers.reading import OtherToolsFile, Reading
from bot.readers.scope import Scope
from bot.readers.targets.comparison import Comparison
from bot.readers.targets.leftovers import leftovers
from bot.readers.targets.survey import Survey
from bot.readers.tree import Tree
from bot.readers.workshop import Workshop
from bot.review.broken_files import BrokenFiles
from bot.review.broken_targets import BrokenTargets
from bot.review.pairing import pair
from bot.review.pulumi_pairing import pair_programs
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
        old = Workshop(Contents(base, self._store), settings, scope, index, tools)
        new = old.on(Contents(head, self._store))
        differing = new.contents.changed_since(old.contents)
        changed = set(filterfalse(scope.is_skipped, differing))
        self.skipped = tuple(sorted(filterfalse(is_prose, differing - changed)))
        self.comparison = comparison = Comparison(Survey(old), Survey(new), changed)
        rendered = [name for name, it in comparison.rendered.items() if it.is_comparable]
        programs = read_programs(old, new, changed)
        self.base = Tree(comparison.base, rendered, programs.base.objects)
        self.head = Tree(comparison.head, rendered, programs.head.objects)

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
        old, new = self.comparison.base.shop.contents, self.comparison.head.shop.contents
        others = other_tools_files(old, new, changed)
        read = {*others, *filter(is_pulumi_file, changed)}
        for side in (before, after):
            read.update(resource.source.path for resource in side.resources)
            failures = side.failures.items()
            read.update(path for path, why in failures if not isinstance(why, OtherToolsFile))
        after.failures |= leftovers(self.comparison, read) | others

    @cached_property
    def base_tip(self) -> Tree:
        shop, snapshot = self.comparison.base.shop, self._base_tip()
        if snapshot is shop.contents.snapshot:
            return self.base
        return Tree(Survey(shop.on(Contents(snapshot, self._store))))
