"""Unpacks a packaged chart in memory."""

import gzip
import io
import tarfile
import zlib
from posixpath import normpath

# Helm's own limit.
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_FILES = 10_000


class BadArchive(Exception):
    """Says why, as a clause."""


def unpack(archive: bytes) -> dict[str, bytes]:
    """A chart's files, by their path below the archive's top folder."""
    return {name.partition("/")[2]: data for name, data in files_in(archive).items() if "/" in name}


def files_in(archive: bytes) -> dict[str, bytes]:
    """The regular ones."""
    too_large = BadArchive(
        f"it unpacks past the limit of {MAX_UNPACKED_BYTES // 2**20} MiB or {MAX_FILES:,} files"
    )
    files: dict[str, bytes] = {}
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(archive)).read(MAX_UNPACKED_BYTES + 1)
        if len(data) > MAX_UNPACKED_BYTES:
            raise too_large
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            for count, member in enumerate(tar):
                if count >= MAX_FILES or member.issparse():
                    raise too_large
                name = normpath(member.name)
                if name.startswith(("/", "..")):
                    raise BadArchive("it holds a path that leaves the chart")
                if member.isfile() and (stream := tar.extractfile(member)):
                    files[name] = stream.read()
    except (OSError, EOFError, tarfile.TarError, zlib.error):
        raise BadArchive("it is not a packaged chart") from None
    return files
