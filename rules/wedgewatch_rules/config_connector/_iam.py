"""What Config Connector's IAM objects grant, and on what."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.cluster.config_connector.kinds import AUDIT_CONFIG, MEMBER, type_of
from bot.model import Field, KubernetesObject, Side, State


class Grant(NamedTuple):
    """A role for a member, or for an audit setting, a log type for a service."""

    role: str
    member: str
    condition: str = ""


class _Subject(NamedTuple):
    kind: str
    namespace: str
    name: str
    """Empty where the reference is to the namespace's own project."""
    is_external: bool


def same_subject(one: KubernetesObject, other: KubernetesObject, side: Side) -> bool:
    """Whether two IAM objects are known to manage the policy of one cloud resource."""
    subject = _subject(one)
    if subject is None or subject != _subject(other) or not one.may_meet(other):
        return False
    if one.target.name == other.target.name or subject.is_external:
        return True
    # Folders may go to different clusters, where one name means different things.
    declared = side.at_hand(type_of(subject.kind))
    return (
        sum((obj.namespace, obj.name) == (subject.namespace, subject.name) for obj in declared) == 1
    )


def grants(iam: KubernetesObject) -> set[Grant]:
    """The grants whose role and member are both written out."""
    return {grant for grant in _grants(iam) if grant.role and grant.member}


def indirect_grants(iam: KubernetesObject) -> set[Grant]:
    """Those whose member is named by `memberFrom`, and so is comparable only with its like."""
    return {grant for grant in _grants(iam, _referred_member) if grant.role and grant.member}


def has_unknown_grants(iam: KubernetesObject) -> bool:
    lists = [
        iam.at("spec.bindings"),
        *(binding["members"] for binding in iam.at("spec.bindings").children()),
    ]
    is_readable = all(listed.state in (State.KNOWN, State.ABSENT) for listed in lists)
    return not (is_readable and all(grant.role and grant.member for grant in _grants(iam)))


def _subject(iam: KubernetesObject) -> _Subject | None:
    reference = iam.at("spec.resourceRef")
    kind, name, external = (reference[key] for key in ("kind", "name", "external"))
    if not kind.text:
        return None
    if external.text:
        prefix = {"Project": "projects/", "Folder": "folders/", "Organization": "organizations/"}
        return _Subject(kind.text, "", external.text.removeprefix(prefix.get(kind.text, "")), True)
    if not (external.is_absent and (name.text or name.is_absent)):
        return None
    return _Subject(kind.text, reference["namespace"].text or iam.namespace, name.text or "", False)


def _member(member: Field) -> str:
    return member.text or member["member"].text or ""


def _referred_member(member: Field) -> str:
    sources = member["memberFrom"].children()
    return " ".join(
        f"{source.path[-1]} {source['name'].text}" for source in sources if source["name"].text
    )


def _grants(iam: KubernetesObject, member_of: Callable[[Field], str] = _member) -> Iterator[Grant]:
    spec = iam.at("spec")
    for binding in [spec] if iam.type == MEMBER else spec["bindings"].children():
        condition = binding.at("condition.expression").text or ""
        for member in [binding] if iam.type == MEMBER else binding["members"].children():
            yield Grant(binding["role"].text or "", member_of(member), condition.strip())
    for audit in [spec] if iam.type == AUDIT_CONFIG else spec["auditConfigs"].children():
        for log in audit["auditLogConfigs"].children():
            yield Grant(log["logType"].text or "", audit["service"].text or "")
