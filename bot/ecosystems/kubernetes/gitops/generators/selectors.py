"""Label selectors, which choose clusters, providers and rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.helm.go_templates import printed
from bot.model.values import as_list, dig, mapping, maps


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...]

    def is_met(self, labels: Mapping[str, Any]) -> bool:
        if self.operator in ("Exists", "DoesNotExist"):
            return (self.key in labels) == (self.operator == "Exists")
        return (labels.get(self.key) in self.values) == (self.operator == "In")


def requirements_of(selector: Any) -> list[Requirement]:
    labels = mapping(dig(selector, ["matchLabels"]))
    return [
        *(Requirement(str(key), "In", (printed(value),)) for key, value in labels.items()),
        *(
            Requirement(
                str(entry.get("key")),
                str(entry.get("operator")),
                tuple(map(printed, as_list(entry.get("values")))),
            )
            for entry in maps(dig(selector, ["matchExpressions"]))
        ),
    ]


def selects(selector: Any, labels: Any) -> bool:
    return all(requirement.is_met(mapping(labels)) for requirement in requirements_of(selector))
