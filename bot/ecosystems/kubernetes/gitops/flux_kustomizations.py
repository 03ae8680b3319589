"""The Target of a Flux Kustomization."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.flux_sources import FluxSource
from bot.ecosystems.kubernetes.gitops.ignored_fields import ignored_by_flux
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.kustomize.builds import Build, Doubt
from bot.ecosystems.kubernetes.kustomize.substitution import Variables
from bot.ecosystems.kubernetes.rendering.units import Recipe, Unit
from bot.model import Applier, Field, code

_PASSED_ON = ("patches", "namePrefix", "nameSuffix")
_SHAPE_THE_BUILD = (
    *_PASSED_ON,
    *("images", "components", "ignoreMissingComponents", "targetNamespace", "commonMetadata"),
)
_IMAGE_VERSION = ("newTag", "digest")


def flux_kustomization_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    source = FluxSource(context, spec["sourceRef"])
    origin, variables = source.origin(spec["path"].text), _variables(context, spec["postBuild"])
    folder, ignore = origin.paths[0], source.ignore

    def build(there: Context) -> list[Recipe]:
        images = list(_images(there, spec, folder))
        additions = _additions(there, spec, folder, [image for image, _ in images])
        doubts = tuple(doubt for _, doubt in images if doubt)
        return [Build(folder, as_json(additions), variables, ignore, doubts)]

    options = as_json([spec[key].raw for key in _SHAPE_THE_BUILD]), variables, ignore
    applier = Applier(
        "flux",
        server_side=True,
        prunes=spec["prune"].value is True,
        forces=spec["force"].value is True,
        ignores=tuple(ignored_by_flux(spec["ignore"])),
    )
    unit = context.unit(
        applier,
        lambda chosen: [*chosen.recipes_from(origin, build, options), source.remarks],
        namespace=spec["targetNamespace"].text,
        folders=[folder] if origin.is_here and context.has_folder(folder) else [],
        origins=[origin],
        cluster=context.remote_cluster,
    )
    return replace(unit, skips_submodules=source.skips_submodules)


def _additions(context: Context, spec: Field, folder: str, images: list[Any]) -> dict[str, Any]:
    added = {key: spec[key].raw for key in _PASSED_ON} | {
        "images": images,
        "components": context.components(spec, folder),
        "namespace": spec["targetNamespace"].text,
    }
    if isinstance(common := spec["commonMetadata"].raw, dict):
        patch = as_json({"kind": "Any", "metadata": common | {"name": "any"}})
        own = [entry.raw for entry in spec["patches"].children()]
        added["patches"] = [*own, {"target": {"name": ".*"}, "patch": patch}]
    return {key: value for key, value in added.items() if value}


def _images(context: Context, spec: Field, folder: str) -> Iterator[tuple[Any, Doubt | None]]:
    """Each entry, with the name or the version that it leaves to the kustomization's own."""
    for entry in spec["images"].children():
        own = context.image_entry(folder, entry["name"].text)
        has_version = any(entry[key].value for key in _IMAGE_VERSION)
        keys = ["newName", *(() if has_version else _IMAGE_VERSION)]
        if kept := {key: own[key] for key in keys if own.get(key) and not entry[key].value}:
            image = entry.raw | kept
            sentence = (
                f"That is with both `images` entries for {code(image['name'])} merged, as they are "
                "since kustomize-controller 1.9.4."
            )
            yield image, Doubt(str(image.get("newName") or image["name"]), sentence)
        else:
            yield entry.raw, None


def _variables(context: Context, post_build: Field) -> Variables | None:
    if post_build.is_absent:
        return None
    values: dict[str, str | None] = {}
    is_complete = True
    for reference in post_build["substituteFrom"].children():
        found = context.find(reference["kind"].text or "", reference["name"].text)
        if len(found) != 1:
            # It may also override what came before it.
            values, is_complete = dict.fromkeys(values), False
            continue
        for entry in [*found[0].at("data").children(), *found[0].at("stringData").children()]:
            values[str(entry.path[-1])] = None if found[0].kind == "Secret" else _text(entry)
    values |= {str(entry.path[-1]): _text(entry) for entry in post_build["substitute"].children()}
    if is_complete and not values and post_build["substituteStrategy"].text != "Always":
        return None
    return Variables(tuple(sorted(values.items())), is_complete)


def _text(value: Field) -> str | None:
    if value.text is None:
        return "" if value.is_absent else None
    return None if value.text.startswith("ENC[") else value.text.replace("\n", "")
