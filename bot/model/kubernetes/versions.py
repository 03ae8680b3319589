"""Version numbers as charts and releases write them, and ranges as Helm reads them.

Helm, Flux and Argo CD share one Go library for ranges. Its treatment of pre-releases and of partial
versions is neither npm's nor that of any Python library, so tests compare this with helm itself.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from semver import Version

_MAX_RANGE_CHARS = 512
_EXACT = re.compile(r"v?\d+\.\d+\.\d+([-+][\w.+-]+)?")
_LABELS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_SUFFIX = rf"(?:-{_LABELS})?(?:\+{_LABELS})?"
_VERSION = re.compile(rf"v?([0-9]{{1,19}}(?:\.[0-9]{{1,19}}){{0,2}})({_SUFFIX})")
_PART = r"(?:[0-9]+|[xX*])"
_BOUND = rf"v?({_PART}(?:\.{_PART}){{0,2}})({_SUFFIX})"
_FROM_TO = re.compile(rf"(?P<low>{_BOUND})\s+-\s+(?P<high>{_BOUND})")
_TERM = re.compile(rf"(!=|>=|=>|<=|=<|~>|[=<>~^])?\s*{_BOUND}(?:\s*,\s*(?=\S)|\s+|\Z)")
_SYNONYMS = {"=>": ">=", "=<": "<=", "~>": "~"}


def parse_version(text: str | None) -> "Version | None":
    """A semantic version. Like Helm, it allows a leading `v`, leading zeros and missing parts."""
    from semver import Version

    if not (found := _VERSION.fullmatch(text or "")):
        return None
    numbers = ".".join(str(int(number)) for number in found[1].split("."))
    try:
        return Version.parse(numbers + found[2], optional_minor_and_patch=True)
    except ValueError:
        return None


def is_exact(constraint: str) -> bool:
    return bool(_EXACT.fullmatch(constraint))


def is_range(constraint: str) -> bool:
    """Whether Helm can read it. An empty one stands for any release."""
    return _alternatives(constraint) is not None


def is_within(version: str, constraint: str) -> bool | None:
    """Whether a version is in one of Helm's ranges. None where either cannot be read."""
    parsed, alternatives = parse_version(version), _alternatives(constraint)
    if parsed is None or alternatives is None:
        return None
    return any(
        all(term.admits(parsed) for term in terms)
        for terms in alternatives
        if not parsed.prerelease or any(term.bound.prerelease for term in terms)
    )


def newest_within(versions: Iterable[str], constraint: str) -> str | None:
    fitting = {
        text: parsed
        for text in versions
        if is_within(text, constraint) and (parsed := parse_version(text))
    }
    return max(fitting, key=fitting.__getitem__, default=None)


class _Term(NamedTuple):
    operator: str
    bound: "Version"
    """With zeros for the parts that are left open."""
    given: int
    """How many of major, minor and patch are numbers."""

    def admits(self, version: "Version") -> bool:
        bound, given = self.bound, self.given
        own, wanted = version.to_tuple()[:3], bound.to_tuple()[:3]
        match self.operator:
            case "<":
                return version < bound
            case ">=":
                return version >= bound
            case ">":
                return own[:given] > wanted[:given] if given in (1, 2) else version > bound
            case "<=":
                return version <= bound if given == 3 else own[: given or 2] <= wanted[: given or 2]
            case "!=":
                if given in (0, 3):
                    return version != bound
                has_other_label = given == 2 and version.prerelease != bound.prerelease
                return own[:given] != wanted[:given] or has_other_label
            case "=" if given == 3:
                return version == bound
        fixed = self._fixed_parts()
        return version >= bound and own[:fixed] == wanted[:fixed]

    def _fixed_parts(self) -> int:
        """How many leading parts `^`, `~` and a wildcard hold still."""
        numbers = self.bound.to_tuple()[: self.given][:3]
        if self.operator == "^":
            return next((at for at, number in enumerate(numbers, 1) if number), self.given or 3)
        return 0 if numbers == (0, 0, 0) else min(self.given, 2)


@lru_cache(256)
def _alternatives(constraint: str) -> list[list[_Term]] | None:
    if len(constraint) > _MAX_RANGE_CHARS:
        return None
    text = _FROM_TO.sub(r">= \g<low>, <= \g<high> ", constraint or "*")
    alternatives = [_terms(alternative.strip()) for alternative in text.split("||")]
    return alternatives if all(alternatives) else None


def _terms(text: str) -> list[_Term]:
    """Empty where the text is no list of terms."""
    terms, position = [], 0
    while position < len(text):
        if not (found := _TERM.match(text, position)):
            return []
        numbers = re.split("[xX*]", found[2])[0].rstrip(".")
        if not (bound := parse_version((numbers or "0") + found[3])):
            return []
        given = numbers.count(".") + 1 if numbers else 0
        terms.append(_Term(_SYNONYMS.get(found[1], found[1] or "="), bound, given))
        position = found.end()
    return terms
