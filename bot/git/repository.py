"""A local git repository."""

import re
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

HISTORY_COMMITS = 200
MAX_FILE_BYTES = 10 * 2**20

# Few enough to fit the smallest pipe, so that asking never waits for the answers to be read.
_IDS_AT_ONCE = 60
_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class GitError(Exception):
    """Git could not do it. The message is one line for the user."""


@dataclass(frozen=True)
class Blob:
    data: bytes
    """At most `MAX_FILE_BYTES` of the content."""
    size: int


def decode_path(path: bytes) -> str:
    return path.decode(errors="backslashreplace")


class Revision(NamedTuple):
    """A file's blob ids before and after a commit. None where it does not exist."""

    old: str | None
    new: str | None


class MergedChange(NamedTuple):
    id: str
    parent: str
    date: str
    subject: str


class Repository:
    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._environment = environment

    @classmethod
    def containing(cls, folder: Path) -> "Repository":
        """The repository that `folder` is in, opened at its top."""
        way_up = cls(folder).run("rev-parse", "--show-cdup").decode().strip()
        return cls(folder / way_up)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        with self._start(*arguments) as process:
            output, errors = process.communicate(stdin)
        if process.returncode:
            lines = errors.decode(errors="replace").strip().splitlines() or ["no reason given"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
            raise GitError(f"git: {cause.removeprefix('fatal: ')}")
        return output

    def commit(self, revision: str) -> str:
        """The id of the commit that a revision names."""
        try:
            found = self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            raise GitError(
                f"unknown revision {revision!r}: check the spelling, or fetch it first"
            ) from None
        return found.decode().strip()

    def default_branch(self) -> str:
        for name in _DEFAULT_BRANCHES:
            try:
                self.commit(name)
            except GitError:
                continue
            return name
        raise GitError("cannot tell which branch is the default: name it with --base")

    def merge_base(self, base: str, head: str) -> str:
        try:
            return self.run("merge-base", base, head).decode().strip()
        except GitError:
            shallow = self.run("rev-parse", "--is-shallow-repository").strip() == b"true"
            raise GitError(
                "this shallow clone lacks the merge base: run `git fetch --unshallow`"
                if shallow
                else "base and head have no merge base: their histories are unrelated"
            ) from None

    def history(self, tip: str) -> list[dict[str, Revision]]:
        """What each recent commit of a branch did, by path, newest first. It needs no blobs."""
        log = self.run("rev-list", "--first-parent", "--parents", f"-{HISTORY_COMMITS}", tip)
        pairs = [
            b" ".join(ids[:2]) + b"\n" for ids in map(bytes.split, log.splitlines()) if ids[1:]
        ]
        raw = self.run("diff-tree", "--stdin", "-r", "-z", "--no-renames", stdin=b"".join(pairs))
        commits: list[dict[str, Revision]] = []
        fields = iter(raw.split(b"\0")[:-1])
        for field in fields:
            if field.startswith(b":"):
                old, new = (it if it.strip("0") else None for it in field.decode().split()[2:4])
                commits[-1][decode_path(next(fields))] = Revision(old, new)
            else:
                commits.append({})
        self.expect(file.old for commit in commits for file in commit.values() if file.old)
        return commits

    def revisions_of(self, tip: str, path: str) -> list[tuple[str, str]]:
        """The recent commits of a branch that write a file, newest first, with its blob ids."""
        options = "--first-parent", "--root", "--raw", "--no-abbrev", "--no-renames", "--format=%H"
        log = self.run("log", f"-{HISTORY_COMMITS}", *options, tip, "--", f":(top,literal){path}")
        found = re.findall(r"(?m)^(\w+)\n+:\d+ \d+ \w+ (\w+) [AMT]", log.decode(errors="replace"))
        self.expect(blob_id for _, blob_id in found)
        return found

    def tags(self) -> dict[str, str]:
        """The commit of each, by name. An annotated tag's comes after the tag's own id."""
        pairs = re.findall(r"(?m)^(\w+)\s+refs/tags/(\S+?)(?:\^\{\})?$", self._listed_tags())
        return {name: commit for commit, name in pairs}

    def _listed_tags(self) -> str:
        return self.run("ls-remote", "--tags", ".").decode(errors="replace")

    def has_earlier(self, commit: str, tip: str) -> bool:
        """Whether a commit is among the recent ones that lead to another."""
        return commit.encode() in self.run("rev-list", f"-{HISTORY_COMMITS * 10}", tip).split()

    def expect(self, blob_ids: Iterable[str]) -> None:
        """Names blobs of earlier commits that may be read. A full clone has them all."""

    def merged_changes(self, tip: str, limit: int) -> list[MergedChange]:
        """A branch's own commits, newest first. A merge stands for all that it brought in."""
        log = self.run(
            "rev-list",
            "--first-parent",
            "--no-commit-header",
            f"-{limit}",
            "--format=%H%x00%P%x00%cs%x00%s",
            tip,
        )
        rows = (line.decode(errors="replace").split("\0") for line in log.split(b"\n")[:-1])
        return [MergedChange(it[0], it[1].split()[0], it[2], it[3]) for it in rows if it[1]]

    def blobs(self, ids: Collection[str]) -> Iterator[tuple[str, Blob]]:
        with self._start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout and process.stderr
            # Nobody reads its complaints about a damaged pack. Let them end it, and not block it.
            process.stderr.close()
            wanted = list(ids)
            for position, blob_id in enumerate(wanted):
                if position % _IDS_AT_ONCE == 0:
                    process.stdin.write(
                        "\n".join([*wanted[position : position + _IDS_AT_ONCE], ""]).encode()
                    )
                    process.stdin.flush()
                header = process.stdout.readline().split()
                if len(header) != 3:
                    raise GitError(f"git: the repository lacks the object {blob_id}")
                size = int(header[2])
                data = process.stdout.read(min(size, MAX_FILE_BYTES))
                for left in range(size - len(data) + 1, 0, -MAX_FILE_BYTES):
                    process.stdout.read(min(left, MAX_FILE_BYTES))
                yield blob_id, Blob(data, size)

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from None
