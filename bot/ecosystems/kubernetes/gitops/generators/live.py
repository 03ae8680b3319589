"""One row of stand-ins for all that a generator finds in a live system."""

from collections.abc import Iterable
from typing import Any

from bot.ecosystems.kubernetes.gitops.generators.parameters import Templates
from bot.ecosystems.kubernetes.gitops.generators.rows import (
    ANY_CLUSTER,
    Parameters,
    Row,
    stand_in_for,
)
from bot.model import walk
from bot.model.values import dig

SOME_CLUSTER = {
    "name": ANY_CLUSTER,
    "nameNormalized": ANY_CLUSTER,
    "server": f"https://{ANY_CLUSTER}",
}

_FIXED_PARAMETERS = {
    "pullRequest": (
        *("number", "title", "author", "branch", "branch_slug", "target_branch"),
        *("target_branch_slug", "head_sha", "head_short_sha", "head_short_sha_7", "labels"),
    ),
    "scmProvider": (
        *("organization", "repository", "repository_id", "url", "branch", "branchNormalized"),
        *("sha", "short_sha", "short_sha_7", "labels"),
    ),
}
LIVE_GENERATORS = (*_FIXED_PARAMETERS, "plugin", "clusterDecisionResource")


def live_row(sort: str, settings: Any, templates: Templates, origin: str) -> Row:
    """A plug-in and a decision resource are taken to give whatever the templates read."""
    known: Parameters = {}
    wanted: Iterable[tuple[str, ...]] = templates.references
    if sort in _FIXED_PARAMETERS:
        wanted = [(name,) for name in _FIXED_PARAMETERS[sort]]
    if sort == "pullRequest":
        known = {"labels": dig(settings, ["github", "labels"]) or []}
    if sort == "plugin":
        known = {"generator": {"input": dig(settings, ["input"]) or {}}}
    unknown = SOME_CLUSTER if sort == "clusterDecisionResource" else {}
    wanted = (keys for keys in wanted if keys[0] not in ("values", "generator"))
    row = unknown_row(unknown, wanted, origin).under(Row(known))
    return Row(templates.shaped(row.parameters), row.stand_ins, row.origins)


def unknown_row(start: Parameters, wanted: Iterable[tuple[str, ...]], origin: str) -> Row:
    """`start` holds stand-ins, and one more is put at each of the wanted keys."""
    parameters = dict(start)
    for *above, key in sorted(wanted, key=lambda keys: (-len(keys), keys)):
        holder: Any = parameters
        for step in above:
            holder = holder.setdefault(step, {}) if isinstance(holder, dict) else None
        if isinstance(holder, dict):
            holder.setdefault(key, stand_in_for(key))
    stand_ins = frozenset(value for _, value in walk(parameters) if isinstance(value, str))
    return Row(parameters, stand_ins, frozenset([origin]))
