"""What the server says of a manifest by itself, with each fault told once."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename
from typing import Any

from bot.cluster.applier.doubts import gate_doubt
from bot.cluster.makers import is_written_back
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.shapes import ANY, shape_of
from bot.cluster.server import Response, submit
from bot.model import CRD, Field, FieldPath, KubernetesObject, Side, Unchecked, walk
from bot.model.values import dig
from wedgewatch_rules.shared.fields import field_at
from wedgewatch_rules.shared.owners import is_generated

_OF_DECODING = (Cause.UNKNOWN_FIELD, Cause.NOT_A_STRING, Cause.WRONG_TYPE)
_SYSTEM_NAMESPACE = re.compile(r"kube-system|openshift(-.+)?")
_FOR_A_SCRIPT = re.compile(
    r".*\b[A-Z]{2,}(_[A-Z0-9]+)+\b.*|[A-Z]{5,}|(?i:.*(change|replace).?me.*)"
)
_ONLY_ADDS = "It is accepted where it only adds to an object that exists already."


@dataclass(frozen=True)
class Create:
    obj: KubernetesObject
    side: Side

    @cached_property
    def response(self) -> Response:
        return submit(self.obj, self.side)

    @cached_property
    def has_schema(self) -> bool:
        return shape_of(self.obj) != ANY or self.obj.type == CRD or bool(self.response.write.custom)

    @property
    def unchecked(self) -> list[Unchecked]:
        return self.response.unchecked if self._is_sent else []

    def refusals(self, *causes: Cause) -> list[Refusal]:
        return [refusal for refusal in self._refusals if refusal.cause in causes]

    def field(self, path: FieldPath) -> Field:
        """The server joins a Secret's `stringData` to its `data`."""
        is_joined = self.obj.type == "Secret" and path[:1] == ("data",)
        plain = self.obj.at(("stringData", *path[1:]))
        return plain if is_joined and plain.is_set else field_at(self.obj, path)

    @cached_property
    def aftermath(self) -> list[Refusal]:
        """Those that come only of a field that is misspelt or misplaced."""
        refusals = self.response.refusals
        if not any(refusal.meant for refusal in refusals):
            return []
        mended = submit(replace(self.obj, body=_mended(self.obj.body, refusals)), self.side)
        stay = {(refusal.cause, refusal.path) for refusal in mended.refusals}
        others = (refusal for refusal in refusals if refusal.cause is not Cause.UNKNOWN_FIELD)
        return [refusal for refusal in others if (refusal.cause, refusal.path) not in stay]

    @cached_property
    def _refusals(self) -> list[Refusal]:
        found = self.response.refusals if self._is_sent else []
        untyped = [refusal.path for refusal in found if refusal.cause in _OF_DECODING[1:]]
        own = {
            (refusal.path, refusal.cause): replace(refusal, doubt=self._doubt(refusal))
            for refusal in reversed(found)
            if refusal not in self.aftermath and self._counts(refusal)
            if refusal.cause in _OF_DECODING
            or not any(refusal.path[: len(path)] == path for path in untyped)
        }
        return list(reversed(own.values()))

    @cached_property
    def _is_sent(self) -> bool:
        """An operator builds its objects step by step, and a patch is only a part of one."""
        obj = self.obj
        is_patch = (
            obj.target.is_loose
            and not obj.target.is_program
            and (
                "patch" in basename(obj.source.path).lower()
                or any(address[-1:] == ("$patch",) for address, _ in walk(obj.body))
            )
        )
        return not (obj.is_never_applied or is_patch or obj.target.applier.tool == "operator")

    def _counts(self, refusal: Refusal) -> bool:
        custom = self.response.write.custom
        is_filled_in = custom and not custom.crd and is_written_back(self.obj)
        if refusal.cause is Cause.MISSING and (self._is_partial or is_filled_in):
            return False
        if refusal.cause is Cause.UNKNOWN_FIELD and is_generated(self.obj):
            return False  # It is told of the ApplicationSet.
        # Backstage, Skaffold and others write their files in the same form.
        is_foreign = not self.has_schema and self.obj.target.is_loose
        return not is_foreign or refusal.cause is Cause.NOT_A_STRING

    @cached_property
    def _is_partial(self) -> bool:
        """Whether it says that it adds to an object which something else made."""
        obj = self.obj
        return obj.has_sync_option("Validate=false") or (
            obj.annotation("kustomize.toolkit.fluxcd.io/ssa").text in ("merge", "Merge")
        )

    def _doubt(self, refusal: Refusal) -> str:
        custom = self.response.write.custom
        is_common = refusal.path[:1] == ("metadata",)
        of_schema = custom.doubt if custom and not is_common else ""
        return refusal.doubt or of_schema or next(self._doubts(refusal), "")

    def _doubts(self, refusal: Refusal) -> Iterator[str]:
        obj, value = self.obj, dig(self.obj.body, refusal.path)
        if not self.has_schema:
            yield "That holds if the cluster has this kind."
        if refusal.cause is Cause.MISSING:
            bare = [found for found in self.response.refusals if found.cause is Cause.MISSING]
            is_skeleton = sum(len(found.path) <= 2 for found in bare) > 1
            if is_skeleton or _SYSTEM_NAMESPACE.fullmatch(obj.namespace):
                yield _ONLY_ADDS
            if obj.target.alternative and not obj.target.is_declared:
                yield "It is accepted if each install gives a value for it."
        is_by_hand = obj.target.applier.assumed and not obj.target.is_declared
        if (
            is_by_hand
            and not refusal.choices
            and isinstance(value, str)
            and _FOR_A_SCRIPT.fullmatch(value)
        ):
            yield "It is accepted if a script puts a value in its place."
        if refusal.cause not in _OF_DECODING:
            yield from filter(None, [gate_doubt(refusal.path)])


def create_of(obj: KubernetesObject, side: Side) -> Create:
    create: Create = side.kept.setdefault((Create, obj), Create(obj, side))
    return create


def _mended(body: dict[str, Any], refusals: list[Refusal]) -> dict[str, Any]:
    mended = deepcopy(body)
    for refusal in refusals:
        holder = dig(mended, refusal.path[:-1])
        if not (refusal.meant and isinstance(holder, dict) and refusal.path[-1] in holder):
            continue
        value, place = holder.pop(refusal.path[-1]), mended
        for step in refusal.meant[:-1]:
            if isinstance(place, dict) and place.get(str(step)) is None:
                place[str(step)] = {}
            place = dig(place, [step])
        if isinstance(place, dict):
            place.setdefault(str(refusal.meant[-1]), value)
    return mended
