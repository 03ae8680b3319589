"""Puts what a values schema refers to inside it, since helm runs with no network."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urldefrag, urljoin

from bot.ecosystems.kubernetes.helm.packages import Package
from bot.model import code
from bot.tools.fetching.errors import Unavailable
from bot.tools.toolbox import Toolbox

_MAX_DOCUMENTS = 50
_SCHEMA_FILE = re.compile(r"(charts/[^/]+/)*values\.schema\.json")
_REFERENCES = ("$ref", "$dynamicRef")


def prepare_schemas(package: Package, tools: Toolbox, are_checked: bool) -> list[str]:
    """Takes out those that cannot be used, and says why of the first."""
    lacks = []
    for path in list(filter(_SCHEMA_FILE.fullmatch, package.files)):
        schema = package.files.pop(path)
        try:
            if are_checked:
                package.files[path] = _self_contained(schema, lambda url: tools.fetcher.file(url))
        except Unavailable as error:
            lacks.append(
                f"its values are not checked against {code(path)}, "
                f"a part of which is not fetched: {error}"
            )
    return lacks[:1]


def _self_contained(schema: bytes, fetch: Callable[[str], bytes]) -> bytes:
    """Raises Unavailable. One that is malformed stays as it is, for helm to complain of."""
    if b"$ref" not in schema and b"$schema" not in schema and b"$dynamicRef" not in schema:
        return schema
    try:
        root = json.loads(schema)
    except ValueError:
        return schema
    except RecursionError:
        raise Unavailable("it is nested too deeply") from None
    wanted: list[str] = []
    try:
        whole = _anchored(root, "", wanted)
        parts: dict[str, Any] = {}
        for address in wanted:
            if len(wanted) > _MAX_DOCUMENTS:
                raise Unavailable(f"it refers to more than the limit of {_MAX_DOCUMENTS} files")
            part = _anchored(json.loads(fetch(address)), address, wanted)
            parts[f"fetched-{len(parts)}"] = part | {"$id": address}
        if not parts:
            return schema
        return json.dumps(whole | {"definitions": whole.get("definitions", {}) | parts}).encode()
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise Unavailable("what it refers to is no schema") from None


def _anchored(document: Any, address: str, wanted: list[str]) -> Any:
    """With whole addresses in its references. Those that are new are added to `wanted`."""
    if not isinstance(document, dict):
        return document
    own = urldefrag(urljoin(address, str(document.get("$id", "")))).url

    def copied(data: Any) -> Any:
        if isinstance(data, list):
            return list(map(copied, data))
        if not isinstance(data, dict):
            return data
        dialect = data.get("$schema")
        if isinstance(dialect, str) and "://json-schema.org/" not in dialect:
            raise Unavailable("it is in a dialect of its own")
        return {
            key: reference(value)
            if key in _REFERENCES and isinstance(value, str)
            else copied(value)
            for key, value in data.items()
        }

    def reference(text: str) -> str:
        target, fragment = urldefrag(urljoin(own, text))
        if target in (own, "") or text.startswith("#"):
            return f"#{fragment}"
        if "://json-schema.org/" not in target and target not in wanted:
            wanted.append(target)
        return f"{target}#{fragment}"

    whole = copied(document)
    # Older drafts ignore all that stands beside a reference.
    if "$ref" in whole:
        whole["allOf"] = [*whole.get("allOf", ()), {"$ref": whole.pop("$ref")}]
    return whole
