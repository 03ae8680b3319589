"""What a file is, as far as its name tells."""

import re

_PROSE = re.compile(
    r"(?i)\.(mdx?|rst|adoc|png|jpe?g|gif|svg|ico|pdf)$"
    r"|(^|/)(LICENSE|NOTICE|README|AUTHORS|(CODE)?OWNERS|CHANGELOG)(\.txt)?$"
)
_DOCUMENTATION = re.compile(
    r"(?i)(^|/)(docs?|documentation|\.github)/"
    r"|(^|/)(LICENSE|NOTICE|README|AUTHORS|(CODE)?OWNERS|CHANGELOG|CONTRIBUTING|UPGRAD\w+)[^/]*$"
)
_NOT_SHIPPED = re.compile(
    r"(^|/)(vendor|benches|hack|testing|testutils?)/|_test\.go$|(^|/)zz_generated|(^|[/_])tests?\.rs$"
)
_CODE = re.compile(r"\.(go|rs|py|[cm]?[jt]sx?|java|kt|scala|rb|cs|c|cc|cpp|ex|php)$")


def is_prose(path: str) -> bool:
    """Or a picture."""
    return bool(_PROSE.search(path))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_documentation(path: str) -> bool:
    """Prose for people, as opposed to a page that something may serve."""
    return is_prose(path) and bool(_DOCUMENTATION.search(path))


def is_shipped_code(path: str) -> bool:
    """As opposed to a test, a build script, and what is vendored or generated."""
    return is_code(path) and not _NOT_SHIPPED.search(path)
