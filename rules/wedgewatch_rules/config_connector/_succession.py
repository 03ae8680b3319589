"""Tells a renamed object from a removed one, and gives the plan that is safe for both."""

from bot.cluster.config_connector.kinds import DOMAIN, cloud_id
from bot.model import KubernetesObject, Review, Step, When, code, same_value
from wedgewatch_rules.shared.cloud_data import holds_data


def heir_of(gone: KubernetesObject, review: Review) -> KubernetesObject | None:
    """A new object with its ID or its spec, or the only one that takes its place in a file."""
    added = review.added_near(gone)
    near = [new for new in added if new.target.name == gone.target.name]
    in_file = [new for new in near if new.source.path == gone.source.path]
    heirs = [
        *(new for new in added if cloud_id(gone) and cloud_id(new) == cloud_id(gone)),
        *(new for new in near if new.name == gone.name),
        *(
            candidate
            for candidate in [*in_file, *near]
            if same_value(settings_of(candidate), settings_of(gone))
        ),
        *(in_file if len(in_file) == 1 and holds_data(gone) else ()),
    ]
    return next(iter(heirs), None)


def abandon_first(obj: KubernetesObject, then: str) -> tuple[Step, ...]:
    return abandon_all_first([obj], then)


def abandon_all_first(objects: list[KubernetesObject], then: str) -> tuple[Step, ...]:
    texts = (
        f"In a change of its own, give {code(obj.label)} the annotation `{DOMAIN}/deletion-policy: "
        "abandon`, and let that apply."
        for obj in objects
    )
    return tuple(Step(When.BEFORE_MERGE, text) for text in (*texts, f"Only then {then}."))


def settings_of(obj: KubernetesObject) -> dict[object, object]:
    return {
        field.path[-1]: field.raw
        for field in obj.at("spec").children()
        if field.path[-1] != "resourceID"
    }
