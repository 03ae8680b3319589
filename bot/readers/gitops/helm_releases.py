"""The Target of a Flux HelmRelease."""

import hashlib
from dataclasses import replace

from bot.model import Applier, Field, code
from bot.readers.gitops.context import Context, repository_path
from bot.readers.gitops.flux_sources import SOURCE_GROUP, local_folder, source_name
from bot.readers.helm.charts import CHART_FILE
from bot.readers.helm.installs import Install
from bot.readers.helm.packages import RemoteChart
from bot.readers.helm.values import InlineValues, Layer, ValuesFile, as_json
from bot.readers.rendering import OutOfReach, Unit
from bot.readers.scope import join

_MAX_RELEASE_NAME = 53


def helm_release_unit(context: Context) -> Unit:
    owner, spec = context.owner, context.owner.at("spec")
    upgrade = spec["upgrade"]
    # Left to itself, Flux keeps to the way in which the release was installed.
    mode = upgrade["serverSideApply"].text
    applier = Applier(
        "helm",
        server_side=mode != "disabled",
        replaces=upgrade["force"].value is True and mode != "enabled",
        assumed=mode not in ("enabled", "disabled"),
        upgrades_crds=upgrade["crds"].text == "CreateReplace",
        adds_crds=upgrade["crds"].text == "Create",
        adopts=upgrade["disableTakeOwnership"].value is not True,
    )
    template = _chart_template(context, spec)
    chart = _chart(context, template)
    return context.unit(
        applier,
        [chart if isinstance(chart, OutOfReach) else _install(context, template, chart)],
        namespace=spec["targetNamespace"].text or owner.namespace,
        sources=[source_name(template["sourceRef"])],
        cluster=spec.at("kubeConfig.secretRef.name").text,
    )


def _chart_template(context: Context, spec: Field) -> Field:
    """What holds `chart`, `version` and `sourceRef`, if anything does."""
    if spec.at("chartRef.kind").text == "HelmChart":
        for found in _sources(context, spec["chartRef"]):
            return found["spec"]
    return spec.at("chart.spec")


def _sources(context: Context, reference: Field) -> list[Field]:
    type_ = f"{reference['kind'].text}.{SOURCE_GROUP}"
    return [
        it.root for it in context.find(type_, reference["name"].text, reference["namespace"].text)
    ]


def _chart(context: Context, template: Field) -> str | RemoteChart | OutOfReach:
    reference = context.owner.at("spec.chartRef") if template.is_absent else template["sourceRef"]
    kind, name = reference["kind"].text, template["chart"].text or ""
    if kind not in ("HelmRepository", "OCIRepository", "HelmChart"):
        folder = local_folder(context, reference, name)
        is_chart = folder and context.shop.contents.has(join(folder, CHART_FILE))
        return folder if folder and is_chart else OutOfReach.folder(name or source_name(reference))
    source = next((it["spec"] for it in _sources(context, reference)), None)
    url = (source["url"].text if source else None) or ""
    if kind == "OCIRepository" and source:
        repository, _, name = url.rstrip("/").rpartition("/")
        picks = (source["ref"][key].raw for key in ("semver", "tag", "digest"))
        return RemoteChart(repository, name, str(next(filter(None, picks), "*")).partition("@")[0])
    if kind == "HelmRepository":
        return RemoteChart(url, name, str(template["version"].raw or "*"))
    return OutOfReach(
        f"its chart's source {code(source_name(reference))} is not in this repository"
    )


def _install(context: Context, template: Field, chart: str | RemoteChart) -> Install:
    spec = context.owner.at("spec")
    is_optional = template["ignoreMissingValuesFiles"].value is True
    files: list[Layer] = [
        ValuesFile(repository_path(it), isinstance(chart, RemoteChart), is_optional)
        for it in template["valuesFiles"].texts
    ]
    renderers = (it["kustomize"].raw for it in spec["postRenderers"].children())
    install = Install(
        chart,
        _release_name(context),
        tuple(files),
        includes_crds=spec.at("install.crds").text != "Skip"
        or spec.at("upgrade.crds").text not in (None, "Skip"),
        has_defaults=not files,
        post_renderers=tuple(as_json(it) for it in renderers if isinstance(it, dict)),
    )
    for reference in spec["valuesFrom"].children():
        install = _with_values_from(context, install, reference)
    return replace(install, values=(*install.values, InlineValues.at(spec["values"])))


def _with_values_from(context: Context, install: Install, reference: Field) -> Install:
    kind, name, path = (reference[key].text for key in ("kind", "name", "targetPath"))
    # A Secret's values are never rendered, since they could end up in a message.
    found = context.find(kind, name) if kind == "ConfigMap" else []
    values = (
        found[0].at("data")[reference["valuesKey"].text or "values.yaml"]
        if len(found) == 1
        else None
    )
    if path:
        text = values.text if values and values.text else "${unknown}"
        return replace(install, flags=(*install.flags, f"--set={path}={text}"))
    if values and values.text is not None and "ENC[" not in values.text:
        return replace(install, values=(*install.values, InlineValues.at(values)))
    return replace(install, unseen_values=(*install.unseen_values, code(f"{kind} {name}")))


def _release_name(context: Context) -> str:
    spec = context.owner.at("spec")
    parts = spec["targetNamespace"].text, context.owner.name
    name = spec["releaseName"].text or "-".join(filter(None, parts))
    if len(name) <= _MAX_RELEASE_NAME:
        return name
    return f"{name[:40]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"
