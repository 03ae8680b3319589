"""What Flux knows a Helm release by. When any of it changes, Flux uninstalls the release."""

import hashlib
from dataclasses import dataclass

from bot.model.kubernetes.placeholders import PLACEHOLDER
from bot.model.resource import Resource

_MAX_RELEASE_NAME = 53


@dataclass(frozen=True)
class Installation:
    """A part that the repository does not show is empty."""

    name: str
    namespace: str
    storage_namespace: str
    may_rename_chart: bool
    chart: str = ""

    @classmethod
    def of(cls, helm_release: Resource, own_namespace: str) -> "Installation":
        spec = helm_release.at("spec")
        target = spec["targetNamespace"].text
        name = spec["releaseName"].text or "-".join(filter(None, [target, helm_release.name]))
        if len(name) > _MAX_RELEASE_NAME and not PLACEHOLDER.search(name):
            name = f"{name[:40]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"
        return cls(
            name,
            target or own_namespace,
            spec["storageNamespace"].text or own_namespace,
            spec.at("upgrade.chartNameChangeStrategy").text == "InPlaceUpdate",
        )

    def changed_part(self, after: "Installation") -> str | None:
        """The first of the attributes that certainly differs, and that makes Flux uninstall."""
        parts = ["namespace", "name", "storage_namespace"]
        for part in parts if after.may_rename_chart else [*parts, "chart"]:
            old, new = getattr(self, part), getattr(after, part)
            if old and new and old != new and not PLACEHOLDER.search(old + new):
                return part
        return None
