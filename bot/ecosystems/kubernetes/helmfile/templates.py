"""Helmfile's templates, put into helm's words. They read the repository, and can run nothing."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from json import dumps
from typing import Any

from bot.ecosystems.kubernetes.helm.go_templates import GoTemplates, Job, TemplateFails, rewritten
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import code

_STRING = r""""(?:\\.|[^"\\\n])*+"|`[^`]*+`|/\*.*?\*/"""
_WORD = re.compile(
    rf"""(?<![\w.$])(?P<getter>get|getOrNil)\s+"(?P<keys>[^"]*)"(?P<bare>(?=\s*(?:-?$|[|)])))?"""
    rf"|{_STRING}|(?<![\w.])(?P<root>(?:\.(?:StateValues|Values|Release|Environment|Namespace))"
    r"(?:\.(?:Name|Namespace|Values|Labels|Chart|ChartVersion|KubeContext)\b)?)\b"
    r"|(?<![\w.$])(?P<function>[a-z]\w*)",
    re.DOTALL,
)
_OURS = {
    "readFile": 'include "readFile"',
    "isFile": 'include "isFile"',
    "env": 'include "unknown"',
    "requiredEnv": 'include "unknown"',
    "fetchSecretValue": 'include "secret"',
    "expandSecretRefs": "default dict",
}
_NOT_HAD = {
    **dict.fromkeys(("exec", "envExec"), "runs a program"),
    **dict.fromkeys(("readDir", "readDirEntries", "isDir", "setValueAtPath"), "is not evaluated"),
}
_HAS_FALLBACK = re.compile(r"\b(default|if|with|or|coalesce|empty|ternary)\b")
_HELPERS = """
{{- define "unknown" }}{{ printf "${%%s}" . }}{{ end }}
{{- define "unset" }}{{ end }}
{{- define "secret" }}${secret}{{ end }}
{{- define "file" }}{{ get (dict %s) (clean (printf "%%s/%%s" %s .)) }}{{ end }}
{{- define "isFile" }}{{ if include "file" . }}true{{ end }}{{ end }}
{{- define "readFile" }}
{{- include "file" . | required (printf "%%s is not found" .) | trimPrefix ":" | b64dec }}
{{- end }}"""


class Templates:
    def __init__(self, workspace: KubernetesWorkspace, named_by: Callable[[str], set[str]]) -> None:
        """`named_by` gives the files that a file's templates may read."""
        self._workspace, self._named_by = workspace, named_by

    def evaluate(self, path: str, folder: str, jobs: Sequence[tuple[str, Any]]) -> list[str]:
        """Each text of a file with its context. `readFile` starts from `folder`."""
        texts = [_translated(text, path) for text, _ in jobs]
        files = {}
        is_reading = any('File"' in text for text in texts)
        for name, file in self._workspace.contents.texts(
            self._named_by(path) if is_reading else ()
        ).items():
            files[name] = file.text
            if name.endswith(("tpl", "tmpl")):
                with suppress(NotRendered):
                    files[name] = _translated(file.text, name)
        table = (
            f'{dumps(name)} ":{b64encode(text.encode()).decode()}"'
            for name, text in sorted(files.items())
        )
        helpers = _HELPERS % (" ".join(table), dumps(folder))
        engine = GoTemplates(self._workspace.tools, is_strict=True, helpers=helpers)
        try:
            return engine.evaluate(
                [Job(text, job[1]) for text, job in zip(texts, jobs, strict=True)]
            )
        except TemplateFails as error:
            # The command line may give more values, and a file's name may be computed.
            is_syntax = error.whatever_the_values and "no parameter" not in str(error)
            is_sure = is_syntax and "not defined" not in str(error)
            reason = f"{code(path)} fails: {error}"
            raise NotRendered(reason, is_verdict=is_sure, is_syntax=is_sure, path=path) from None


def context_of(environment: str, values: Any, release: Any = None) -> dict[str, Any]:
    """In lower case, as the translated templates name it."""
    context = {
        "values": values,
        "statevalues": values,
        "namespace": "",
        "environment": {"name": environment, "values": values, "kubecontext": ""},
    }
    if release is None:
        return context
    keys = {"chartversion": "version", "kubecontext": "kubeContext"}
    keys |= {key: key for key in ("name", "namespace", "chart")}
    own = {name: release.get(key) or "" for name, key in keys.items()}
    return context | {"release": own | {"labels": release.get("labels") or {}}}


def _translated(text: str, path: str) -> str:
    def word(found: re.Match[str]) -> str:
        if found["getter"]:
            has_default = found["getter"] == "get" and found["bare"] is None
            keys = " ".join(map(dumps, found["keys"].split(".")))
            return f"dig {keys}{'' if has_default else ' nil'}"
        name = found["function"]
        if name in _NOT_HAD:
            raise NotRendered(f"{code(path)} calls {code(name)}, which {_NOT_HAD[name]}")
        if name == "env" and _HAS_FALLBACK.search(found.string):
            return 'include "unset"'
        return found[0].lower() if found["root"] else _OURS.get(name, found[0])

    return rewritten(text, lambda action: _WORD.sub(word, action))
