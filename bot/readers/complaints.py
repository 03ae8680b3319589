"""Makes a tool's complaint fit to be shown: one line, and without the secrets in its input."""

import re
from collections.abc import Iterable

from bot.model import code

_HINT = re.compile(r"^Error: |Use --debug flag.*")
# Kustomize wraps the cause once for each folder on the way to it.
_WRAPPING = re.compile(
    r"^.*(must resolve to a file': |recursed accumulation of path '[^']*': )"
    r"|accumulating (resources|components): (accumulation err=')?|evalsymlink failure on .*?: "
)
_DUMP = re.compile(r"""(?<!interface )(map\[|\{["\\]|\[\{|"\s*(apiVersion|kind|- op)).*""")
_CREDENTIAL_IN_URL = re.compile(r"(?<=://)[^/\s]*(?=@)")
_HOLDS_SECRETS = re.compile(r"""kind["']?\s*:\s*["']?Secret\b|secretGenerator""")
_SECRET_KEY = re.compile(r"pass|pwd|secret|token|key|credential|auth|dsn|private", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""([\w.-]+)["']?[ \t]*[:=][ \t]*["']?([^\s"',}]{4,}[^\n"',}]*)""")
_STRUCTURAL_KEYS = {"apiVersion", "kind", "name", "namespace", "path", "type"}
_MAX_CHARS = 2000


def quoted(complaint: str, inputs: Iterable[bytes]) -> str:
    """As a code span."""
    text = " ".join(complaint.split())
    text = _DUMP.sub("…", _WRAPPING.sub("", _HINT.sub("", text)))[:_MAX_CHARS]
    text = _CREDENTIAL_IN_URL.sub("[redacted]", text)
    secrets = {it for data in inputs for it in _secrets(data.decode(errors="replace"))}
    for secret in sorted(secrets, key=len, reverse=True):
        # go-yaml quotes the first seven characters of a value that it cannot use.
        text = text.replace(secret, "[redacted]").replace(f"{secret[:7]}...", "[redacted]")
    return code(text.strip())


def _secrets(text: str) -> set[str]:
    is_all_secret = bool(_HOLDS_SECRETS.search(text))
    return {
        value.strip()
        for line in text.splitlines()
        for key, value in _ASSIGNMENT.findall(line[:_MAX_CHARS])
        if (is_all_secret and key not in _STRUCTURAL_KEYS) or _SECRET_KEY.search(key)
        if "{{" not in value and value.strip() not in ("true", "false", "null")
    }
