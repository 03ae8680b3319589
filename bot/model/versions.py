"""Version numbers as charts and releases write them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semver import Version


def parse_version(text: str | None) -> "Version | None":
    """A semantic version. Like Helm, it allows a leading `v` and missing parts."""
    from semver import Version

    try:
        return Version.parse((text or "").removeprefix("v"), optional_minor_and_patch=True)
    except ValueError:
        return None
