"""Evaluates Go templates with Sprig. Plain field references are filled in here, and the sandboxed
helm does the rest in one run."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.model import code
from bot.model.paths import Address
from bot.tools.sandbox import CannotRun
from bot.tools.toolbox import Toolbox

_MAX_RUNS = 50
_MAX_CHARS = 32 * 2**20
_NO_VALUE = "<no value>"

# A comment or a string, in which nothing is syntax. One that is never closed runs to the end.
_INERT = r"""/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|`[^`]*+`?|'(?:\\.|[^'\\\n])'"""
_ACTION = re.compile(rf"\{{\{{((?>{_INERT}|.)*?)(\}}\}}|\Z)", re.DOTALL)
_FLUX_ACTION = re.compile(rf"<<((?>{_INERT}|.)*?)(>>|\Z)", re.DOTALL)
_WORD = re.compile(
    rf"{_INERT}|(?<![\w.$)])(?:(?P<root>\$\w*+)?(?P<fields>(?:\.[a-z_]\w*+)+)"
    r"|(?P<function>[A-Za-z]\w*+)(?P<options>(?<=slugify)(?:\s++\d++(?:\s++(?:true|false))?)?)?)",
    re.DOTALL,
)
_PLAIN = re.compile(r"(-\s)?\s*+\$?((?:\.[A-Za-z_]\w*+)+)(\s*+\|\s*+quote)?\s*?(\s-)?")
_NEEDS_NO_ESCAPE = re.compile(r"[ !#-\[\]-~]*")
_ONLY_HELMS = {"include", "lookup", "required", "toToml", "fromToml", "fromJsonArray"}
_DIFFERS_EACH_TIME = re.compile(r"now|uuidv4|shuffle|bcrypt|htpasswd|(rand|gen)[A-Z]\w+")
_FLUX_NAMES = {
    "inputs": "$",
    "slugify": 'include "flux-slugify"',
    "toYaml": 'include "flux-toYaml"',
    "mustToYaml": 'include "flux-toYaml"',
}
_CULPRIT = re.compile(r"t/templates/_(\d+)\.tpl:[\d:]+\)?:?")
_MISSING_KEY = re.compile(r'"(\w+)"\)\) 0>:\s+error calling index')

_RUN_ALL = b"""{{- $jobs := .Files.Get "jobs.json" | fromJson }}{{ $results := dict }}
{{- range $index, $job := $jobs.pairs }}
{{- $parameters := index $jobs.parameters (int (last $job)) | deepCopy }}
{{- $text := include (printf "t/templates/_%d.tpl" (int (first $job))) $parameters }}
{{- $_ := set $results (toString $index) $text }}
{{- end }}
results: {{ toJson $results | b64enc }}
"""


class Job(NamedTuple):
    text: str
    parameters: dict[str, Any]


class TemplateFails(Exception):
    def __init__(self, text: str, reason: str, *, whatever_the_values: bool) -> None:
        super().__init__(reason)
        self.text = text
        self.whatever_the_values = whatever_the_values


class GoTemplates:
    """For one owner, whose templates share its limits."""

    def __init__(self, tools: Toolbox, *, is_strict: bool, helpers: str = "") -> None:
        """`is_strict` is `missingkey=error`. Texts may use all of helm where it has `helpers`."""
        self._tools, self._is_strict, self._helpers = tools, is_strict, helpers
        self._runs = self._chars = 0

    def evaluate(self, jobs: Sequence[Job]) -> list[str]:
        quick = [self.counted(self._plain(job)) for job in jobs]
        rest = [job for job, text in zip(jobs, quick, strict=True) if text is None]
        slow = iter(self._by_helm(rest) if rest else ())
        return [next(slow) if text is None else text for text in quick]

    def counted(self, text: str | None) -> str | None:
        self._chars += len(text or "")
        if self._chars > _MAX_CHARS:
            raise NotRendered(f"its templates give more than {_MAX_CHARS // 2**20} MiB")
        return text

    def _plain(self, job: Job) -> str | None:
        if not (plan := _plain_parts(job.text)):
            return None
        texts = [plan[0]]
        for keys, is_quoted, after in plan[1]:
            value: object = job.parameters
            for key in keys:
                if not isinstance(value, dict):
                    return None
                if key not in value and self._is_strict:
                    raise TemplateFails(job.text, _lacks(key), whatever_the_values=True)
                value = value.get(key)
            if not isinstance(value, str | int | float):
                return None
            text = printed(value)
            if len(text) * len(plan[1]) > _MAX_CHARS or (
                is_quoted and not _NEEDS_NO_ESCAPE.fullmatch(text)
            ):
                return None
            texts += [f'"{text}"' if is_quoted else text, after]
        return "".join(texts)

    def _by_helm(self, jobs: Sequence[Job]) -> list[str]:
        self._runs += 1
        if self._runs > _MAX_RUNS:
            raise NotRendered(f"its templates need more than the limit of {_MAX_RUNS} runs")
        texts = {text: index for index, text in enumerate(dict.fromkeys(job.text for job in jobs))}
        sets = {id(job.parameters): job.parameters for job in jobs}
        places = {key: index for index, key in enumerate(sets)}
        pairs = [(texts[job.text], places[id(job.parameters)]) for job in jobs]
        files = {
            "t/Chart.yaml": b"{apiVersion: v2, name: t, version: 1.0.0}",
            "t/jobs.json": as_json({"parameters": [*sets.values()], "pairs": pairs}).encode(),
            "t/templates/all.yaml": _RUN_ALL,
            "t/templates/_functions.tpl": Path(__file__).with_name("functions.tpl").read_bytes(),
            "t/templates/_helpers.tpl": self._helpers.encode(),
        } | {f"t/templates/_{n}.tpl": self._for_helm(text).encode() for text, n in texts.items()}
        try:
            answer = self._tools.run("helm", ["template", "t", "./t"], files)
        except CannotRun as error:
            raise NotRendered(str(error)) from None
        if not answer.succeeded:
            raise _failure(answer.text, list(texts), files)
        results = json.loads(b64decode(answer.text.rpartition("results: ")[2]))
        # Labels and `values` are maps of text, where `index` finds "" for a missing key.
        return [
            results[str(index)].replace(_NO_VALUE, "" if "index " in job.text else _NO_VALUE)
            for index, job in enumerate(jobs)
        ]

    def _for_helm(self, text: str) -> str:
        slugs = []

        def word(found: re.Match[str]) -> str:
            name = found["function"] or ""
            if found["fields"]:
                return self._look_up(found["root"] or ".", found["fields"].split(".")[1:])
            if _DIFFERS_EACH_TIME.fullmatch(name):
                raise NotRendered(f"its template calls {code(name)}, which differs each time")
            is_ours = self._helpers or found.string.startswith(' "flux-', found.end())
            if name in _ONLY_HELMS and not is_ours:
                raise TemplateFails(
                    text, f"it has no function {code(name)}", whatever_the_values=True
                )
            if name == "slugify":
                given = found["options"].split()
                options = " ".join([*given, *["50", "true"][len(given) :]])
                slugs.append(options)
                return f'include "slugify {options}"'
            return 'include "normalize"' if name == "normalize" else found[0]

        body = rewritten(text, partial(_WORD.sub, word))
        return (
            "".join(
                f'{{{{define "slugify {options}"}}}}'
                f'{{{{include "slug" (list {options} (include "normalize" .))}}}}{{{{end}}}}'
                for options in dict.fromkeys(slugs)
            )
            + body
        )

    def _look_up(self, holder: str, keys: list[str]) -> str:
        """Helm lets a missing key pass and fails on a key below it. Go does both, or neither."""
        for key in keys:
            picked = f'(index (values (pick {holder} "{key}")) 0)'
            holder = picked if self._is_strict else f"({holder}).{key}"
        return holder


def printed(value: Any) -> str:
    """As Go prints a scalar from JSON, where every number is a float."""
    if value is None or isinstance(value, bool):
        return "<nil>" if value is None else str(value).lower()
    if not isinstance(value, int | float):
        return str(value)
    number = Decimal(str(value)).normalize()
    if -4 <= number.adjusted() < 6:
        return f"{number:f}"
    digits, _, exponent = f"{number:e}".partition("e")
    return f"{digits}e{int(exponent):+03}"


def actions_in(text: str) -> Iterator[str]:
    return (action[1] for action in _ACTION.finditer(text))


def rewritten(text: str, change: Callable[[str], str]) -> str:
    """With each action changed."""
    return _ACTION.sub(lambda action: f"{{{{{change(action[1])}{action[2]}", text)


def mapped_texts(
    data: Any,
    change: Callable[[str], Any],
    keeps: Callable[[Address], bool] | None,
    above: Address = (),
) -> Any:
    """With each template changed, but for those in a map or a list that it `keeps`."""
    if isinstance(data, str):
        return change(data) if "{{" in data else data
    if keeps and keeps(above):
        return data
    if isinstance(data, dict):
        return {
            mapped_texts(key, change, None): mapped_texts(value, change, keeps, (*above, key))
            for key, value in data.items()
        }
    if isinstance(data, list):
        return [mapped_texts(item, change, keeps, (*above, n)) for n, item in enumerate(data)]
    return data


def from_flux(text: str) -> str:
    """A ResourceSet's `<< inputs.name >>` template, with the usual delimiters."""

    def word(found: re.Match[str]) -> str:
        return _FLUX_NAMES.get(found[0], found[0])

    def literal(part: str) -> str:
        return re.sub(r"\{(?=\{|\Z)", '{{"{"}}', part)

    parts = _FLUX_ACTION.split(text)
    return literal(parts[0]) + "".join(
        f"{{{{{_WORD.sub(word, action)}{'}}' if end else ''}{literal(after)}"
        for action, end, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    )


@lru_cache(1024)
def _plain_parts(text: str) -> tuple[str, list[tuple[list[str], bool, str]]] | None:
    """The text before the first action, and then each one's keys, quoting and following text."""
    parts = _ACTION.split(text)
    literals, references = parts[::3], []
    for index, (action, end) in enumerate(zip(parts[1::3], parts[2::3], strict=True)):
        if not (end and (plain := _PLAIN.fullmatch(action))):
            return None
        literals[index] = literals[index].rstrip() if plain[1] else literals[index]
        literals[index + 1] = literals[index + 1].lstrip() if plain[4] else literals[index + 1]
        references.append((plain[2].split(".")[1:], bool(plain[3])))
    return literals[0], [(*one, after) for one, after in zip(references, literals[1:], strict=True)]


def _lacks(key: str) -> str:
    return f"it has no parameter {code(key)}"


def _failure(complaint: str, texts: list[str], files: dict[str, bytes]) -> Exception:
    places = list(_CULPRIT.finditer(complaint))
    if not places or int(places[-1][1]) >= len(texts):
        return NotRendered(f"helm cannot evaluate its templates: {quoted(complaint, files)}")
    if missing := _MISSING_KEY.search(complaint):
        reason = _lacks(missing[1])
    else:
        # What stands between the angle brackets is our own spelling of the action.
        reason = quoted(re.split(r">:\s", complaint[places[-1].end() :])[-1], files)
    text = texts[int(places[-1][1])]
    return TemplateFails(text, reason, whatever_the_values="parse error" in complaint)
