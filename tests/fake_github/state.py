"""What the fake remembers of its one repository."""

import difflib
import io
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from tests.support.git import GitRepo

OWNER, NAME = "acme", "platform"
FULL_NAME = f"{OWNER}/{NAME}"
APP_ID, INSTALLATION_ID, REPOSITORY_ID = 17, 23, 42
SLUG = "acme-wedgewatch"
BOT = f"{SLUG}[bot]"
AUTHOR = "author"


@dataclass
class Pull:
    number: int
    base: str
    stale_base_sha: str
    """GitHub's `base.sha` is neither the tip nor the merge base."""
    head_sha: str = ""
    draft: bool = False
    state: str = "open"
    comments: list = field(default_factory=list)
    inline: list = field(default_factory=list)
    reviews: list = field(default_factory=list)

    @property
    def replies(self):
        """The App's answers to commands."""
        ours = (it["body"] for it in self.comments if it["user"]["login"] == BOT)
        return [it for it in ours if it.startswith("<!-- wedgewatch:v1:reply:")]

    @property
    def ref(self):
        """The only ref that reaches its commits, as for a pull request from a fork."""
        return f"refs/pull/{self.number}/head"


@dataclass
class DiffLine:
    hunk: int
    sign: str
    old: int
    new: int


class Repository(GitRepo):
    def __init__(self, folder):
        super().__init__(folder, bare=True)
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.files_without_patch = set()

    def merge_base(self, one, other):
        return self.git("merge-base", one, other).decode().strip()

    def changed_files(self, pull):
        ends = (self.merge_base(pull.base, pull.head_sha), pull.head_sha)
        fields = iter(
            self.git("diff", "-z", "-M", "--name-status", *ends).decode().split("\0")[:-1]
        )
        files = []
        for status in fields:
            paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
            file = {"filename": paths[-1], "status": _STATUSES[status[0]]}
            diff = self.git("--literal-pathspecs", "diff", "-M", *ends, "--", *paths)
            _, hunks, rest = diff.decode(errors="replace").partition("\n@@ ")
            if hunks and paths[-1] not in self.files_without_patch:
                file["patch"] = "@@ " + rest.removesuffix("\n")
            files.append(file | ({"previous_filename": paths[0]} if paths[1:] else {}))
        return files

    def lines(self, commit, path):
        return io.StringIO(self.read(commit, path).decode(), newline="\n").readlines()

    def follow_push(self, pull, old_sha):
        """Move inline comments with their lines. Those whose lines changed become outdated."""
        present = self.git("ls-tree", "-r", "-z", "--name-only", pull.head_sha).decode().split("\0")
        for comment in pull.inline:
            if comment["line"] is None or comment["side"] == "LEFT":
                continue
            path, first, last = comment["path"], comment["start_line"], comment["line"]
            new = self.lines(pull.head_sha, path) if path in present else []
            matcher = difflib.SequenceMatcher(None, self.lines(old_sha, path), new, autojunk=False)
            comment["line"] = comment["start_line"] = None
            for old_start, new_start, size in matcher.get_matching_blocks():
                if old_start < (first or last) and last <= old_start + size:
                    shift = new_start - old_start
                    comment["line"], comment["start_line"] = last + shift, first and first + shift

    def with_suggestions(self, pull):
        """The files after "Commit suggestions" on every suggestion that is not outdated."""
        files = {}
        current = [it for it in pull.inline if it["line"] and suggestion(it) is not None]
        patches = {it["filename"]: it.get("patch", "") for it in self.changed_files(pull)}
        for comment in sorted(current, key=lambda it: -it["line"]):
            path, last = comment["path"], comment["line"]
            first = comment["start_line"] or last
            deleted_inside = [
                it for it in diff_lines(patches[path]) if it.sign == "-" and first < it.new <= last
            ]
            assert comment["side"] == "RIGHT" and not deleted_inside, "GitHub cannot apply this"
            lines = files.setdefault(path, self.lines(pull.head_sha, path))
            newline = "\r\n" if lines[first - 1].endswith("\r\n") else "\n"
            lines[first - 1 : last] = [suggestion(comment).replace("\n", newline)]
        return {path: "".join(lines) for path, lines in files.items()}


_STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


def diff_lines(patch):
    lines, hunk, old, new = [], 0, 0, 0
    for text in patch.split("\n"):
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            hunk, old, new = hunk + 1, int(header[1]), int(header[2])
        elif text[:1] in (" ", "+", "-"):
            lines.append(DiffLine(hunk, text[0], old, new))
            old, new = old + (text[0] != "+"), new + (text[0] != "-")
    return lines


def suggestion(comment):
    """The text of a comment's suggestion, as a Markdown parser reads it, or None."""
    tokens = MarkdownIt().parse(comment["body"])
    return next(
        (it.content for it in tokens if it.type == "fence" and it.info == "suggestion"), None
    )
