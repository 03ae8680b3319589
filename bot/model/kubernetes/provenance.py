"""What rendering an object showed, beyond its fields."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.model.kubernetes.installation import Installation
from bot.model.kubernetes.repeats import Repeat
from bot.model.paths import Address
from bot.model.pulumi.resources import PulumiResource


class VariableFault(NamedTuple):
    """A `${...}` that Flux's substitution does not fill in."""

    address: Address
    expression: str
    is_malformed: bool
    """It stops the build in every version of Flux. Otherwise it is undefined."""


@dataclass(frozen=True)
class Provenance:
    chart: str = ""
    """The folder of the chart that renders it, or a remote chart's name."""
    versions: tuple[str, ...] = ()
    """That chart's `version` and `appVersion`."""
    in_crds_folder: bool = False
    doubt: str = ""
    """Why the real render may differ, as a sentence. It makes an error a warning."""
    values_files: tuple[str, ...] = ()
    """Those that override the chart's defaults."""
    declared_by: PulumiResource | None = None
    variable_faults: tuple[VariableFault, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    """Those in what a chart prints."""
    printed_lists: tuple[str, ...] = ()
    """The lists among the values that override a chart's, as Go joins their items."""
    has_setters_applied: bool = False
    """A field with a `# kpt-set` comment then holds its real value."""
    installation: Installation | None = None
    """That of the HelmRelease that renders it."""
    generated_from: str = ""
    """For an ApplicationSet's Application, the file that its parameters come from."""
    is_optional: bool = False
    """It is generated only if a live system has something, such as a cluster of that name."""
