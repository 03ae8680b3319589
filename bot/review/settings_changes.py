"""What a change to the settings file does to later reviews."""

from collections.abc import Iterator, Mapping

from msgspec import to_builtins

from bot.files.decoding import read_texts
from bot.files.failures import Unreadable
from bot.git.snapshot import Snapshot
from bot.languages.yaml.documents import load_mapping
from bot.languages.yaml.source import YamlSource
from bot.model import Rule, Settings, Severity, code, code_list
from bot.model.paths import Address, format_path
from bot.model.settings import SETTINGS_PATH
from bot.model.text import TextFile
from bot.model.values import dig
from bot.review.configuration import read_settings
from bot.review.own_rules import GATE_LOOSENED, INVALID_SETTINGS
from bot.review.placing import Place
from bot.review.verdict import FileProblem

_STRICTEST_FIRST: dict[Address, tuple[object, ...]] = {
    ("fail-on",): ("notice", "warning", "error", "never"),
    ("fail-on-unchecked",): (True, False),
    ("allow-new-suppressions",): (False, True),
    ("override", "role"): ("admin", "maintain", "write"),
    ("override", "allow-author"): (False, True),
    ("chart-bump",): ("each-pull-request", "auto", "at-release", "off"),
}
_OF_THE_GATE = (
    "fail-on",
    "fail-on-unchecked",
    "accept-unchecked",
    "allow-new-suppressions",
    "override",
)
_SEVERITIES = ("error", "warning", "notice", "off")
_OWN_CHECKS = ("team-rules", "immutable-fields", "perpetual-diffs")


def settings_problems(
    base: Snapshot, head: Snapshot, rules: Mapping[str, Rule]
) -> Iterator[FileProblem]:
    (old, old_mistakes), (new, mistakes) = read_settings(base, rules), read_settings(head, rules)
    known = {mistake.message for mistake in old_mistakes}
    for message, mistake in {mistake.message: mistake for mistake in mistakes}.items():
        if message not in known:
            consequence = "After the merge, every review would use the default settings."
            yield FileProblem(INVALID_SETTINGS.id, Place(mistake.at), f"{message} {consequence}")
    if not mistakes and (loosened := dict(_loosened(old, new, rules))):
        yield _problem(loosened, head if SETTINGS_PATH in head.blob_ids else base, head)


def _problem(loosened: dict[Address, str], holder: Snapshot, head: Snapshot) -> FileProblem:
    file = next(read_texts(holder, [SETTINGS_PATH]), TextFile(SETTINGS_PATH, ""))
    try:
        at = YamlSource(load_mapping(file)).locate(next(iter(loosened)))
    except Unreadable:
        at = file.at(0)
    message = f"After the merge, reviews will let more through: {'; '.join(loosened.values())}."
    is_of_the_gate = any(address[0] in _OF_THE_GATE for address in loosened)
    severity = Severity.WARNING if is_of_the_gate else Severity.NOTICE
    return FileProblem(GATE_LOOSENED.id, Place(at, holder is not head), message, severity)


def _loosened(
    old: Settings, new: Settings, rules: Mapping[str, Rule]
) -> Iterator[tuple[Address, str]]:
    before, after = to_builtins(old), to_builtins(new)
    for address, order in _STRICTEST_FIRST.items():
        was, now = dig(before, address), dig(after, address)
        if order.index(now) > order.index(was):
            yield address, f"{code(format_path(address))} becomes {code(str(now).lower())}"
    added = [pattern for pattern in new.skip if pattern not in old.skip]
    if skipped := [pattern for pattern in added if not pattern.startswith("!")]:
        yield ("skip",), f"{code_list(skipped)} will be skipped"
    elif any(pattern.startswith("!") and pattern not in new.skip for pattern in old.skip):
        yield ("skip",), "`skip` loses an exception"
    if old.fail_on_unchecked and {*new.accept_unchecked} - {*old.accept_unchecked}:
        yield ("accept-unchecked",), "more may go unchecked"
    for rule in old.rules | new.rules:
        own = rules[rule].severity if rule in rules else "error"
        was, now = old.rules.get(rule, own), new.rules.get(rule, own)
        if _SEVERITIES.index(now) > _SEVERITIES.index(was):
            yield ("rules", rule), f"{code(rule)} becomes {code(now)}"
    for key in (*_OWN_CHECKS, "targets"):
        if any(entry not in after[key] for entry in before[key]):
            yield (key,), f"an entry of {code(key)} is edited or removed"
