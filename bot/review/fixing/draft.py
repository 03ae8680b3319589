"""The working tree with edits that are not written yet, which a review can read all the same."""

import os
import shutil
from pathlib import Path

from bot.git.repository import Repository
from bot.model.fixing import FixedFile
from bot.model.report import Patch
from bot.review.fixing.files import edited, read_file


class Draft:
    """It has an index and an object store of its own in `scratch`, so git's are left alone."""

    def __init__(self, checkout: Repository, scratch: Path) -> None:
        self._files: dict[str, FixedFile] = {}
        index, objects = (_git_path(checkout, name) for name in ("index", "objects"))
        if index.exists():
            shutil.copy2(index, scratch / "index")
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
        own = {"GIT_INDEX_FILE": scratch / "index", "GIT_OBJECT_DIRECTORY": scratch / "objects"}
        self.repository = Repository(
            checkout.folder, os.environ | {name: str(file) for name, file in own.items()}
        )

    @property
    def files(self) -> tuple[FixedFile, ...]:
        return tuple(file for _, file in sorted(self._files.items()) if file.after != file.before)

    def apply(self, patch: Patch) -> None:
        """Wholly, or else it raises CannotFix and changes nothing."""
        files: dict[str, FixedFile] = {}
        for edit in sorted(patch.edits, key=lambda edit: -edit.line):
            known = files.get(edit.path) or self._files.get(edit.path)
            files[edit.path] = edited(known or read_file(self.repository.folder, edit.path), edit)
        self._files |= files

    def show_to_git(self) -> None:
        """Git takes the index's word for a file that is assumed unchanged."""
        run = self.repository.run
        for path, file in self._files.items():
            content = file.after.encode(file.encoding)
            blob = run("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)
            run("update-index", "--add", "--cacheinfo", "100644", blob.decode().strip(), path)
            run("update-index", "--assume-unchanged", "--", path)


def _git_path(checkout: Repository, name: str) -> Path:
    found = checkout.run("rev-parse", "--git-path", name).removesuffix(b"\n")
    return (checkout.folder / os.fsdecode(found)).resolve()
