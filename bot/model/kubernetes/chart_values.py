"""A chart's own values.yaml, against its templates."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.model.kubernetes.release import ValuesKey
from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class ChartValues(Resource):
    """Its `name` is the chart's folder, and its `body` the file."""

    may_read: Callable[[ValuesKey], bool]
    """Whether a template can read a key, under any values."""
    uses: Callable[[ValuesKey], bool | None]
    """Whether the defaults render otherwise with another value for it. None is no answer."""
