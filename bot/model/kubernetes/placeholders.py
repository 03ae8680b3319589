"""Text in a manifest that is replaced before the cluster sees it."""

import re

# Flux and envsubst fill in the first, and SOPS decrypts the second.
PLACEHOLDER = re.compile(r"\$\{[^{}]{1,200}\}|^ENC\[.*\]$")

# Those of Kustomize's vars, shells, templates, Vault plug-ins, scripts, Pulumi and Chainsaw.
_OF_OTHER_TOOLS = re.compile(
    r"\$\([A-Z_][\w.]*\)|\$[A-Z_]{2}|\{\{|\{%|<[\w :#/.|-]+>|__[A-Z]\w*__|([%@#])[A-Z_]{3,}\1"
    r"|\w-\*$|#\{|^ref\+\w+://|^\(.*\$\w.*\)$"
)


def may_be_filled_in(value: object) -> bool:
    """Whether some tool may put another value in its place, so that its form says nothing."""
    return isinstance(value, str) and bool(
        PLACEHOLDER.search(value) or _OF_OTHER_TOOLS.search(value)
    )
