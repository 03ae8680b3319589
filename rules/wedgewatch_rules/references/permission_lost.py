"""A workload that stays as it is loses a permission that its service account had.

Its pods keep running, and their next call to the API server is forbidden.

```diff
 kind: RoleBinding
 subjects:
   - kind: ServiceAccount
-    name: api  # the Deployment still runs as api
+    name: api-server
```

**What to do.** Keep the grant. If the workload does not use it, say so with a suppression.

**Not reported.** A permission that another role or binding gives too, an aggregated role, and a
part of the permissions where the workload also gets another image or other arguments.

**Sources.** [Kubernetes: RBAC](https://kubernetes.io/docs/reference/access-authn-authz/rbac/)
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from bot.cluster.values import holds_open
from bot.model import (
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from wedgewatch_rules.references._referents import mentioning
from wedgewatch_rules.shared.fates import is_deleted
from wedgewatch_rules.shared.pods import LONG_RUNNING, containers_of, template_of

rule = Rule("permission-lost", __doc__, Severity.WARNING, Effect.BREAKS)

_RBAC = "rbac.authorization.k8s.io"
_ROLES = (f"Role.{_RBAC}", f"ClusterRole.{_RBAC}")
_BINDINGS = (f"RoleBinding.{_RBAC}", f"ClusterRoleBinding.{_RBAC}")
_RUNNING = (*LONG_RUNNING, "CronJob.batch")
_EVERY = "*"


class _Permission(NamedTuple):
    namespace: str
    group: str
    resource: str
    verb: str
    name: str

    def covers(self, other: "_Permission") -> bool:
        return all(own in (_EVERY, its) for own, its in zip(self, other, strict=True))


@rule.on_change(KubernetesObject, *_ROLES, *_BINDINGS, *_RUNNING)
def account_may_do_less(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not before or not (after or is_deleted(before, review)):
        return
    if (
        before.type not in _RUNNING
        and after
        and all(one.after.path[0] == "metadata" for one in change.differences)
    ):
        return
    if before.type in _RUNNING:
        workloads = [after] if after and _account(before) != _account(after) else []
    else:
        workloads = review.head.beside(before, *_RUNNING)
    told = review.head.kept.setdefault(rule, set())
    for new in workloads:
        old = review.change_of(new).before
        lost = _lost(old, new, review) if old and new not in told else {}
        is_behind = before.type in _RUNNING or any(before in way for way in lost.values())
        if lost and is_behind:
            told.add(new)
            what = dict.fromkeys(f"{one.verb} {one.resource}" for one in lost)
            message = (
                f"{code(new.label)} runs as {code(_account(new))}, and will no longer be allowed "
                f"to {code_list(what, 'or')}. Keep the grant, unless it does not need that."
            )
            edits = (one.after for one in change.differences if one.after.path[0] != "metadata")
            cause = next(edits, change.resource.at("metadata.name"))
            yield Problem(template_of(new).at("spec.serviceAccountName"), message, cause=cause)


_Grants = dict[_Permission, tuple[KubernetesObject, KubernetesObject]]
"""With the binding and the role that give each."""


def _lost(old: KubernetesObject, new: KubernetesObject, review: Review) -> _Grants:
    def beyond(has: _Grants) -> _Grants:
        return {one: way for one, way in had.items() if not any(own.covers(one) for own in has)}

    had, _ = _grants(old, review.base, review.base.beside(old, *_BINDINGS))
    has, _ = _grants(new, review.head, review.head.beside(new, *_BINDINGS))
    if not beyond(has) or (has and _programs(old) != _programs(new)):
        return {}
    (_, unread_before), (has, unread) = (
        _grants(workload, side, _all_bindings(workload, side))
        for workload, side in ((old, review.base), (new, review.head))
    )
    # A binding whose role is gone is for `reference-removed`.
    return {} if unread - unread_before else beyond(has)


def _all_bindings(workload: KubernetesObject, side: Side) -> list[KubernetesObject]:
    further = mentioning(_account(workload), workload, side, _BINDINGS)
    return [*side.beside(workload, *_BINDINGS), *further]


def _grants(
    workload: KubernetesObject, side: Side, bindings: list[KubernetesObject]
) -> tuple[_Grants, set[str]]:
    """With the names of the bound roles whose rules are not known."""
    grants: _Grants = {}
    unread = set()
    for binding in bindings:
        if not any(_is_for(one, binding, workload) for one in binding.at("subjects").children()):
            continue
        kind, name = (binding.at("roleRef")[key].text or "" for key in ("kind", "name"))
        roles = [role for role in side.beside(binding, f"{kind}.{_RBAC}") if role.name == name]
        if (
            not roles
            or roles[0].at("aggregationRule").is_set
            or holds_open(roles[0].body.get("rules"))
        ):
            unread.add(name)
            continue
        where = _EVERY if binding.kind == "ClusterRoleBinding" else binding.namespace
        for entry in roles[0].at("rules").children():
            lists = (entry[key].texts for key in ("apiGroups", "resources", "verbs"))
            for terms in product(*lists, entry["resourceNames"].texts or [_EVERY]):
                grants[_Permission(where, *terms)] = binding, roles[0]
    return grants, unread


def _is_for(subject: Field, binding: KubernetesObject, workload: KubernetesObject) -> bool:
    if subject["kind"].text == "Group":
        groups = ("system:serviceaccounts", f"system:serviceaccounts:{workload.namespace}")
        return subject["name"].text in groups
    namespace = subject["namespace"].text or binding.namespace
    is_named = (subject["kind"].text, subject["name"].text) == (
        "ServiceAccount",
        _account(workload),
    )
    return is_named and (workload.may_be_in(namespace) or holds_open(namespace))


def _account(workload: KubernetesObject) -> str:
    spec = template_of(workload)["spec"]
    return spec["serviceAccountName"].text or spec["serviceAccount"].text or "default"


def _programs(workload: KubernetesObject) -> list[object]:
    return [one[key].raw for one in containers_of(workload) for key in ("image", "command", "args")]
