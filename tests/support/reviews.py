"""Reviewing a pull request in miniature."""

import io
from collections import Counter

from bot.git.repository import Repository
from bot.review.pipeline import Commits, review
from bot.tools.options import RenderOptions
from tests.support.git import GitRepo


class Change:
    """A repository with `main`, and a branch `change` that differs from it in `head`."""

    def __init__(self, folder, base, head, history=()):
        self.repo = GitRepo(folder)
        self.base = self.repo.commit("main", base)
        for files in history:
            self.base = self.repo.commit("main", files)
        self.head = self.repo.commit("change", head, parent="main")

    def review(self, head=None, **options):
        commits = Commits(self.base, head or self.head, self.base, self.base)
        return review(Repository(self.repo.folder), commits, RenderOptions(**options))

    def fixed_files(self, fix):
        files = {}
        for edit in sorted(fix.edits, key=lambda edit: -edit.line):
            text = files.get(edit.path) or self.repo.read(self.head, edit.path).decode()
            lines = io.StringIO(text, newline="\n").readlines()
            assert "".join(lines[edit.line - 1 : edit.end_line]) == edit.old_text
            lines[edit.line - 1 : edit.end_line] = [edit.text]
            files[edit.path] = "".join(lines)
        return files

    def assert_fix_clears(self, finding, report, notices=()):
        """Apply the finding's fix and review again. Returns the fixed files.

        `notices` names the rules of the notices that the fix brings. Nothing else may be new.
        """
        files = self.fixed_files(finding.fix)
        after = self.review(self.repo.commit("fixed", files, parent=self.head))
        assert finding.fingerprint not in [it.fingerprint for it in after.findings]
        others = Counter(
            (it.rule, it.severity.value) for it in report.findings if it is not finding
        )
        left = Counter((it.rule, it.severity.value) for it in after.findings)
        assert left - others == Counter((it, "notice") for it in notices), left - others
        gaps = [{(it.path, it.reason) for it in one.unchecked} for one in (after, report)]
        assert gaps[0] <= gaps[1]
        return files

    def line_of(self, finding):
        """Its path and the text of its line, as `path: text`."""
        text = self.repo.read(self.base if finding.in_base else self.head, finding.path).decode()
        return f"{finding.path}: {text.splitlines()[finding.line - 1].strip()}"

    def verdicts(self, **options):
        return [(it.rule, it.severity, self.line_of(it)) for it in self.review(**options).findings]


def edited(files, *replacements):
    """Those of the files that hold a text, with it replaced. Replacements come as old, new."""
    result = {}
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        found = {path: it.replace(old, new) for path, it in (files | result).items() if old in it}
        assert found, f"no file holds {old!r}"
        result |= found
    return result
