"""A chart with one set of values."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bot.model.kubernetes.installation import Installation
from bot.model.kubernetes.objects import KubernetesObject
from bot.model.resource import Field, Resource
from bot.model.secrets.data import Redactor

ValuesKey = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Release(Resource):
    """Its `body` holds the `values` that override the chart's, and by name the `version` of each
    remote chart that is `unfetched`, with the `reason`."""

    digest: str
    """Changes whenever the chart does."""
    offered: Callable[[], Counter[ValuesKey]]
    """How often the chart mentions each key, in its defaults or after `.Values`."""
    uses: Callable[[ValuesKey], bool | None]
    """Whether the render differs without an override. It costs a render, and None is no answer."""
    may_read: Callable[[ValuesKey], bool]
    """Whether a template can read a key, under any values. It costs no render."""
    switch_against: Callable[[ValuesKey], ValuesKey | None]
    """A value that keeps all that reads a key from running."""
    defaults: Callable[[], Mapping[str, Any]]
    layers: tuple[Mapping[str, Any], ...] = ()
    """The overrides as they are written, the weakest first. It has none unless it renders whole."""
    owner: KubernetesObject | None = None
    """The HelmRelease or the Application that installs it."""
    installation: Installation | None = None

    @property
    def label(self) -> str:
        return self.target.name

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name

    def override(self, key: ValuesKey) -> Field:
        return self.at(("values", *key))

    def same_as(self, other: Resource) -> bool:
        return (
            isinstance(other, Release)
            and (self.digest, self.installation) == (other.digest, other.installation)
            and self.layers == other.layers
            and super().same_as(other)
        )

    def is_secret(self, path: tuple[object, ...]) -> bool:
        # Any value may end up in a Secret.
        return path[:1] != ("unfetched",)

    def secrets(self) -> list[str]:
        """Only those that are so by name or shape. The rendered Secrets tell of the others."""
        redactor = Redactor()
        redactor.redacted(self.body)
        return redactor.found
