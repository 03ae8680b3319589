"""What only kustomize 4 and earlier build."""

from functools import lru_cache
from typing import Any

from bot.ecosystems.kubernetes.sources.index import Index
from bot.ecosystems.kubernetes.sources.kustomizations import Kustomizations
from bot.files.contents import Contents

_SAY_NOTHING = {"apiVersion", "kind"}


def modernised(data: dict[str, Any]) -> dict[str, Any]:
    """`patches` was once a list of files, and a kustomization could once be empty."""
    if data and all(key in _SAY_NOTHING or value is None for key, value in data.items()):
        return data | {"resources": []}
    patches = data.get("patches")
    if not isinstance(patches, list) or not any(isinstance(patch, str) for patch in patches):
        return data
    named = [patch for patch in patches if isinstance(patch, str)]
    others = data.get("patchesStrategicMerge")
    return data | {
        "patches": [patch for patch in patches if patch not in named],
        "patchesStrategicMerge": [*(others if isinstance(others, list) else ()), *named],
    }


@lru_cache(1)
def uses_old_syntax(base: Contents, index: Index) -> bool:
    """Where the repository does not yet, whoever builds it is taken to have a current release."""
    known = Kustomizations(base, index)
    return any(modernised(data) != data for data in map(known.data, known.files))
