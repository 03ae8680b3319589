"""Git repositories for tests."""

import os
import subprocess

ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


class Link(str):
    """A symbolic link's target, as a file's content."""


class Submodule(str):
    """A submodule's commit, as a file's content."""


class GitRepo:
    def __init__(self, folder, bare=False):
        self.folder = folder
        self._commits = 0
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--template=", "--initial-branch=main", *["--bare"] * bare)

    def git(self, *arguments, stdin=None):
        run = subprocess.run(
            ["git", *arguments], cwd=self.folder, env=ENVIRONMENT, input=stdin, capture_output=True
        )
        assert run.returncode == 0, run.stderr.decode()
        return run.stdout

    def sha(self, revision):
        return self.git("rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()

    def read(self, revision, path):
        return self.git("cat-file", "blob", f"{revision}:{path}")

    def commit(self, branch, files, parent=None):
        """Commit on top of `parent`, or of the branch. A content of None deletes the file."""
        ref = branch if branch.startswith("refs/") else f"refs/heads/{branch}"
        self._commits += 1
        stream = f"commit {ref}\ncommitter t <t@example.com> {self._commits} +0000\ndata 0\n"
        if parent or self.git("for-each-ref", ref):
            stream += f"from {self.sha(parent or ref)}\n"
        changes = b"".join(_file_change(path, content) for path, content in files.items())
        self.git("fast-import", "--quiet", "--force", stdin=stream.encode() + changes)
        return self.sha(ref)


def _file_change(path, content):
    quoted = b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) + b'"'
    if content is None:
        return b"D %s\n" % quoted
    if isinstance(content, Submodule):
        return b"M 160000 %s %s\n" % (content.encode(), quoted)
    data = content if isinstance(content, bytes) else content.encode()
    mode = b"120000" if isinstance(content, Link) else b"100644"
    return b"M %s inline %s\ndata %d\n%s\n" % (mode, quoted, len(data), data)
