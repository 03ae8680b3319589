"""The Target of any Argo CD or Flux object."""

from collections.abc import Callable

from bot.ecosystems.kubernetes.gitops.application_sets import application_set_unit
from bot.ecosystems.kubernetes.gitops.applications import application_unit
from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.flux_kustomizations import flux_kustomization_unit
from bot.ecosystems.kubernetes.gitops.helm_releases import helm_release_unit
from bot.ecosystems.kubernetes.gitops.resource_sets import resource_set_unit
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Unit
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.files.failures import crash_reason
from bot.model import APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, HELM_RELEASE, RESOURCE_SET

_UNIT_OF: dict[str, Callable[[Context], Unit]] = {
    FLUX_KUSTOMIZATION: flux_kustomization_unit,
    HELM_RELEASE: helm_release_unit,
    APPLICATION: application_unit,
    APPLICATION_SET: application_set_unit,
    RESOURCE_SET: resource_set_unit,
}


def unit_of(context: Context) -> Unit:
    try:
        return _UNIT_OF[context.owner.type](context)
    except Exception as error:
        return context.unit(KUBECTL, [OutOfReach(crash_reason(error))])
