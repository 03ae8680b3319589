"""An Inventory for a person at a terminal, or as JSON."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict

from rich.console import Console
from rich.text import Text

from bot.model import Applier, code, code_list
from bot.model.inventory import Coverage, FoundTarget, Inventory, Omission
from bot.model.wording import printable
from bot.output.as_json import SCHEMA
from bot.output.phrases import counted
from bot.output.terminal import open_console, print_list, print_prose, print_unchecked

_TOOLS = {
    "helm": "Helm",
    "argo-cd": "Argo CD",
    "flux": "Flux",
    "pulumi": "Pulumi",
    "operator": "the operator",
}
_COVERAGES = {
    Coverage.CHECKED: ("checked", "green"),
    Coverage.PARTLY: ("partly checked", "yellow"),
    Coverage.UNCHECKED: ("unchecked", "red"),
}
_MOST_LISTED, _MOST_FOR_A_CAUSE = 30, 5
_APPLIER_KEYS = ("tool", "assumed", "server_side", "prunes", "forces", "replaces")


def inventory_json(inventory: Inventory) -> str:
    targets = [
        asdict(it)
        | {
            "applier": {key: getattr(it.applier, key) for key in _APPLIER_KEYS},
            "coverage": it.coverage,
        }
        for it in inventory.targets
    ]
    return json.dumps({"schema": SCHEMA, **asdict(inventory), "targets": targets}, indent=2)


def print_inventory(inventory: Inventory, lists_all: bool) -> None:
    console, counts = open_console(), Counter(target.coverage for target in inventory.targets)
    parts = ", ".join(f"{counts[sort]} {_COVERAGES[sort][0]}" for sort in Coverage if counts[sort])
    console.print(f"{counted(counts.total(), 'Target')}: {parts}." if parts else "No Targets.")
    is_short = lists_all or counts.total() <= _MOST_LISTED
    kinds = Counter(target.kind for target in inventory.targets)
    for kind, count in () if is_short else kinds.most_common():
        console.print(f"{count:>6}  {kind}")
    names = defaultdict(list)
    for target in inventory.targets:
        for reason in target.reasons:
            names[reason].append(target.name)
    gaps = [
        (code_list(group) if lists_all else _briefly(group), reason)
        for reason, group in sorted(names.items(), key=lambda entry: -len(entry[1]))
    ]
    if parts:
        console.print()
    print_unchecked(
        console,
        [*gaps, *((code(file.path), file.reason) for file in inventory.unreadable)],
        None if lists_all else _MOST_FOR_A_CAUSE,
    )
    print_list(console, "Passed over", _by_reason(inventory.passed_over))
    for target in inventory.targets if is_short else ():
        _print_target(console, target)
    if not is_short:
        console.print("For each Target and every reason: wedgewatch targets --all", style="dim")
    elif any(target.applier.assumed for target in inventory.targets):
        hint = "A verdict that rests on an assumed applier is at most a warning."
        console.print(hint, style="dim")


def _briefly(names: list[str]) -> str:
    return f"{len(names)} Targets, such as {code(names[0])}" if names[1:] else code(names[0])


def _print_target(console: Console, target: FoundTarget) -> None:
    word, style = _COVERAGES[target.coverage]
    title = Text.assemble((printable(target.name), "bold"), "  ", (word, style))
    console.print(title, soft_wrap=True)
    what = target.kind[:1].upper() + target.kind[1:]
    what += f" {code(target.stack)}" if target.stack else ""
    what += "" if target.name.startswith(target.path) else f" in {code(target.path)}"
    what += f", deployed by {code(target.parent)}" if target.parent else ""
    count = f": {counted(target.resources, 'resource')}" if target.resources else ""
    print_prose(console, f"{what}{count}. {_how_applied(target.applier)}.")


def _how_applied(applier: Applier) -> str:
    start = "Assumed to be applied" if applier.assumed else "Applied"
    manner = [
        "server-side" if applier.server_side else "client-side",
        "with pruning" if applier.prunes else "without pruning",
        *(["replacing whole objects"] if applier.replaces else []),
        *(["recreating what cannot be updated"] if applier.forces else []),
    ]
    by = f"{start} by {_TOOLS.get(applier.tool, applier.tool)}"
    # Pulumi's own engine decides what is updated, replaced or deleted.
    return by if applier.tool == "pulumi" else ", ".join([by, *manner])


def _by_reason(omissions: tuple[Omission, ...]) -> list[str]:
    paths = defaultdict(list)
    for it in omissions:
        paths[it.reason].append(it.path)
    return [f"{code_list(group)}: {reason}" for reason, group in paths.items()]
