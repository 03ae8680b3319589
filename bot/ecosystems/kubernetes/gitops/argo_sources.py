"""One source of an Application, with the repository's overrides and the build variables."""

import re
from dataclasses import dataclass, replace
from typing import Any

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.fields import unmodelled
from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing, root_of
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Recipe, Remarks
from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.files.paths import join
from bot.languages.yaml.documents import mapping_at
from bot.model import Field, Resource, code
from bot.model.kubernetes.versions import is_exact, is_range

_VARIABLE = re.compile(r"\$(?:\{([^{}]*)\}|([*#$@!?\d-]|\w+))", re.ASCII)
_NEVER_OVERRIDDEN = ("chart", "path", "repoURL", "targetRevision")


@dataclass(frozen=True)
class Source:
    context: Context
    options: Field

    def expanded(self, text: str) -> str:
        """With the build variables filled in. Argo CD empties those that it does not know."""
        owner = self.context.owner
        known = {
            "$": "$",
            "ARGOCD_APP_NAME": owner.name,
            "ARGOCD_APP_NAMESPACE": owner.at("spec.destination.namespace").text,
            "ARGOCD_APP_PROJECT_NAME": owner.at("spec.project").text,
            "ARGOCD_APP_SOURCE_PATH": self.options["path"].text,
            "ARGOCD_APP_SOURCE_REPO_URL": self.options["repoURL"].text,
            "ARGOCD_APP_SOURCE_TARGET_REVISION": self.options["targetRevision"].text,
        }

        def value(variable: re.Match[str]) -> str:
            name = variable[1] or variable[2] or ""
            # A parent's Flux variable stays a placeholder too.
            is_unknown = name.startswith("ARGOCD_APP_REVISION") or (
                variable[1] and name not in known and self.context.is_below_flux
            )
            return f"${{{name}}}" if is_unknown else known.get(name) or ""

        return _VARIABLE.sub(value, text)


def sources_in(spec: Field) -> list[Field]:
    dry = spec.at("sourceHydrator.drySource")
    return spec["sources"].children() or [dry if dry.is_set else spec["source"]]


def is_artifact(source: Field) -> bool:
    return (source["repoURL"].text or "").startswith("oci://")


def origin_of(context: Context, source: Field) -> Origin:
    """Its paths are the folder that it deploys, or else the files that it lends to others."""
    url, revision = source["repoURL"].text or "", str(source["targetRevision"].raw or "HEAD")
    is_lender = source["ref"].is_set and source["path"].is_absent
    others = sources_in(context.owner.at("spec")) if is_lender else []
    start = f"${source['ref'].text}/"
    names = (name for other in others for name in other.at("helm.valueFiles").texts)
    lent = [name.removeprefix(start) for name in names if name.startswith(start)]
    if is_artifact(source):
        origin = Origin.of_artifact(url, revision, is_range(revision) and not is_exact(revision))
    else:
        prefix = source["tagPrefix"].text or ""
        origin = replace(Origin.of_git(url, prefix + revision), is_literal=not prefix)
    return context.located(origin, lent if is_lender else [source["path"].text or ""])


def with_overrides(context: Context, written: Field, folder: str) -> tuple[Source, list[Recipe]]:
    """Merges the folder's `.argocd-source` files over the source. The recipes stand for them."""
    owner, contents = context.owner, context.workspace.contents
    # Outside Argo CD's own namespace, an Application goes by both names.
    endings = "", f"-{owner.name}", f"-{owner.namespace}_{owner.name}"
    paths = (join(folder, f".argocd-source{ending}.yaml") for ending in endings)
    body, writings, recipes = written.raw, [Writing(written)], list[Recipe]()
    for path in filter(contents.has, paths):
        recipes.append(Remarks(files=(path,)))
        if not (document := mapping_at(contents, path)):
            recipes.append(OutOfReach(f"{code(path)} is not a YAML map", is_verdict=True))
            continue
        patch = {key: own for key, own in document.data.items() if key not in _NEVER_OVERRIDDEN}
        body = merge_patched(body, patch)
        writings.insert(0, Writing(root_of(document, owner.target)))
        recipes.append(unmodelled("ApplicationSource", patch, code(path)))
    if not writings[1:]:
        return Source(context, written), recipes
    place = RenderedSource(owner.source.path, body, writings.copy, owner.source.extent)
    return Source(context, Resource("File", place.path, body, place, owner.target).root), recipes


def merge_patched(data: Any, patch: Any) -> Any:
    """As RFC 7386 has it: a list is replaced whole, and `null` removes."""
    if not isinstance(patch, dict):
        return patch
    old = data if isinstance(data, dict) else {}
    new = old | {key: merge_patched(old.get(key), inner) for key, inner in patch.items()}
    return {key: inner for key, inner in new.items() if inner is not None}
