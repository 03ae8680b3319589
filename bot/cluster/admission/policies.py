"""ValidatingAdmissionPolicies, as far as their expressions can be judged with no cluster."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.cluster.admission.pods import pod_of
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.selectors import selects
from bot.cluster.values import entries, holds_open
from bot.cluster.write import Write
from bot.model import Depth, Field, KubernetesObject, OpenMap, Side, code
from bot.model.kubernetes.cel.language import CelError, Language
from bot.model.kubernetes.cel.variables import with_variables
from bot.model.kubernetes.objects import object_type
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

POLICY = "ValidatingAdmissionPolicy.admissionregistration.k8s.io"
BINDING = "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io"

_CEL = Language("object", "oldObject", "request", "params", "namespaceObject")
_NOT_FINAL = "It may be accepted once every value is filled in."


def check(write: Write, earlier: Write | None) -> Iterator[Refusal]:
    obj, side = write.manifest, write.side
    if not side.at_hand(BINDING):
        return
    requests = [
        _Request(obj, side, obj.type, obj.version, write.new, earlier.new if earlier else None)
    ]
    if (pod := pod_of(obj)) and pod.at:
        requests.append(_Request(obj, side, "Pod", "v1", pod.body, None, pod.at))
    for policy, binding in _enforced(obj, side):
        for request in requests:
            yield from request.denials(policy, binding)


def _enforced(obj: KubernetesObject, side: Side) -> list[tuple[Field, Field]]:
    """The specs of each policy and of a binding that denies. Of namesakes, the nearest counts."""
    if (key := (_enforced, obj.place)) not in side.kept:
        policies = {one.name: one.at("spec") for one in reversed(_deployed(obj, side, POLICY))}
        bindings = {one.name: one.at("spec") for one in reversed(_deployed(obj, side, BINDING))}
        side.kept[key] = [
            (policies[name], binding)
            for binding in bindings.values()
            if (name := binding["policyName"].text or "") in policies
            if "Deny" in binding["validationActions"].texts
        ]
    enforced: list[tuple[Field, Field]] = side.kept[key]
    return enforced


def _deployed(
    near: KubernetesObject,
    side: Side,
    type_: str,
    name: str | None = None,
    namespace: str | None = None,
) -> list[KubernetesObject]:
    environment = side.environment_of(near)
    found = environment.find(type_, name=name, namespace=namespace, depth=Depth.OWN_FILES)
    return [obj for obj in found.resources if obj not in found.guesses]


@dataclass(frozen=True)
class _Request:
    obj: KubernetesObject
    side: Side
    type: str
    version: str
    new: dict[str, Any]
    old: dict[str, Any] | None
    at: Address = ()

    def denials(self, policy: Field, binding: Field) -> Iterator[Refusal]:
        if not (
            self._matches(policy["matchConstraints"]) and self._matches(binding["matchResources"])
        ):
            return
        params = self._params(policy["paramKind"], binding["paramRef"])
        if policy["paramKind"].is_set and params is None:
            return
        conditions = policy["matchConditions"].children()
        if all(self._result(condition, policy, params) is True for condition in conditions):
            for validation in policy["validations"].children():
                if self._result(validation, policy, params) is False:
                    said = validation["message"].text or validation["expression"].text or ""
                    limit = f"breaks the rule {code(' '.join(said.split()))}"
                    doubt = _NOT_FINAL if holds_open([self.obj.body, params]) else ""
                    yield Refusal(Cause.POLICY, self.at, limit, doubt=doubt, by=validation)

    def _result(self, holder: Field, policy: Field, params: Any) -> Any:
        """None where it needs a user, an authorizer or a default that only the server has."""
        variables = [
            (str(one["name"].raw), str(one["expression"].raw))
            for one in policy["variables"].children()
        ]
        source = with_variables(str(holder["expression"].raw), variables)
        values = self._values | {"params": _plain(params)}
        if "namespaceObject" in source:
            if not self._namespace:
                return None
            values["namespaceObject"] = _plain(self._namespace.body)
        try:
            return None if "userInfo" in source else _CEL.evaluate(source, values)
        except CelError:
            return None

    @cached_property
    def _values(self) -> dict[str, Any]:
        kind, _, group = self.type.partition(".")
        names = {"name": self.obj.name, "namespace": self.obj.namespace}
        names = {key: value for key, value in names.items() if value}

        def whole(body: dict[str, Any]) -> Any:
            typed = {"apiVersion": f"{group}/{self.version}".lstrip("/"), "kind": kind}
            return _plain(typed | body | {"metadata": names | entries(body.get("metadata"))})

        request = names | {
            "operation": self._operation,
            "kind": {"group": group, "version": self.version, "kind": kind},
            "resource": {"group": group, "version": self.version, "resource": _plural(kind)},
        }
        return {
            "object": whole(self.new),
            "oldObject": self.old and whole(self.old),
            "request": request,
        }

    @property
    def _operation(self) -> str:
        return "UPDATE" if self.old else "CREATE"

    @cached_property
    def _namespace(self) -> KubernetesObject | None:
        name = self.obj.namespace
        return next(iter(_deployed(self.obj, self.side, "Namespace", name) if name else []), None)

    def _matches(self, match: Field) -> bool:
        """Only where it is certain."""
        rules = match["resourceRules"].children()
        if rules and not any(map(self._is_named_by, rules)):
            return False
        if any(map(self._is_named_by, match["excludeResourceRules"].children())):
            return False
        labels = entries(self.new.get("metadata")).get("labels") or {}
        return selects(match["objectSelector"], labels) is True and (
            not match["namespaceSelector"].children()
            or selects(match["namespaceSelector"], self._namespace_labels()) is True
        )

    def _namespace_labels(self) -> Any:
        is_namespace = self.type == "Namespace"
        holder = self.obj if is_namespace else self._namespace
        name = self.obj.name if is_namespace else self.obj.namespace
        own = {"kubernetes.io/metadata.name": name} if name else {}
        return entries(holder.at("metadata.labels").raw) | own if holder else OpenMap(own)

    def _is_named_by(self, rule: Field) -> bool:
        kind, _, group = self.type.partition(".")
        own = {
            "apiGroups": group,
            "apiVersions": self.version,
            "operations": self._operation,
            "resources": _plural(kind),
        }
        is_listed = (
            not {"*", "*/*", value}.isdisjoint(rule[key].texts) for key, value in own.items()
        )
        is_in_scope = (
            rule["scope"].text != "Cluster"
            if self.obj.namespace
            else rule["scope"].text != "Namespaced"
        )
        return (
            all(is_listed)
            and is_in_scope
            and self.obj.name in (rule["resourceNames"].texts or [self.obj.name])
        )

    def _params(self, kind: Field, reference: Field) -> Any:
        if not (name := reference["name"].text):
            return None
        type_ = object_type(kind["apiVersion"].text or "", kind["kind"].text or "")
        namespace = reference["namespace"].text or self.obj.namespace
        found = _deployed(self.obj, self.side, type_, name)
        return next((one.body for one in found if one.namespace in ("", namespace)), None)


def _plural(kind: str) -> str:
    name = kind.lower()
    if name == "endpoints":
        return name
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + (
        "es" if name.endswith(("s", "x", "ch")) else "s"
    )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Quantity):
        return value.text
    return value if isinstance(value, str | int | float | None) else ""
