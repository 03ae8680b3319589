"""The selectors that a change makes miss: by their labels, or by the name of a port."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.cluster.selectors import has_labels, selects
from bot.cluster.values import holds_open, is_open
from bot.model import Change, Field, Fix, KubernetesObject, Problem, Review, Side, code, load_table
from bot.model.wording import is_slip, nearest
from wedgewatch_rules.references._referents import mentioning
from wedgewatch_rules.shared.fields import fields_at
from wedgewatch_rules.shared.pods import (
    WORKLOADS,
    containers_of,
    labels_of,
    may_be_selected,
    pod_labels,
)


def selecting_types() -> list[str]:
    return list(load_table(__file__, "selections.yaml"))


@dataclass(frozen=True)
class _Selection:
    obj: KubernetesObject
    side: Side

    @cached_property
    def row(self) -> dict[str, Any]:
        row: dict[str, Any] = load_table(__file__, "selections.yaml")[self.obj.type]
        return row

    @cached_property
    def selector(self) -> Field:
        return self.obj.at(self.row["selector"])

    @property
    def plain(self) -> Field:
        return self.selector if self.row.get("plain") else self.selector["matchLabels"]

    @cached_property
    def labels(self) -> list[Field]:
        return self.plain.children()

    @property
    def is_empty(self) -> bool:
        has_terms = self.labels or self.selector["matchExpressions"].children()
        return not (has_terms or holds_open(self.selector.raw))

    @property
    def types(self) -> tuple[str, ...]:
        return WORKLOADS if self.row["picks"] == "pods" else (self.row["picks"],)

    @property
    def ports(self) -> list[Field]:
        named = fields_at(self.obj.root, self.row["ports"]) if "ports" in self.row else []
        return [port for port in named if port.text and not is_open(port.text)]

    @cached_property
    def candidates(self) -> list[KubernetesObject]:
        return list(filter(self._is_in_reach, self.side.beside(self.obj, *self.types)))

    @property
    def likely(self) -> list[KubernetesObject]:
        """At least the candidates that it may pick."""
        return may_be_selected(self.plain, self.obj, self.side, *self.types)

    def may_pick(self, other: KubernetesObject) -> bool:
        if pod := self.selector["statefulset.kubernetes.io/pod-name"].text:
            is_named = other.at("metadata.name").text and "${" not in pod + other.name
            if is_named and pod.rpartition("-")[0] != other.name:
                return False
        return self._matches(_labels(other)) is not False and self._is_in_reach(other)

    def picks(self, other: KubernetesObject) -> bool:
        """Whether it matches in every label whose value the repository decides."""
        written, wanted = _written_labels(other).raw, {one.path[-1]: one for one in self.labels}
        if not isinstance(written, dict):
            return False
        labels = {
            key: wanted[key].raw if key not in written and key in wanted else value
            for key, value in _labels(other).items()
        }
        return self.may_pick(other) and self._matches(labels) is True

    def _matches(self, labels: Any) -> bool | None:
        return (has_labels if self.row.get("plain") else selects)(self.selector, labels)

    def _is_in_reach(self, other: KubernetesObject) -> bool:
        reach = self.obj.at("spec.namespaceSelector")
        return reach.is_set or other.may_be_in(self.obj.namespace)


def misses(change: Change[KubernetesObject], review: Review, *types: str) -> Iterator[Problem]:
    """Of the selecting objects of some types: the changed one, or those that picked it."""
    if change.resource.type in types:
        yield from _judge(change, review)
    elif change.before:
        for own in _unedited_pickers(change.before, review, types).get(change.before, ()):
            yield from _judge(own, review)


def _unedited_pickers(
    obj: KubernetesObject, review: Review, types: tuple[str, ...]
) -> dict[KubernetesObject, list[Change[KubernetesObject]]]:
    """For all that stood beside an object in base, by the one that they picked."""
    if (key := (_unedited_pickers, obj.place, types)) not in review.head.kept:
        review.head.kept[key] = found = defaultdict(list)
        for picker in review.head.beside(obj, *types):
            own, selection = review.change_of(picker), _Selection(picker, review.head)
            likely = may_be_selected(selection.plain, obj, review.base, *selection.types)
            for picked in () if own.is_edit else filter(selection.may_pick, likely):
                found[picked].append(own)
    pickers: dict[KubernetesObject, list[Change[KubernetesObject]]] = review.head.kept[key]
    return pickers


def _judge(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not change.after or change.after.target.applier.tool == "operator":
        return
    new = _Selection(change.after, review.head)
    old = next((_Selection(obj, review.base) for obj in review.predecessors(change)), None)
    had = list(filter(old.picks, old.likely)) if old and not old.is_empty else []
    if new.is_empty:
        yield from _emptied(new) if had and "emptied" in new.row else ()
        return
    moved = filter(None, (review.change_of(other).after for other in had))
    if has := list(filter(new.may_pick, [*new.likely, *moved])):
        yield from _lacking_ports(old, new, had, has, review)
    elif had:
        yield from _stopped(new, had, review)
    elif not old or old.selector.raw != new.selector.raw:
        yield from _never_matched(new)


def _emptied(new: _Selection) -> Iterator[Problem]:
    if new.obj.at("spec.type").text != "ExternalName":
        message = (
            f"{code(new.obj.label)} {new.row['emptied']}, because its selector is now empty. "
            "Give it labels."
        )
        yield Problem(new.selector, message, "empty")


def _stopped(new: _Selection, had: list[KubernetesObject], review: Review) -> Iterator[Problem]:
    lasting = [other for old in had if (other := review.change_of(old).after)]
    gives_way = not lasting and (
        new.obj.type != "Service"
        or any(added.is_custom and added.target == new.obj.target for added in review.added())
    )
    if not (gives_way or _picks_further(new, had)):
        pods = "the pods of " * (new.row["picks"] == "pods")
        message = (
            f"{code(new.obj.label)} {new.row['harm']}, because its selector no longer matches "
            f"{pods}{code(had[0].label)} or any others. Change both together."
        )
        yield Problem(
            new.selector, message, cause=_written_labels(lasting[0]) if lasting else had[0].root
        )


def _never_matched(new: _Selection) -> Iterator[Problem]:
    """Only on evidence: one label is off, and by a slip or on an object of the same name."""
    for other in new.candidates:
        has = _written_labels(other)
        off = [label for label in new.labels if has[label.path[-1]].raw != label.raw]
        if len(off) != 1 or is_open(off[0].raw) or not off[0].text:
            continue
        meant = has[off[0].path[-1]].text
        is_meant = other.name == new.obj.name or (meant and is_slip(meant, off[0].text))
        if is_meant and not (meant and is_open(meant)) and not _picks_further(new, []):
            message = (
                f"{code(new.obj.label)} {new.row['harm']}, because its selector wants "
                f"{code(f'{off[0].path[-1]}: {off[0].text}')}, and {code(other.label)} has "
                f"{code(meant) if meant else 'no such label'}. Make them agree."
            )
            fix = Fix(f"Select {code(meant)}", off[0].set(meant)) if meant else None
            yield Problem(off[0], message, off[0].text, fix)
            return


def _picks_further(new: _Selection, had: list[KubernetesObject]) -> bool:
    files, word = {old.source.path for old in had}, next((one.text for one in new.labels), "")
    found = mentioning(word or "", new.obj, new.side, new.types)
    return any(new.may_pick(other) for other in found if other.source.path not in files)


def _lacking_ports(
    old: _Selection | None,
    new: _Selection,
    had: list[KubernetesObject],
    has: list[KubernetesObject],
    review: Review,
) -> Iterator[Problem]:
    before, after = _named_ports(had), _named_ports(has)
    broken = {port.text for port in old.ports} - before.keys() if old else set()
    for port in new.ports if not any(holds_open(one.raw) for one in _ports(has)) else ():
        name = port.text or ""
        if name in after or name in broken:
            continue
        was = before.get(name)
        heirs = [one for one in after.values() if was and _number(one) == _number(was)]
        meant = heirs[0]["name"].text if heirs else nearest(name, after)
        # A mesh adds ports of its own, and a chart's monitor may list those of parts that are off.
        if not (was or meant) and any(one.text in after for one in new.ports):
            continue
        message = (
            f"{code(new.obj.label)} {new.row['harm']} for {port.shown}, because "
            f"{code(has[0].label)} has no port of that name. Change both together."
        )
        lasting = was and (review.change_of(was.resource).after or was.resource).at(was.path)
        fix = Fix(f"Name {code(meant)}", port.set(meant)) if meant else None
        yield Problem(port, message, name, fix, cause=heirs[0]["name"] if heirs else lasting)


def _ports(objects: list[KubernetesObject]) -> Iterator[Field]:
    for obj in objects:
        for holder in containers_of(obj) if obj.type in WORKLOADS else [obj.at("spec")]:
            yield holder["ports"]


def _named_ports(objects: list[KubernetesObject]) -> dict[str, Field]:
    ports = (port for listed in _ports(objects) for port in listed.children())
    return {name: port for port in ports if (name := port["name"].text)}


def _number(port: Field) -> object:
    return port["containerPort"].raw or port["port"].raw


def _written_labels(obj: KubernetesObject) -> Field:
    return labels_of(obj) if obj.type in WORKLOADS else obj.at("metadata.labels")


def _labels(obj: KubernetesObject) -> Any:
    return pod_labels(obj) if obj.type in WORKLOADS else _written_labels(obj).raw or {}
