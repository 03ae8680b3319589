"""A HelmRelease's `postRenderers` and `commonMetadata`, which change what helm printed."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bot.ecosystems.kubernetes.helm.running import Printed
from bot.ecosystems.kubernetes.helm.values import as_json, merged
from bot.ecosystems.kubernetes.rendering.kustomizing import build
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.paths import ROOT
from bot.model.values import dig
from bot.tools.toolbox import Toolbox

_HOOK = ("metadata", "annotations", "helm.sh/hook")


@dataclass(frozen=True)
class PostRendering:
    kustomizations: tuple[str, ...] = ()
    """Each as JSON."""
    metadata: str = "{}"
    """The labels and annotations that every object gets, as JSON."""
    takes_hooks: bool | None = None
    """None leaves it to the version of Flux. The newer ones do."""

    def applied_to(self, tools: Toolbox, printed: list[Printed]) -> list[Printed]:
        common = json.loads(self.metadata)
        if not (self.kustomizations or common):
            return printed
        if self.takes_hooks is None:
            with suppress(NotRendered):
                return replace(self, takes_hooks=True).applied_to(tools, printed)
        spared = list(filter(self._spares, printed))
        taken = [one for one in printed if not self._spares(one)]
        for kustomization in self.kustomizations:
            taken = _kustomized(tools, taken, json.loads(kustomization))
        return spared + [
            one._replace(body=merged([one.body, {"metadata": common}])) for one in taken
        ]

    def _spares(self, printed: Printed) -> bool:
        is_hook = bool(dig(printed.body, _HOOK))
        return printed.is_in_crds_folder or (is_hook and not self.takes_hooks)


def _kustomized(tools: Toolbox, printed: list[Printed], kustomization: Any) -> list[Printed]:
    if not printed:
        return []
    by_file = {f"{index}.yaml": one for index, one in enumerate(printed)}
    files = {name: as_json(one.body).encode() for name, one in by_file.items()}
    own = {key: kustomization[key] for key in ("patches", "images") if key in kustomization}
    patches = own.get("patches")
    if isinstance(patches, list) and any(dig(patch, ["path"]) for patch in patches):
        raise NotRendered("a post-renderer's patch is not inline")
    files["kustomization.yaml"] = json.dumps(own | {"resources": list(by_file)}).encode()
    built = build(tools, ROOT, False, files, by_file)
    templates = {name: one.template for name, one in by_file.items()}
    return [Printed(templates.get(made.origin, ""), made.body) for made in built]
