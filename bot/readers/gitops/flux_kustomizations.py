"""The Target of a Flux Kustomization."""

from typing import Any

from bot.model import Applier, Field
from bot.readers.gitops.context import Context
from bot.readers.gitops.flux_sources import local_folder, source_name
from bot.readers.gitops.substitution import Variables
from bot.readers.helm.values import as_json
from bot.readers.kustomize.builds import Build
from bot.readers.rendering import OutOfReach, Recipe, Unit
from bot.readers.scope import join

_PASSED_ON = ("patches", "images", "components", "namePrefix", "nameSuffix")


def flux_kustomization_unit(context: Context) -> Unit:
    spec = context.owner.at("spec")
    folder = local_folder(context, spec["sourceRef"], spec["path"].text)
    recipe: Recipe = OutOfReach.folder(spec["path"].text or ".")
    if folder:
        recipe = Build(
            folder,
            as_json(_additions(context, spec, folder)),
            _variables(context, spec["postBuild"]),
        )
    applier = Applier(
        "flux",
        server_side=True,
        prunes=spec["prune"].value is True,
        forces=spec["force"].value is True,
    )
    return context.unit(
        applier,
        [recipe],
        namespace=spec["targetNamespace"].text,
        folders=[folder] if folder else [],
        sources=[source_name(spec["sourceRef"])],
        cluster=spec.at("kubeConfig.secretRef.name").text,
    )


def _additions(context: Context, spec: Field, folder: str) -> dict[str, Any]:
    added = {key: spec[key].raw for key in _PASSED_ON if spec[key].raw}
    if spec["ignoreMissingComponents"].value is True:
        present = (it for it in spec["components"].texts if context.has_folder(join(folder, it)))
        added["components"] = list(present)
    if namespace := spec["targetNamespace"].text:
        added["namespace"] = namespace
    if isinstance(common := spec["commonMetadata"].raw, dict):
        patch = as_json({"kind": "Any", "metadata": common | {"name": "any"}})
        own = [it.raw for it in spec["patches"].children()]
        added["patches"] = [*own, {"target": {"name": ".*"}, "patch": patch}]
    return added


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
        for entry in (it for key in ("data", "stringData") for it in found[0].at(key).children()):
            values[str(entry.path[-1])] = None if found[0].kind == "Secret" else _text(entry)
    values |= {str(it.path[-1]): _text(it) for it in post_build["substitute"].children()}
    return Variables(tuple(sorted(values.items())), is_complete)


def _text(value: Field) -> str | None:
    if value.text is None:
        return "" if value.is_absent else None
    return None if value.text.startswith("ENC[") else value.text.replace("\n", "")
