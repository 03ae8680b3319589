"""Runs the real server against a stand-in for GitHub, on the pull request in fixtures/demo."""

import asyncio
import html
import re
import tempfile
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel

from tests.fake_github import FakeGitHub
from tests.support.server import server_process

EXAMPLE = Path(__file__).parents[1] / "fixtures" / "demo"

console = Console(width=min(Console().width, 100), highlight=False)


async def demo(folder: Path) -> bool:
    """Whether the check went from red to green."""
    async with FakeGitHub(folder / "github").serving() as github:
        github.repository.commit("main", _files("base"))
        console.rule("1. Starting `wedgewatch serve` and a stand-in for GitHub, on loopback")
        async with server_process(github, folder):
            console.rule("2. Opening a pull request")
            pull = await github.open(_files("head"))
            for comment in pull.inline:
                _show(f"Comment on {comment['path']}:{comment['line']}", comment["body"])
            first = _show_verdict(github, pull)

            console.rule("3. Committing the suggestions")
            await github.commit_suggestions(pull)
            return (first, _show_verdict(github, pull)) == ("failure", "success")


def _files(side: str) -> dict[str, bytes]:
    root = EXAMPLE / side
    return {
        it.relative_to(root).as_posix(): it.read_bytes() for it in root.rglob("*.*") if it.is_file()
    }


def _show_verdict(github: Any, pull: Any) -> str:
    check = github.check(pull.head_sha)
    if check["conclusion"] == "failure":
        for comment in pull.comments:
            _show("Summary comment", comment["body"])
    else:
        _show("The check's summary", check["output"]["summary"])
    colour = {"failure": "red", "success": "green"}.get(check["conclusion"], "white")
    console.print(f"The check is {colour}: {check['output']['title']}\n", style=f"bold {colour}")
    return str(check["conclusion"])


def _unfolded(summary: re.Match[str]) -> str:
    return "▾ " + html.unescape(re.sub("</?code>", "`", summary[1]))


def _show(title: str, body: str) -> None:
    # A terminal has no suggestion widget and no folding, and the links lead to the stand-in.
    text = body.replace("```suggestion", "Suggested change:\n```")
    text = re.sub(r"<details><summary>(.*)</summary>", _unfolded, text)
    text = re.sub(r"\[([^\]]*)\]\(http://127[^)]*\)", r"\1", text)
    console.print(Panel(Markdown(text), title=title, title_align="left"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(
            0 if asyncio.run(demo(Path(scratch))) else "The demo did not go as planned."
        )
