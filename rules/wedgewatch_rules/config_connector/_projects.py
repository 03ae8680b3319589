"""Which Google Cloud project an object belongs to."""

from bot.cluster.config_connector.kinds import DOMAIN
from bot.model import Depth, KubernetesObject, Side


def project_of(obj: KubernetesObject, side: Side) -> str | None:
    """None where it is left to a Namespace that the repository does not show."""
    reference, key = obj.at("spec.projectRef"), f"{DOMAIN}/project-id"
    if own := reference["external"].text or reference["name"].text or obj.annotation(key).text:
        return own.removeprefix("projects/")
    found = side.environment_of(obj).find("Namespace", name=obj.namespace, depth=Depth.OWN_FILES)
    home = found.nearest
    return (home.annotation(key).text or home.name) if home else None
