"""Version numbers as charts and releases write them."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semver import Version

_EXACT = re.compile(r"v?\d+\.\d+\.\d+([-+][\w.+-]+)?")


def parse_version(text: str | None) -> "Version | None":
    """A semantic version. Like Helm, it allows a leading `v` and missing parts."""
    from semver import Version

    try:
        return Version.parse((text or "").removeprefix("v"), optional_minor_and_patch=True)
    except ValueError:
        return None


def is_exact(constraint: str) -> bool:
    return bool(_EXACT.fullmatch(constraint))


def is_within(version: str, constraint: str) -> bool | None:
    """Whether a version is in one of Helm's ranges. None where either cannot be read."""
    import semantic_version

    parsed = parse_version(version)
    # Helm's ranges are npm's, but for commas, spaces, a leading `v` and `~>`.
    text = re.sub(r"(?<=[<>=~^])\s+", "", constraint.replace("~>", "~").replace(",", " "))
    text = " ".join(re.sub(r"(?<![\w.-])v(?=\d)", "", text).split()) or "*"
    if parsed is None:
        return None
    try:
        # Unlike npm, Helm lets in any pre-release once the range names one.
        if parsed.prerelease and re.search(r"\d-\w", text) and not is_exact(text):
            parsed = parsed.finalize_version()
        return semantic_version.Version(str(parsed)) in semantic_version.NpmSpec(text)
    except (ValueError, AttributeError):
        return None


def newest_within(versions: Iterable[str], constraint: str) -> str | None:
    fitting = {parsed: it for it in versions if (parsed := parse_version(it))}
    return next(
        (fitting[it] for it in sorted(fitting, reverse=True) if is_within(fitting[it], constraint)),
        None,
    )
