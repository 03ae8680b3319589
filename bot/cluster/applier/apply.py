"""The update that an applier sends for a Change, and the refusals that the Change brings about.

base --submit--> stored
                    |
head ------------> merge --submit--> response
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bot.cluster.applier.doubts import doubt_of, placeholder_doubt
from bot.cluster.applier.merging import Mode, merge
from bot.cluster.refusal import RESIZES, Cause, Refusal
from bot.cluster.schemas.shapes import shape_of
from bot.cluster.server import Patched, Response, submit
from bot.cluster.write import Write
from bot.model import Change, KubernetesObject, Side, Unchecked

# The mode does not bear on these, since an apply replaces a custom resource's lists whole.
_WHATEVER_THE_MODE = (Cause.CONFIG_CONNECTOR, Cause.STORED_VERSION, Cause.TRANSITION_RULE)


@dataclass(frozen=True)
class Apply:
    before: KubernetesObject
    after: KubernetesObject
    mode: Mode
    base: Side
    head: Side

    @property
    def old(self) -> dict[str, Any]:
        return self._stored.new

    @property
    def new(self) -> dict[str, Any]:
        return self._response.write.new

    @cached_property
    def afresh(self) -> dict[str, Any]:
        """What head would give in an empty cluster."""
        return submit(self.after, self.head).write.new

    @property
    def unchecked(self) -> list[Unchecked]:
        return self._response.unchecked

    def refusals(self, *causes: Cause) -> list[Refusal]:
        """Those of the causes, or of any, that applying base once more would not have met."""
        return [refusal for refusal in self._refusals if not causes or refusal.cause in causes]

    @property
    def forced_refusals(self) -> list[Refusal]:
        """Those that make the applier delete the object and create it anew.

        It does that for an invalid update. A claim's growth is forbidden, and simply fails.
        """
        refusals = self._refusals if self.after.is_forced else []
        return [found for found in refusals if not (found.cause in RESIZES or found.is_unlikely)]

    @cached_property
    def _stored(self) -> Write:
        return submit(self.before, self.base).write

    @cached_property
    def _response(self) -> Response:
        return self._send(self.after, self.mode)

    def _send(self, manifest: KubernetesObject, mode: Mode) -> Response:
        sent = merge(self.old, self.before.body, manifest.body, shape_of(manifest), mode)
        return submit(manifest, self.head, Patched(self._stored, sent, mode is Mode.SERVER_SIDE))

    @cached_property
    def _refusals(self) -> list[Refusal]:
        return [
            replace(refusal, doubt=refusal.doubt or self._doubt(refusal))
            for refusal in self._response.refusals
            if not self._is_ignored(refusal)
            if refusal.cause in _WHATEVER_THE_MODE or _essence(refusal) not in self._met_by_base
        ]

    @cached_property
    def _met_by_base(self) -> list[object]:
        return list(map(_essence, self._send(self.before, Mode.of(self.before)).refusals))

    @cached_property
    def _met_in_other_mode(self) -> list[object]:
        other = Mode.CLIENT_SIDE if self.mode is Mode.SERVER_SIDE else Mode.SERVER_SIDE
        return [(refusal.cause, refusal.path) for refusal in self._send(self.after, other).refusals]

    def _is_ignored(self, refusal: Refusal) -> bool:
        fields = [self.after.at(delta.path) for delta in refusal.deltas]
        return bool(fields) and all(self.after.is_ignored_at(field.address) for field in fields)

    def _doubt(self, refusal: Refusal) -> str:
        if refusal.cause in _WHATEVER_THE_MODE:
            return placeholder_doubt(refusal.deltas)
        applier = self.after.target.applier
        usual = Mode.SERVER_SIDE if applier.server_side else Mode.CLIENT_SIDE
        is_mode_assumed = applier.assumed and self.mode is usual
        if is_mode_assumed and (refusal.cause, refusal.path) not in self._met_in_other_mode:
            return f"That holds if it is applied {self.mode.value}."
        return doubt_of(refusal, self.old, self.mode)


def apply_of(change: Change[KubernetesObject], base: Side, head: Side) -> Apply | None:
    """None where no live object is updated. The Plan and every rule get the same one."""
    before, after = change.before, change.after
    if not (before and after) or after.is_hook or after.is_never_updated:
        return None
    if before.at("metadata.name").is_absent:
        return None
    apply: Apply = change.kept.setdefault(Apply, Apply(before, after, Mode.of(after), base, head))
    return apply


def _essence(refusal: Refusal) -> object:
    return refusal.cause, refusal.path, [(delta.path, delta.new) for delta in refusal.deltas]
