"""The edited lines that read a value which the chart does not offer, beside one that it does."""

from collections.abc import Iterator

from bot.ecosystems.kubernetes.helm.language.evaluation import value_at
from bot.ecosystems.kubernetes.helm.language.flow import Spot, Use
from bot.ecosystems.kubernetes.helm.language.terms import CLUSTER, EACH, ValuePath
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.edits import Edits
from bot.ecosystems.kubernetes.variants.field_schemas import schema_of_value
from bot.model import code
from bot.model.wording import folded, is_slip
from bot.review.placing import Place
from bot.review.verdict import FileProblem

_LEAST_TELLING = 6
"""Shorter words are often alike by chance."""


def misspelt_reads(chart: ChartVersion, edits: Edits) -> Iterator[FileProblem]:
    told: set[ValuePath] = set()
    for use in (use for root in edits.roots for use in chart.program.flow(root).uses):
        for path, _ in use.reads if edits.touches(use.spots[0]) else ():
            parts = (path[:cut] for cut in range(1, len(path) + 1))
            lacking = next((part for part in parts if not chart.offers(part)), None)
            if lacking and lacking not in told and _is_written_in(lacking[-1], use.spots[0], chart):
                told.add(lacking)
                yield from _problem(lacking, use, chart, edits)


def _is_written_in(key: str, spot: Spot, chart: ChartVersion) -> bool:
    return (
        key not in (EACH, CLUSTER)
        and key in chart.program.texts[spot.path][spot.node.start : spot.node.end]
    )


def _problem(path: ValuePath, use: Use, chart: ChartVersion, edits: Edits) -> Iterator[FileProblem]:
    siblings = value_at(chart.defaults, path[:-1])
    if (
        not isinstance(siblings, dict)
        or schema_of_value(chart.schema, path)
        or chart.mentions(path[-1])
    ):
        return
    key, spot = path[-1], use.spots[0]
    # A line that names both takes the one as a fallback for the other.
    others = [
        one
        for one in map(str, siblings)
        if not any(read[len(path) - 1 :][:1] == (one,) for read, _ in use.reads)
    ]
    meant = next((one for one in others if _stands_for(key, (*path[:-1], one), chart)), None)
    if meant and (file := chart.workspace.contents.text(chart.package.origins[spot.path])):
        message = (
            f"This reads {code('.'.join(path))}, which the chart does not offer, so it is "
            f"always empty. Did you mean {code(meant)}?"
        )
        place = Place(file.at(file.start_of(edits.line_of(spot.path, spot.node.start))))
        yield FileProblem("template-reads-unknown-value", place, message)


def _stands_for(key: str, offered: ValuePath, chart: ChartVersion) -> bool:
    """A singular beside its plural is most often an older form that still works."""
    name = offered[-1]
    if key.rstrip("s") == name.rstrip("s"):
        return False
    if folded(key) == folded(name) or (is_slip(key, name) and len(key) >= _LEAST_TELLING):
        return True
    is_alike = key.startswith(name) and len(name) >= _LEAST_TELLING
    return is_alike and not chart.reading.may_read(offered)
