"""Tells a renamed object from a removed one, and gives the plan that is safe for both."""

from bot.cluster.config_connector.kinds import DOMAIN, cloud_id
from bot.model import KubernetesObject, Review, Step, When, code, same_value
from wedgewatch_rules.shared.cloud_data import holds_data


def heir_of(gone: KubernetesObject, review: Review) -> KubernetesObject | None:
    """A new object with its ID or its spec, or the only one that takes its place in a file."""
    added = review.added_near(gone)
    near = [it for it in added if it.target.name == gone.target.name]
    in_file = [it for it in near if it.source.path == gone.source.path]
    heirs = [
        *(it for it in added if cloud_id(gone) and cloud_id(it) == cloud_id(gone)),
        *(it for it in near if it.name == gone.name),
        *(it for it in [*in_file, *near] if same_value(settings_of(it), settings_of(gone))),
        *(in_file if len(in_file) == 1 and holds_data(gone) else ()),
    ]
    return next(iter(heirs), None)


def abandon_first(obj: KubernetesObject, then: str) -> tuple[Step, ...]:
    return abandon_all_first([obj], then)


def abandon_all_first(objects: list[KubernetesObject], then: str) -> tuple[Step, ...]:
    texts = (
        f"In a change of its own, give {code(it.label)} the annotation `{DOMAIN}/deletion-policy: "
        "abandon`, and let that apply."
        for it in objects
    )
    return tuple(Step(When.BEFORE_MERGE, it) for it in (*texts, f"Only then {then}."))


def settings_of(obj: KubernetesObject) -> dict[object, object]:
    return {it.path[-1]: it.raw for it in obj.at("spec").children() if it.path[-1] != "resourceID"}
