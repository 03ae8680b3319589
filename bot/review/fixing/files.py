"""Reads, edits and writes a file of the working tree, and keeps the way in which it was saved."""

import shutil
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import webencodings

from bot.model import code
from bot.model.fixing import FixedFile
from bot.model.text import BOM, Edit, TextFile


class CannotFix(Exception):
    """The reason, as a clause."""


def read_file(root: Path, path: str) -> FixedFile:
    file = root.resolve() / path
    if file.resolve() != file:
        raise CannotFix(f"{code(path)} is reached through a symbolic link")
    try:
        data = file.read_bytes()
        encoding = webencodings.decode(data, webencodings.UTF8)[1].codec_info.name
        # Decoded like this, a BOM stays a character, and so is written back as it was.
        text = data.decode(encoding)
    except OSError as error:
        raise CannotFix(f"{code(path)} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CannotFix(f"{code(path)} is not text") from None
    return FixedFile(path, encoding, text, text)


def edited(file: FixedFile, edit: Edit) -> FixedFile:
    """Git may have shown the review other line ends than those on disk, as with `autocrlf`."""
    bom = BOM if file.after.startswith(BOM) else ""
    whole = TextFile(file.path, file.after.removeprefix(bom))
    start, end = whole.start_of(edit.line), whole.start_of(edit.end_line + 1)
    found = whole.text[start:end]
    old, new = (text.removeprefix(BOM) for text in (edit.old_text, edit.text))
    if _with_lf(found) != _with_lf(old):
        raise CannotFix(f"{code(file.path)} on disk differs from what git has")
    if found != old or "\n" not in found:
        new = _with_lf(new).replace("\n", whole.newline_at(start))
    return replace(file, after=bom + whole.text[:start] + new + whole.text[end:])


def write_files(root: Path, files: Collection[FixedFile]) -> None:
    """New files take the old ones' places once all are written. So no hard link changes either."""
    for fixed in files:
        if read_file(root, fixed.path).before != fixed.before:
            raise CannotFix(f"{code(fixed.path)} changed meanwhile, so nothing was written")
    with ExitStack() as stack:
        ready = {}
        for fixed in files:
            file = root / fixed.path
            folder = stack.enter_context(TemporaryDirectory(prefix=".wedgewatch-", dir=file.parent))
            ready[file] = fresh = Path(folder, file.name)
            fresh.write_bytes(fixed.after.encode(fixed.encoding))
            shutil.copymode(file, fresh)
        for file, fresh in ready.items():
            fresh.replace(file)


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")
