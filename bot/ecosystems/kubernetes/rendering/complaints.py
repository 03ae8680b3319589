"""Makes a tool's complaint fit to be shown: one line, and without the secrets in its input."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from bot.model import code
from bot.model.secrets import HIDDEN, KnownSecrets
from bot.model.secrets.source import Source

_HINT = re.compile(r"^Error: |Use --debug flag.*")
# Kustomize wraps the cause once for each folder on the way to it.
_WRAPPING = re.compile(
    r"^.*(must resolve to a file': |recursed accumulation of path '[^']*': )"
    r"|accumulating (resources|components): (accumulation err=')?|evalsymlink failure on .*?: "
)
# Helm names a template twice, which leaves no room for the cause.
_REPEATED_PATH = re.compile(r'(?<!\S)((\S+):\d+:\d+:?) executing "\2"')
_DUMP = re.compile(r"""(?<!interface )(map\[|\{["\\]|\[\{|"\s*(apiVersion|kind|- op)).*""")
# go-yaml quotes the first seven characters of a value that it cannot use.
_CUT_VALUE = re.compile(r"(?<=`)(.{7})\.\.\.(?=`)")
_DOCUMENT_START = re.compile(r"\n(?=---\s)")
_MAX_CHARS = 2000


def quoted(complaint: str, inputs: Mapping[str, bytes]) -> str:
    """As a code span. `inputs` are the files that the tool was given."""
    text = " ".join(complaint.split())
    text = _DUMP.sub("…", _WRAPPING.sub("", _HINT.sub("", text)))[:_MAX_CHARS]
    text = _REPEATED_PATH.sub(r"\1", text)
    known = _secrets_in(inputs)
    text = _CUT_VALUE.sub(lambda cut: HIDDEN if known.starts_one(cut[1]) else cut[0], text)
    return code(known.redact(text, even_ordinary=True).strip())


def _secrets_in(inputs: Mapping[str, bytes]) -> KnownSecrets:
    values, public = list[str](), set(inputs)
    for path, data in inputs.items():
        secrets, words = _secrets_and_public_words(path, data)
        values += secrets
        public |= words
    return KnownSecrets(values, "\n".join(public))


@lru_cache(1024)
def _secrets_and_public_words(path: str, data: bytes) -> tuple[list[str], set[str]]:
    """A chart that fails often does so on both sides, and with each of its values files."""
    text = _without_crds(data.decode(errors="replace"))
    source = Source(path, text)
    secrets = [form for start, end in source.secrets for form in _as_printed(text[start:end])]
    return secrets, source.keys | source.names


def _without_crds(text: str) -> str:
    """They hold no secrets, and are most of a large chart's text."""
    documents = _DOCUMENT_START.split(text)
    return "\n".join(part for part in documents if "\nkind: CustomResourceDefinition" not in part)


def _as_printed(written: str) -> Iterator[str]:
    """Without a string's escapes, and as the value alone of `name=value`."""
    forms = [written, written.partition("=")[2], written.replace("''", "'")]
    with suppress(ValueError):
        forms.append(json.loads(f'"{written}"'))
    return (" ".join(form.split()) for form in forms)
