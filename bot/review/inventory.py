"""Finds every Target, by reading the repository as a review would if one change added it all."""

from contextlib import closing

from bot.git.snapshot import Snapshot
from bot.model.inventory import Inventory, Omission
from bot.review.configuration import read_settings
from bot.review.ecosystems import Ecosystems
from bot.review.packs import load_rules
from bot.review.planning import unclaimed
from bot.review.proposal import Proposal
from bot.review.unread import by_reason
from bot.tools.options import RenderOptions


def take_inventory(snapshot: Snapshot, options: RenderOptions) -> Inventory:
    """The snapshot's own settings count, so that they can be tried before they are merged."""
    settings, mistakes = read_settings(snapshot, load_rules())
    nothing = Snapshot(snapshot.repository, None)
    proposal = Proposal(nothing, snapshot, settings, options, governing=snapshot)
    with closing(Ecosystems(proposal)) as ecosystems:
        parts = [ecosystem.inventory(plan) for ecosystem, plan in ecosystems.plans.items()]
    targets = [target for part in parts for target in part.targets]
    # Two ecosystems may fail on one file. Where it is a Target, that gives the reason.
    explained = {target.name for target in targets if target.reasons}
    unreadable = {
        *(
            omission
            for part in parts
            for omission in part.unreadable
            if omission.path not in explained
        ),
        *(
            Omission(gap.path, gap.reason)
            for gap in by_reason(unclaimed(ecosystems.plans.values()))
        ),
    }
    is_set_aside = proposal.head.scope.set_aside_in
    return Inventory(
        tuple(sorted(targets, key=lambda target: (target.path, target.name))),
        tuple(sorted(file for file in unreadable if not is_set_aside(f"{file.path}/"))),
        tuple(sorted(omission for part in parts for omission in part.passed_over)),
        tuple(mistake.warning for mistake in mistakes),
    )
