"""What a file is, as far as its name tells."""

import re

_PROSE = re.compile(
    r"(?i)\.(mdx?|rst|adoc|png|jpe?g|gif|svg|ico|pdf)$"
    r"|(^|/)(LICENSE|NOTICE|README|AUTHORS|(CODE)?OWNERS|CHANGELOG)(\.txt)?$"
)
_CODE = re.compile(r"\.(go|rs|py|[cm]?[jt]sx?|java|kt|scala|rb|cs|c|cc|cpp|ex|php)$")


def is_prose(path: str) -> bool:
    """Or a picture."""
    return bool(_PROSE.search(path))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))
