"""An object on its way through a pipeline."""

from dataclasses import dataclass
from typing import Any

from bot.model import KubernetesObject
from bot.model.paths import Address
from bot.model.values import dig, mapping


@dataclass(eq=False)
class Item:
    written: KubernetesObject
    body: Any
    doubt: str = ""

    @property
    def kind(self) -> str:
        return str(self.body.get("kind"))

    @property
    def is_local_config(self) -> bool:
        mark = self.at("metadata", "annotations", "config.kubernetes.io/local-config")
        return mark is not None and str(mark).lower() != "false"

    def at(self, *address: str | int) -> Any:
        return dig(self.body, address)

    def put(self, address: Address, value: Any) -> None:
        """The written object's data is shared, so what changes is copied."""
        self.body = _with(self.body, address, value)

    def is_selected_by(self, selector: Any) -> bool:
        if not isinstance(selector, dict):
            return False
        wanted: list[tuple[Address, Any]] = [
            *(((key,), selector.get(key)) for key in ("apiVersion", "kind")),
            *((("metadata", key), selector.get(key)) for key in ("name", "namespace")),
            *(
                (("metadata", part, key), value)
                for part in ("labels", "annotations")
                for key, value in mapping(selector.get(part)).items()
            ),
        ]
        return all(not value or str(self.at(*at)) == str(value) for at, value in wanted)


def _with(data: Any, address: Address, value: Any) -> Any:
    if not address:
        return value
    step = address[0]
    copy: Any = list(data) if isinstance(step, int) and dig(data, [step]) is not None else None
    copy = copy or dict(mapping(data))
    copy[step] = _with(dig(data, [step]), address[1:], value)
    return copy
