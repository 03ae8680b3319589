"""The edited values.yaml of each chart that a change reaches, for the rules on what it offers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.language.terms import ValuePath
from bot.ecosystems.kubernetes.helm.values import InlineValues, as_json
from bot.ecosystems.kubernetes.sources.charts import VALUES_FILE
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison, Rendered
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.variant import TOKEN
from bot.files.paths import join
from bot.languages.yaml.documents import mapping_at
from bot.languages.yaml.source import YamlSource
from bot.model import Change, Resource, same_value
from bot.model.kubernetes.chart_values import ChartValues
from bot.model.values import dig


def edited_defaults(comparison: Comparison) -> Iterator[Change[Resource]]:
    installs = {
        recipe.chart: (recipe, pair.head)
        for pair in reversed(comparison.affected)
        if pair.head
        and not (pair.head.rendering.failure and not pair.head.rendering.failure.is_guard)
        for recipe in pair.head.unit.recipes
        if isinstance(recipe, Install) and isinstance(recipe.chart, str)
        if join(recipe.chart, VALUES_FILE) in comparison.changed
    }
    for folder, (install, rendered) in installs.items():
        workspaces = comparison.base.workspace, comparison.head.workspace
        before, after = (_values(one, str(folder), install, rendered) for one in workspaces)
        yield from [Change(before, after)] if after else []


def _values(
    workspace: KubernetesWorkspace, folder: str, install: Install, rendered: Rendered
) -> ChartValues | None:
    if not (document := mapping_at(workspace.contents, join(folder, VALUES_FILE))):
        return None
    chart = cache(partial(ChartVersion, workspace, folder))
    # What is found in the file is not to be traced through a render.
    target = replace(rendered.unit.target, name=folder, environment=None)

    def uses(key: ValuePath) -> bool | None:
        now = dig(document.data, key)
        other: Any = (
            not now if isinstance(now, bool) else {TOKEN: TOKEN} if isinstance(now, dict) else TOKEN
        )
        layer = InlineValues(
            as_json(reduce(lambda inner, step: {step: inner}, reversed(key), other))
        )
        renderings = (
            replace(install, values=values).render(workspace, rendered.unit)
            for values in (install.values, (*install.values, layer))
        )
        one, two = (
            [obj.body for obj in it.objects] if not it.failure else None for it in renderings
        )
        return None if one is None or two is None else not same_value(one, two)

    def may_read(key: ValuePath) -> bool:
        return chart().reading.may_read(key)

    return ChartValues(
        "Values", folder, document.data, YamlSource(document), target, may_read, uses
    )
