"""The Target of a Flux Kustomization."""

from collections.abc import Iterator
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
_IMAGE_VERSION = ("newTag", "digest")


def flux_kustomization_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    source = FluxSource(context, spec["sourceRef"])
    folder = source.local_folder(spec["path"].text)
    recipe: Recipe = source.out_of_reach(spec["path"].text or ".")
    if folder:
        images = list(_images(context, spec, folder))
        recipe = Build(
            folder,
            as_json(_additions(context, spec, folder, [image for image, _ in images])),
            _variables(context, spec["postBuild"]),
            source.ignore,
            tuple(doubt for _, doubt in images if doubt),
        )
    applier = Applier(
        "flux",
        server_side=True,
        prunes=spec["prune"].value is True,
        forces=spec["force"].value is True,
        ignores=tuple(ignored_by_flux(spec["ignore"])),
    )
    return context.unit(
        applier,
        [recipe, source.remarks],
        namespace=spec["targetNamespace"].text,
        folders=[folder] if folder else [],
        sources=[source.phrase],
        cluster=context.remote_cluster,
    )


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
