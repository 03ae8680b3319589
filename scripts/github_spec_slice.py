"""Write fixtures/github/openapi.json: the part of GitHub's API description that the tests use.

npm pack @octokit/openapi && tar xzf octokit-openapi-*.tgz
python scripts/github_spec_slice.py package/generated/api.github.com.json
"""

import json
import re
from pathlib import Path
from typing import Any

import click

SLICE = Path(__file__).parent.parent / "fixtures/github/openapi.json"
OPERATIONS = {
    "apps/create-installation-access-token",
    "apps/get-authenticated",
    "apps/get-installation",
    "apps/get-webhook-delivery",
    "apps/list-repos-accessible-to-installation",
    "apps/list-webhook-deliveries",
    "checks/create",
    "checks/list-for-ref",
    "checks/update",
    "issues/create-comment",
    "issues/list-comments",
    "issues/update-comment",
    "pulls/create-review",
    "pulls/get",
    "pulls/list",
    "pulls/list-files",
    "pulls/list-review-comments",
    "pulls/update-review-comment",
    "reactions/create-for-issue-comment",
    "repos/compare-commits-with-basehead",
    "repos/get",
    "repos/get-collaborator-permission-level",
    "repos/get-content",
}
WEBHOOKS = re.compile(
    r"check-(run|suite)-rerequested|issue-comment-created|merge-group-checks-requested"
    r"|pull-request-(opened|reopened|synchronize|ready-for-review|edited|closed)"
    r"|installation-deleted|installation-repositories-removed"
)
PROSE = ("description", "example", "examples", "title")


@click.command(help=__doc__)
@click.argument("description", type=click.Path(exists=True, path_type=Path))
def main(description: Path) -> None:
    spec = json.loads(description.read_bytes())
    operations = {
        operation["operationId"]: describe(method, path, operation)
        for path, methods in spec["paths"].items()
        for method, operation in methods.items()
        if operation["operationId"] in OPERATIONS
    }
    webhooks = {
        name: body_schema(hook["post"]["requestBody"])
        for name, hook in spec["x-webhooks"].items()
        if WEBHOOKS.fullmatch(name)
    }
    schemas: dict[str, Any] = {}
    while wanted := references([operations, webhooks, schemas]) - schemas.keys():
        schemas |= {name: without_prose(spec["components"]["schemas"][name]) for name in wanted}
    sliced = {
        "version": spec["info"]["version"],
        "operations": operations,
        "webhooks": webhooks,
        "components": {"schemas": schemas},
    }
    SLICE.write_text(json.dumps(sliced, sort_keys=True, separators=(",", ":")) + "\n")


def describe(method: str, path: str, operation: dict[str, Any]) -> dict[str, Any]:
    status = max(code for code in operation["responses"] if code.startswith("2"))
    return {
        "method": method.upper(),
        "path": path,
        "status": int(status),
        "request": body_schema(operation.get("requestBody", {})),
        "response": body_schema(operation["responses"][status]),
    }


def body_schema(body: dict[str, Any]) -> Any:
    return without_prose(body.get("content", {}).get("application/json", {}).get("schema"))


def references(value: Any) -> set[str]:
    return set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(value)))


def without_prose(value: Any, keys_are_names: bool = False) -> Any:
    if isinstance(value, list):
        return [without_prose(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: without_prose(item, key == "properties" and not keys_are_names)
        for key, item in value.items()
        if keys_are_names or key not in PROSE
    }


if __name__ == "__main__":
    main()
