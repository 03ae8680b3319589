"""The `helm upgrade` and `helm install` commands in a repository's scripts and workflows."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import filter as fitting
from itertools import pairwise
from typing import NamedTuple

from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import ROOT, folder_of, join

_SCRIPT = re.compile(
    r"\.github/workflows/[^/]+\.ya?ml|\.circleci/config\.yml"
    r"|(.*/)?(Makefile|Jenkinsfile|[Jj]ustfile|Taskfile\.ya?ml|\.gitlab-ci\.yml|[^/]+\.(sh|mk))"
)
_COMMAND = re.compile(r"(?m)^[^#\n]*?\bhelm (?:secrets )?(?:upgrade|install) ([^\n|;&>]*)")
_ADDS_REPOSITORY = re.compile(r"\bhelm repo add +(?:--\S+ +)*([\w-]+) +[\"']?(https?://[^\s\"']+)")
_VARIABLE = re.compile(r"\$?\{\{.*?\}\}|\$+\(.*?\)|\$+\{.*?\}|\$+\w+")


class Command(NamedTuple):
    chart: str | RemoteChart
    files: tuple[str, ...]
    """Its values files. The last is the strongest."""


def commands_in(workspace: KubernetesWorkspace) -> Iterator[Command]:
    """A variable in a file's name gives one command for each file that fits."""
    contents = workspace.contents
    scripts = contents.texts(filter(_SCRIPT.fullmatch, contents.blob_ids))
    texts = {path: file.text for path, file in sorted(scripts.items()) if "helm " in file.text}
    repositories = dict(
        found for text in texts.values() for found in _ADDS_REPOSITORY.findall(text)
    )
    for path, text in texts.items():
        joined = _VARIABLE.sub("*", re.sub(r"\\\r?\n", " ", text))
        for line in _COMMAND.findall(joined):
            with suppress(ValueError):
                words = [part for word in shlex.split(line) for part in _split(word)]
                for start in dict.fromkeys([folder_of(path), ROOT]):
                    yield from _commands(workspace, words, start, repositories)


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _commands(
    workspace: KubernetesWorkspace, words: list[str], start: str, repositories: dict[str, str]
) -> Iterator[Command]:
    names = (
        name
        for flag, value in pairwise(words)
        if flag in ("-f", "--values")
        for name in value.split(",")
    )
    choices = [_files(workspace, join(start, name)) for name in names]
    chart = _chart(workspace, words, start, repositories)
    # With two variables, nothing tells which files go together.
    if chart and choices and all(choices) and sum(len(files) > 1 for files in choices) <= 1:
        for index in range(max(map(len, choices))):
            yield Command(chart, tuple(files[index % len(files)] for files in choices))


def _files(workspace: KubernetesWorkspace, pattern: str) -> list[str]:
    if not pattern.endswith((".yaml", ".yml")) or pattern.startswith("*"):
        return []
    below = workspace.contents.under(folder_of(pattern.partition("*")[0]))
    return [path for path in fitting(below, pattern) if path.count("/") == pattern.count("/")]


def _chart(
    workspace: KubernetesWorkspace, words: list[str], start: str, repositories: dict[str, str]
) -> str | RemoteChart | None:
    version = dict(pairwise(words)).get("--version", "*")
    for word in reversed(words):
        alias, _, name = word.rpartition("/")
        if (folder := join(start, word)) in workspace.local_charts.folders:
            return folder
        # Without a version, the newest of that day was installed.
        if "*" not in word + version and (word.startswith("oci://") or alias in repositories):
            return RemoteChart(repositories.get(alias, alias), name, version)
    return None
