"""The Target of a Flux HelmRelease."""

from dataclasses import replace

from bot.ecosystems.kubernetes.gitops.context import Context, repository_path
from bot.ecosystems.kubernetes.gitops.flux_sources import FluxSource
from bot.ecosystems.kubernetes.helm.installs import Action, Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helm.post_rendering import PostRendering
from bot.ecosystems.kubernetes.helm.values import (
    InlineValues,
    Layer,
    ValuesFile,
    as_json,
    literal_flag,
)
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.files.paths import join
from bot.model import Applier, Field, code
from bot.model.kubernetes.installation import Installation

_CHART_SOURCES = ("HelmRepository", "OCIRepository", "HelmChart")
_LAST_RELEASE = "its last release"


def helm_release_unit(context: Context) -> Unit:
    owner, spec = context.owner, context.owner.at("spec")
    template, sources = spec.at("chart.spec"), []
    if spec.at("chartRef.kind").text == "HelmChart":
        sources.append(FluxSource(context, spec["chartRef"]))
        template = sources[0].spec or template
    source = FluxSource(context, spec["chartRef"] if template.is_absent else template["sourceRef"])
    remarks = [named.remarks for named in [*sources, source]]
    is_packaged = source.kind in _CHART_SOURCES
    origin = source.origin(template["chart"].text) if not is_packaged else None
    chart = origin.paths[0] if origin else _packaged_chart(source, template)
    install = chart if isinstance(chart, OutOfReach) else _install(context, template, chart)

    def in_folder(there: Context) -> list[Recipe]:
        if there.workspace.contents.has(join(str(chart), CHART_FILE)):
            return [install]
        return [OutOfReach(f"{code(chart)} has no Chart.yaml", is_verdict=True)]

    def recipes(chosen: Context) -> list[Recipe]:
        return [
            *(chosen.recipes_from(origin, in_folder, install) if origin else [install]),
            *remarks,
        ]

    unit = context.unit(
        _applier(spec),
        recipes,
        namespace=spec["targetNamespace"].text or owner.namespace,
        origins=[origin] if origin else [],
        cluster=context.remote_cluster,
    )
    unseen = install.unseen_values if isinstance(install, Install) else ()
    live = tuple(holder for holder in unseen if holder != _LAST_RELEASE)
    return replace(unit, skips_submodules=source.skips_submodules, live_values=live)


def _applier(spec: Field) -> Applier:
    upgrade = spec["upgrade"]
    # Left to itself, Flux keeps to the way in which the release was installed.
    mode = upgrade["serverSideApply"].text
    was_client_side = mode != "enabled" and spec.at("install.serverSideApply").value is False
    return Applier(
        "helm",
        server_side=mode != "disabled" and not was_client_side,
        replaces=upgrade["force"].value is True and mode != "enabled",
        assumed=mode not in ("enabled", "disabled"),
        upgrades_crds=upgrade["crds"].text == "CreateReplace",
        adds_crds=upgrade["crds"].text == "Create",
        adopts=upgrade["disableTakeOwnership"].value is not True,
    )


def _packaged_chart(source: FluxSource, template: Field) -> RemoteChart | OutOfReach:
    name = template["chart"].text or ""
    url = (source.spec["url"].text if source.spec else None) or ""
    if source.kind == "OCIRepository" and source.spec:
        return _artifact(url, source.spec["ref"])
    if source.kind == "HelmRepository":
        return RemoteChart(url, name, str(template["version"].raw or "*"))
    return OutOfReach(f"its chart's source {code(source.name)} is not in this repository")


def _artifact(url: str, ref: Field) -> RemoteChart:
    """A digest comes first, then a range, and then a tag, which need not be a version."""
    repository, _, name = url.rstrip("/").rpartition("/")
    tag, _, pinned = str(ref["tag"].raw or "latest").partition("@")
    digest = ref["digest"].text or ""
    if versions := ref["semver"].raw:
        return RemoteChart(repository, name, str(versions), digest, ref["semverFilter"].text or "")
    version = digest if digest and ref["tag"].is_absent else tag
    return RemoteChart(repository, name, version, digest or pinned or tag)


def _install(context: Context, template: Field, chart: str | RemoteChart) -> Install:
    owner, spec = context.owner, context.owner.at("spec")
    is_optional = template["ignoreMissingValuesFiles"].value is True
    files: list[Layer] = [
        ValuesFile(repository_path(path), isinstance(chart, RemoteChart), is_optional)
        for path in template["valuesFiles"].texts
    ]
    installation = Installation.of(owner, owner.namespace)
    skips_crds = spec.at("install.crds").text == "Skip" or (
        spec.at("install.skipCRDs").value is True and spec.at("install.crds").is_absent
    )
    install = Install(
        chart,
        installation.name,
        tuple(files),
        includes_crds=not skips_crds or spec.at("upgrade.crds").text not in (None, "Skip"),
        has_defaults=not files,
        post_rendering=_post_rendering(spec),
        unseen_values=(_LAST_RELEASE,) * (spec.at("upgrade.preserveValues").value is True),
        on_install=_action(spec["install"]),
        on_upgrade=_action(spec["upgrade"]),
        installation=replace(installation, chart="" if isinstance(chart, str) else chart.name),
    )
    for reference in spec["valuesFrom"].children():
        install = _with_values_from(context, install, reference)
    return replace(install, values=(*install.values, InlineValues.at(spec["values"])))


def _action(options: Field) -> Action:
    return Action(
        checks_schema=options["disableSchemaValidation"].value is not True,
        runs_hooks=options["disableHooks"].value is not True,
    )


def _post_rendering(spec: Field) -> PostRendering:
    renderers = (entry["kustomize"].raw for entry in spec["postRenderers"].children())
    common = {key: spec["commonMetadata"][key].raw for key in ("labels", "annotations")}
    strategy = spec["postRenderStrategy"].text
    return PostRendering(
        tuple(as_json(renderer) for renderer in renderers if isinstance(renderer, dict)),
        as_json({key: pairs for key, pairs in common.items() if pairs}),
        takes_hooks=strategy != "nohooks" if strategy else None,
    )


def _with_values_from(context: Context, install: Install, reference: Field) -> Install:
    kind, name, path = (reference[key].text for key in ("kind", "name", "targetPath"))
    # A Secret's values are never rendered, since they could end up in a message.
    found = context.find(kind, name) if kind == "ConfigMap" else []
    values = (
        found[0].at("data")[reference["valuesKey"].text or "values.yaml"]
        if len(found) == 1
        else None
    )
    text = values.text if values and "ENC[" not in (values.text or "") else None
    if path:
        flag = _flag(path, text, is_literal=reference["literal"].value is True)
        return replace(install, flags=(*install.flags, flag))
    if values and text is not None:
        return replace(install, values=(*install.values, InlineValues.at(values)))
    return replace(install, unseen_values=(*install.unseen_values, code(f"{kind} {name}")))


def _flag(path: str, text: str | None, is_literal: bool) -> str:
    if text is None:
        return f"--set={path}=${{unknown}}"
    if is_literal:
        return literal_flag(path, text)
    if text[:1] == text[-1:] and text[:1] in ("'", '"'):
        return f"--set-string={path}=" + text.strip("'\"")
    return f"--set={path}={text}"
