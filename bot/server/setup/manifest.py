"""What the App asks of GitHub, from app.yaml, and the ruleset that makes its check required."""

from pathlib import Path
from typing import Any

import yaml

import bot
from bot.github.check_run import CHECK_NAME

_MAX_NAME_CHARS = 34


def read_manifest() -> dict[str, Any]:
    # A wheel has it inside the package, and a checkout beside it.
    package = Path(bot.__file__).parent
    file = package / "app.yaml" if (package / "app.yaml").exists() else package.parent / "app.yaml"
    manifest: dict[str, Any] = yaml.safe_load(file.read_bytes())
    return manifest


def manifest_for(public_url: str, redirect_url: str, name_suffix: str) -> dict[str, Any]:
    """An App's name must be unique on its GitHub, hence the suffix."""
    manifest = read_manifest()
    return manifest | {
        "name": f"{manifest['name']}-{name_suffix}"[:_MAX_NAME_CHARS].rstrip("-"),
        "url": public_url,
        "hook_attributes": manifest["hook_attributes"] | {"url": f"{public_url}/webhook"},
        "redirect_url": redirect_url,
    }


def ruleset_for(app_id: int) -> dict[str, Any]:
    """Naming the App keeps a workflow from passing the gate with a check of the same name."""
    parameters = {
        "required_status_checks": [{"context": CHECK_NAME, "integration_id": app_id}],
        "strict_required_status_checks_policy": False,
    }
    return {
        "name": CHECK_NAME,
        "target": "branch",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "rules": [{"type": "required_status_checks", "parameters": parameters}],
    }
