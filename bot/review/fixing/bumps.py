"""The chart bumps of a rollout note, as patches."""

from collections.abc import Iterator

from bot.ecosystems.kubernetes.sources.charts import HELM, read_chart
from bot.files.contents import BlobStore, Contents
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import BumpPolicy, Target, code
from bot.model.report import Patch, Report
from bot.model.text import to_edits


def bump_patches(repository: Repository, report: Report) -> Iterator[Patch]:
    """A version that is raised at release is the release tool's, and a suppression holds."""
    due = [it for it in report.charts if not it.done and it.policy is BumpPolicy.EACH_PULL_REQUEST]
    if not due:
        return
    contents = Contents(Snapshot.of_working_tree(repository), BlobStore())
    for bump in due:
        chart = read_chart(contents, bump.chart, Target(bump.chart, HELM))
        version = chart.at("version")
        written = chart.source.locate(version.address)
        if any(written.shares_line_with(it.path, it.line, it.line) for it in report.suppressed):
            continue
        if splices := chart.source.spell([version.set(bump.to_version)]):
            why = "; ".join(bump.reasons)
            title = f"Bump {code(bump.chart)} to {code(bump.to_version)}, because {why}"
            yield Patch(title, to_edits(splices))
