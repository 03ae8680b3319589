"""What Argo CD adds to a source's kustomization."""

import re
from typing import Any

from bot.ecosystems.kubernetes.gitops.argo_sources import Source
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.kustomize.builds import Build
from bot.model import Field

_PASSED_ON = ("namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches")
_IMAGE = re.compile(
    r"(?:(?P<name>[^=]+)=)?(?P<newName>.+?)(?::(?P<newTag>[^:@/]+))?(?:@(?P<digest>.+))?"
)


def recipe(source: Source, folder: str) -> Build:
    options = source.options["kustomize"]
    added: dict[str, Any] = {key: options[key].raw for key in _PASSED_ON if options[key].raw}
    if options["commonAnnotationsEnvsubst"].value is True:
        added["commonAnnotations"] = _expanded(source, options["commonAnnotations"])
    if labels := _expanded(source, options["commonLabels"]):
        entry = {
            "pairs": labels,
            "includeSelectors": options["labelWithoutSelector"].value is not True,
            "includeTemplates": options["labelIncludeTemplates"].value is True,
        }
        added["labels"] = [entry]
    added["components"] = source.context.components(options, folder)
    added["replicas"] = [
        {"name": entry["name"].raw, "count": _number(entry["count"])}
        for entry in options["replicas"].children()
    ]
    images = (_IMAGE.fullmatch(source.expanded(text)) for text in options["images"].texts)
    added["images"] = [_image(source, folder, parts) for parts in images if parts]
    return Build(folder, as_json({key: value for key, value in added.items() if value}))


def _expanded(source: Source, pairs: Field) -> dict[str, Any]:
    return {
        str(entry.path[-1]): entry.raw if entry.text is None else source.expanded(entry.text)
        for entry in pairs.children()
    }


def _number(count: Field) -> Any:
    return int(count.text) if count.text and count.text.isdecimal() else count.raw


def _image(source: Source, folder: str, parts: re.Match[str]) -> dict[str, Any]:
    """As in `kustomize edit set image`, a `*` keeps what the kustomization says."""
    image = {"name": parts["newName"]} | {
        key: text for key, text in parts.groupdict().items() if text
    }
    own = source.context.image_entry(folder, image["name"]) if "*" in image.values() else {}
    kept = {key: own.get(key) if text == "*" else text for key, text in image.items()}
    return {key: text for key, text in kept.items() if text}
