"""The one policy on what is never shown.

A value is a secret by its place (`names`), by its shape (`prose`), or because it is one elsewhere
(`known`). `data` applies that to parsed values, and `source` to the text of files.
"""

from bot.model.secrets.data import redact_data
from bot.model.secrets.known import KnownSecrets
from bot.model.secrets.prose import HIDDEN, redact

__all__ = ["HIDDEN", "KnownSecrets", "redact", "redact_data"]
