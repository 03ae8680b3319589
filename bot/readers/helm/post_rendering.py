"""A HelmRelease's `postRenderers`, which run kustomize on what helm printed."""

import json
from typing import Any

from bot.model.values import dig
from bot.readers.helm.running import Printed
from bot.readers.helm.values import as_json
from bot.readers.kustomize.running import build
from bot.readers.rendering import NotRendered
from bot.readers.scope import ROOT
from bot.tools.toolbox import Toolbox

_HOOK = ("metadata", "annotations", "helm.sh/hook")


def post_rendered(tools: Toolbox, printed: list[Printed], kustomization: Any) -> list[Printed]:
    # Helm 3 hands a post-renderer neither hooks nor the `crds/` folder.
    spared = [it for it in printed if "crds/" in it.template or dig(it.body, _HOOK)]
    by_file = {f"{index}.yaml": it for index, it in enumerate(printed) if it not in spared}
    files = {name: as_json(it.body).encode() for name, it in by_file.items()}
    own = {key: kustomization[key] for key in ("patches", "images") if key in kustomization}
    patches = own.get("patches")
    if isinstance(patches, list) and any(dig(it, ["path"]) for it in patches):
        raise NotRendered("a post-renderer's patch is not inline")
    files["kustomization.yaml"] = json.dumps(own | {"resources": list(by_file)}).encode()
    built = build(tools, ROOT, False, files)
    templates = {name: it.template for name, it in by_file.items()}
    return spared + [Printed(templates.get(it.origin, ""), it.body) for it in built]
