"""Puts what the harness prints through the rules, to find the Variants worth a whole render."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.helm.values import printed_lists
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.manifests import candidates
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.variant import TOKEN, Variant
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import Document, load_documents
from bot.languages.yaml.source import YamlSource
from bot.model import Change, KubernetesObject, Plan, Problem, Resource, Review, Side, Target
from bot.model.environment import Deployments
from bot.model.kubernetes.provenance import Provenance
from bot.model.text import TextFile
from bot.review.checks import run_rules
from bot.review.packs import load_rules
from bot.review.verdict import Verdict

# As helm splits a template's output.
_SEPARATOR = re.compile(r"(?:^|\s*\n)---\s*")


class Printout(Deployments):
    """One side's objects, by the name of their Variant's Target."""

    def __init__(self) -> None:
        self.objects: dict[str, list[KubernetesObject]] = {}

    def beside(self, resource: Resource) -> Sequence[Resource]:
        return self.objects.get(resource.target.name, ())

    def has_target(self, target: Target) -> bool:
        return target.name in self.objects


def objects_in(
    texts: Mapping[str, str], chart: ChartVersion, variant: Variant, target: Target
) -> Iterator[KubernetesObject]:
    """Raises NotRendered where a text is no YAML."""
    lists = printed_lists(variant.layer)
    for root, text in texts.items():
        file = TextFile(chart.package.origins.get(root, root), "")
        for document in _documents(text) if not root.endswith("NOTES.txt") else ():
            for address, body in candidates((), document.data):
                output = YamlSource(document, address)
                source = RenderedSource(file.path, body, tuple, partial(file.at, 0), output=output)
                made = Provenance(
                    chart.folder,
                    chart.package.versions,
                    repeats=tuple(document.repeats),
                    printed_lists=lists,
                )
                if obj := object_from(body, source, target):
                    yield replace(obj, provenance=made)


@lru_cache(512)
def _documents(text: str) -> list[Document]:
    try:
        parts = _SEPARATOR.split(text.strip())
        return [document for part in parts for document in load_documents(TextFile("", part))]
    except Unreadable as error:
        raise NotRendered(f"its output cannot be read: {error.reason}", is_verdict=True) from None


def verdicts_on(plan: Plan, base: Side, head: Side) -> Iterator[Verdict]:
    rules = [rule for rule in load_rules().values() if head.settings.is_on(rule.id)]
    review = Review(base, head, plan, tuple, lambda: base)
    return (
        one
        for one in run_rules(rules, review, on_packages=False)
        if isinstance(one.outcome, Problem)
    )


def fault_of(verdict: Verdict) -> Hashable:
    """Equal for one fault, in whichever Variant it shows."""
    assert isinstance(verdict.outcome, Problem)
    at = verdict.outcome.written_at or verdict.outcome.at
    keys = tuple(step for step in at.path if isinstance(step, str))
    # A map at the wrong depth gives one for each of its keys.
    place = keys[:-1] if verdict.rule.id == "unknown-field" and TOKEN in keys[-1] else keys
    return verdict.rule.id, verdict.outcome.at.resource.source.path, place


def bodies_of(change: Change[Resource]) -> tuple[Any, ...]:
    """Equal for Changes that came of the same texts."""
    return tuple(side and id(side.body) for side in (change.before, change.after))
