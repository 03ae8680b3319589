"""An Application's project does not allow its source, its destination or a kind that it deploys.

Argo CD then syncs nothing of that Application.

```diff
 # the AppProject has no clusterResourceWhitelist
+kind: ClusterRole
```

**What to do.** Allow it in the AppProject, in the same change.

**Not reported.** A project that this repository does not define. A source or a destination is a
warning, since a repository or a cluster may be given to the project elsewhere. So is any in a
project with labels, by which a global project may add to it.

**Sources.** [Argo CD: projects](https://argo-cd.readthedocs.io/en/stable/user-guide/projects/)
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from bot.cluster.admission.pods import TEMPLATES
from bot.cluster.schemas.scopes import is_namespaced
from bot.cluster.values import holds_open
from bot.model import (
    APPLICATION,
    CRD,
    Change,
    Depth,
    Effect,
    Field,
    Kubernetes,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)

rule = Rule("argo-project-forbids", __doc__, Severity.ERROR, Effect.REJECTED)

PROJECT = "AppProject.argoproj.io"
_RBAC = "rbac.authorization.k8s.io"
_USUAL = (
    *("Namespace", CRD, f"ClusterRole.{_RBAC}", f"ClusterRoleBinding.{_RBAC}", f"Role.{_RBAC}"),
    *(*TEMPLATES, "Service", "ConfigMap", "Secret", "NetworkPolicy.networking.k8s.io"),
)
"""The kinds that are judged anew where only the project changes."""


@rule.condition(KubernetesObject, APPLICATION, watches=(PROJECT,))
def application_is_not_allowed(application: KubernetesObject, side: Side) -> Iterator[Problem]:
    if not (project := _project_of(application, side)):
        return
    spec, allowed = application.at("spec"), project.at("spec.sourceRepos")
    for url in (source["repoURL"] for source in [spec["source"], *spec["sources"].children()]):
        patterns = [_as_repository(pattern) for pattern in allowed.texts]
        if (
            url.text
            and not holds_open([url.raw, allowed.raw])
            and not _admits(patterns, _as_repository(url.text))
        ):
            yield _problem(
                url, application, allowed, f"the repository {url.shown}", Severity.WARNING
            )
    namespace = spec.at("destination.namespace")
    if not _may_deploy_to(namespace.text or "", application, project):
        yield _problem(
            spec["destination"],
            application,
            project.at("spec.destinations"),
            "its destination",
            Severity.WARNING,
        )


@rule.condition(KubernetesObject)
def object_is_not_allowed(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    if obj.target.applier.tool != "argo-cd" or obj.is_never_applied:
        return
    application = side.part(Kubernetes).owner_of(obj.target)
    if not (
        application
        and application.type == APPLICATION
        and (project := _project_of(application, side))
    ):
        return
    if (has_namespace := is_namespaced(obj, side)) is None:
        return
    scope = "namespace" if has_namespace else "cluster"
    allowed, denied = (
        project.at(f"spec.{scope}Resource{sort}") for sort in ("Whitelist", "Blacklist")
    )
    severity = Severity.WARNING if project.at("metadata.labels").is_set else None
    is_allowed = _lists(allowed, obj) or (has_namespace and not allowed.children())
    if _lists(denied, obj) or not is_allowed:
        by = denied if is_allowed else allowed
        yield _problem(obj.at("kind"), application, by, f"the kind {code(obj.type)}", severity)
    elif (
        has_namespace
        and obj.namespace != obj.target.namespace
        and not _may_deploy_to(obj.namespace, application, project)
    ):
        what = f"the namespace {code(obj.namespace)}"
        yield _problem(
            obj.at("metadata.namespace"),
            application,
            project.at("spec.destinations"),
            what,
            severity,
        )


@rule.on_change(KubernetesObject, PROJECT)
def project_is_narrowed(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    if not (change.before and change.after) or not any(
        "Resource" in one.name or "destinations" in one.name for one in change.differences
    ):
        return
    for obj in (
        review.head.environment_of(change.after).find(*_USUAL, depth=Depth.OWN_FILES).resources
    ):
        if not review.change_of(obj).is_edit and not any(object_is_not_allowed(obj, review.base)):
            yield from object_is_not_allowed(obj, review.head)


def _project_of(application: KubernetesObject, side: Side) -> KubernetesObject | None:
    name = application.at("spec.project").text
    if not (name and side.at_hand(PROJECT)):
        return None
    found = side.environment_of(application).find(
        PROJECT, name=name, depth=Depth.OWN_FILES, word=name
    )
    projects = [project for project in found.resources if project not in found.guesses]
    is_agreed = all(project.at("spec").raw == projects[0].at("spec").raw for project in projects)
    return projects[0] if projects and is_agreed else None


def _as_repository(url: str) -> str:
    return (
        url.lower()
        .strip()
        .rstrip("/")
        .removesuffix(".git")
        .replace("ssh://", "")
        .replace("oci://", "")
    )


def _admits(patterns: list[str], text: str) -> bool:
    """A pattern that starts with `!` denies what it matches, and allows the rest."""
    if any(fnmatchcase(text, pattern[1:]) for pattern in patterns if pattern.startswith("!")):
        return False
    return any(
        pattern.startswith("!") or "{" in pattern or fnmatchcase(text, pattern)
        for pattern in patterns
    )


def _may_deploy_to(
    namespace: str, application: KubernetesObject, project: KubernetesObject
) -> bool:
    """The cluster decides only where both name it in the same way."""
    destination, allowed = application.at("spec.destination"), project.at("spec.destinations")
    if not namespace or holds_open([namespace, destination.raw, allowed.raw]):
        return True
    key = "server" if destination["server"].is_set else "name"
    patterns = [
        entry["namespace"].text or ""
        for entry in allowed.children()
        if entry[key].text is None or _admits([entry[key].text or ""], destination[key].text or "")
    ]
    return _admits(patterns, namespace)


def _lists(kinds: Field, obj: KubernetesObject) -> bool:
    return any(
        fnmatchcase(obj.group, entry["group"].text or "")
        and fnmatchcase(obj.kind, entry["kind"].text or "")
        and fnmatchcase(obj.name, entry["name"].text or "*")
        for entry in kinds.children()
    )


def _problem(
    at: Field, application: KubernetesObject, by: Field, what: str, severity: Severity | None
) -> Problem:
    message = (
        f"Argo CD will not sync {code(application.label)}, because {code(by.resource.label)} does "
        f"not allow {what}. Change its {code(by.path[-1])}."
    )
    return Problem(at, message, at.evidence, severity=severity, cause=by)
