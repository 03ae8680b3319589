"""A Snapshot's files as text."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

import webencodings

from bot.files.failures import Unreadable
from bot.git.repository import MAX_FILE_BYTES, Blob
from bot.git.snapshot import Snapshot
from bot.model.text import TextFile

_STAND_INS = {
    b"version https://git-lfs.github.com/spec/": "a pointer to a large file outside git",
    b"\0GITCRYPT\0": "encrypted with git-crypt",
    b"$ANSIBLE_VAULT;": "encrypted with Ansible Vault",
    b"age-encryption.org/": "encrypted with age",
    b"-----BEGIN AGE ENCRYPTED FILE-----": "encrypted with age",
    b"-----BEGIN PGP MESSAGE-----": "encrypted with PGP",
    b"# STRONGBOX ENCRYPTED RESOURCE": "encrypted with Strongbox",
    b"U2FsdGVkX1": "encrypted with OpenSSL",
}


def stand_in(blob: Blob) -> str | None:
    """What a file is, where an applier gets other content than git holds."""
    return next((what for start, what in _STAND_INS.items() if blob.data.startswith(start)), None)


def decode(path: str, blob: Blob) -> TextFile:
    if blob.size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than the size limit of {MAX_FILE_BYTES // 2**20} MiB")
    if what := stand_in(blob):
        raise Unreadable(f"it is {what}")
    try:
        text, _ = webencodings.decode(blob.data, webencodings.UTF8, errors="strict")
    except UnicodeDecodeError as error:
        readable = error.object[: error.start].decode(error.encoding)
        at = TextFile(path, f"{readable}?").at(len(readable))
        raise Unreadable("it is binary, or text that is not UTF-8", at, refused=True) from None
    file = TextFile(path, text, has_bom=blob.data.startswith(BOM_UTF8))
    if "\0" in text:
        raise Unreadable("it is binary", file.at(text.index("\0")), refused=True)
    return file


def read_texts(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[TextFile]:
    """Those of the paths that exist and are text."""
    present = (path for path in paths if path in snapshot.blob_ids and path not in snapshot.links)
    for path, blob in snapshot.read(present):
        try:
            yield decode(path, blob)
        except Unreadable:
            continue
