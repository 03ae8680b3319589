"""What a key, a variable or a flag says of its value. It goes by whole words, in any case style."""

import re
from collections.abc import Collection
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAX_NAME_CHARS = 200

# These count anywhere in a name, and at the end of a word too, as in PGPASSWORD.
_ALWAYS = (
    *("password", "passwords", "passwd", "passphrase", "apikey", "privatekey", "secretkey"),
    *("accesskey", "clientsecret", "authtoken", "apitoken", "connectionstring", "bindpw"),
)
# These are common words, so they count only at the end, or in an environment variable.
_AT_THE_END = _set(
    "secret secrets token tokens credential credentials creds pass pwd pw psk dsn salt pat "
    "authorization bearer dockerconfigjson"
)
_SORTS_OF_KEY = _set(
    "access account admin api app application auth client cookie crypto deploy encrypted "
    "encryption hmac integration jwt licence license master preshared private raw routing secret "
    "service session shared signing ssh ssl tls unseal write"
)
_OPEN_KEYS = _set("cache foreign kms label object partition primary public sort topology")
_ENCODINGS = _set("b base content contents data hash json pem plain plaintext string text value wo")
# After a secret's word, or as a key below one, these tell of a secret and are none.
_ABOUT = _set(
    "age algorithm annotations arn attributes audience class command count days description dir "
    "directory disabled duration enable enabled endpoint expiration expiry fd field file filename "
    "files format from group header host id interval issuer items kind labels length lifetime "
    "limit location metadata method mode mount name names namespace optional path pattern period "
    "policy port prefix properties provider ref reference refs region required role rotation "
    "scope scopes seconds selector size source stdin store strategy timeout ttl type uri url "
    "user username validations version volume yaml yml"
)
_REFERRING = _set("allow automount create enable existing generate has max min num require use")
# `tlsSecret` and the like hold the name of a Secret.
_SORTS_OF_SECRET = _set(
    "auth ca cert certificate certs config credential credentials env external from license "
    "password pull registry ssl tls"
)
LABELS = _set("name key path")
"""The keys that say what the `value` beside them is."""

_NO_VALUE = re.compile(
    r"(?i:true|false|null|none|nil|~|•+|\*+|[\[\]{}(),]*)"
    r"|\$[A-Z_]*|\$\{[\w.\[\]-]+\}|\$\([\w /.-]*\)?|\$__\w+\{[^{}]*\}|<[a-z][\w:/#. -]*>"
    r"|(?:op://|ref\+\w+://|vault:|arn:aws)[\w/#:. -]+"
    r"|/(?:app|certs?|config|data|etc|home|mnt|opt|run|secrets?|tls|tmp|usr|var|vault)/[\w./-]+"
)
_ACTION = re.compile(r"\{\{[^{}]*\}\}")
_LITERAL_IN_ACTION = re.compile(r"""(\{\{-?|default|=)\s*\(?["'`][^"'`]""")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")


class Holder(NamedTuple):
    """The map that a key stands in."""

    keys: Collection[str] = ()
    is_item: bool = False
    is_labelled: bool = False
    """Its `name` is that of a secret, as in an entry of `env`."""
    is_secret: bool = False
    """It is a Secret, or a part of one."""

    def points_with(self, key: str) -> bool:
        """Whether the key only says which entry of some Secret is meant."""
        if key == "secretKey":
            return "remoteRef" in self.keys or "secretName" in self.keys
        is_selector = "secretName" in self.keys or ("name" in self.keys and not self.is_item)
        return key == "key" and is_selector


class Secrecy(IntEnum):
    """Of a value, and of what lies below it."""

    OPEN = auto()
    NAMED = auto()
    """A secret by its name. Below it, a key such as `secretName` is open again."""
    SEALED = auto()
    """A Secret's data, whatever its keys."""

    def below(self, key: str, holder: Holder) -> "Secrecy":
        words = _words(key)
        name = "".join(words)
        if self is Secrecy.SEALED or name == "stringdata":
            return Secrecy.SEALED
        if holder.is_secret and name in ("data", "value", "literals", "lastappliedconfiguration"):
            return Secrecy.SEALED
        if holder.points_with(key):
            return Secrecy.OPEN
        if names_a_secret(key) or (holder.is_labelled and name in ("value", "values", "default")):
            return Secrecy.NAMED
        is_reference = words and (words[-1] in _ABOUT or words[0] in _REFERRING)
        return Secrecy.OPEN if is_reference else self


@lru_cache(4096)
def names_a_secret(name: str) -> bool:
    words = _words(name)
    while len(words) > 1 and words[-1] in _ENCODINGS and words[-2:] != ("connection", "string"):
        words = words[:-1]
    if not words or words[-1] in _ABOUT or words[0] in _REFERRING or "existing" in words:
        return False
    is_variable = name.isupper()
    before, last = ("", *words)[-2:]
    if last in ("key", "keys"):
        is_any_key = is_variable and before not in _OPEN_KEYS and bool(before)
        return before in _SORTS_OF_KEY or is_any_key
    if last in ("secret", "secrets") and before in _SORTS_OF_SECRET:
        return is_variable and before != "pull"
    pairs = ("".join(words[index : index + 2]) for index in range(len(words)))
    if any(word.endswith(_ALWAYS) for word in (*words, *pairs)):
        return True
    return not _AT_THE_END.isdisjoint(words if is_variable else [last])


def labels_a_secret(label: str) -> bool:
    """For a variable's name, a parameter's, or the path of a JSON patch."""
    return names_a_secret(label) or label.startswith(("/data/", "/stringData/"))


def mentions_a_secret(text: str) -> bool:
    """For text whose structure cannot be told."""
    return any(map(names_a_secret, re.findall(r"[\w.-]+", text))) or "secret" in text.lower()


def is_secret_flag(argument: object) -> bool:
    """Whether the next argument is a secret, as after `--password`."""
    return (
        isinstance(argument, str) and bool(_FLAG.fullmatch(argument)) and names_a_secret(argument)
    )


def gives_nothing_away(text: str) -> bool:
    """A switch, a blank, or a stand-in such as `${PASSWORD}` or `{{ .Values.password }}`."""
    if "{{" in text and not _LITERAL_IN_ACTION.search(text):
        text = _ACTION.sub("", text)
    return bool(_NO_VALUE.fullmatch(text.strip().strip("\"'")))


@lru_cache(4096)
def _words(name: str) -> tuple[str, ...]:
    """Without a prefix, such as an annotation's domain or a setting's project."""
    own = name[-_MAX_NAME_CHARS:].rpartition("/")[2].rpartition(":")[2]
    return tuple(word.lower() for word in _WORD.findall(own))
