"""Text in a manifest that is replaced before the cluster sees it."""

import re

# Flux and envsubst fill in the first, and SOPS decrypts the second.
PLACEHOLDER = re.compile(r"\$\{[^{}]{1,200}\}|^ENC\[.*\]$")
