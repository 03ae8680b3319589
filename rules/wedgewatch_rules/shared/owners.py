"""Tells a renamed Argo CD or Flux object from a removed one."""

from bot.model import KubernetesObject, Review, same_value

_WHAT_IT_DEPLOYS = (
    *("spec.path", "spec.chart.spec.chart", "spec.chartRef.name"),
    *("spec.source.path", "spec.source.chart", "spec.sources", "spec.generators"),
)


def heir_of(removed: KubernetesObject, review: Review) -> KubernetesObject | None:
    """A new one that has its name, or that deploys the same from the same place."""
    for added in review.added_near(removed):
        fields = [(removed.at(path).raw, added.at(path).raw) for path in _WHAT_IT_DEPLOYS]
        is_same_file = added.source.path == removed.source.path
        # Many releases share one chart, so the chart alone says little.
        is_specific = (
            is_same_file
            or "Helm" not in removed.kind
            or same_value(removed.at("spec").raw, added.at("spec").raw)
        )
        deploys_same = any(old for old, _ in fields) and all(same_value(*pair) for pair in fields)
        is_same_place = same_value(
            removed.at("spec.destination").raw, added.at("spec.destination").raw
        )
        if added.name == removed.name or (
            deploys_same and is_specific and (is_same_file or is_same_place)
        ):
            return added
    return None
