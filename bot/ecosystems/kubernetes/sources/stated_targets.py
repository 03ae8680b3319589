"""The Targets and appliers that the settings state."""

from bot.files.scope import Scope
from bot.model import Applier, Target

_SERVER_SIDE_BY_DEFAULT = ("flux", "helm")


def target_of(path: str, scope: Scope, assumed: Target) -> Target:
    """The Target that the settings give a file, else the assumed one."""
    if not (stated := scope.stated_target(path)):
        return assumed
    folder, settings = stated
    tool, server_side = settings.applier or assumed.applier.tool, settings.server_side
    applier = Applier(
        tool,
        server_side=tool in _SERVER_SIDE_BY_DEFAULT if server_side is None else server_side,
        prunes=settings.prune,
        forces=settings.force,
        replaces=settings.replace,
        upgrades_crds=tool != "helm",
        adopts=tool != "helm",
        assumed=settings.applier is None,
    )
    return Target(folder, applier)
