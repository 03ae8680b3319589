"""Infrastructure in the languages of tools that no reader knows. A change to it is unchecked."""

import re
from collections.abc import Collection
from functools import cached_property

from bot.files.contents import Contents
from bot.files.paths import folder_of, folders_above
from bot.files.workspace import Workspace
from bot.model import Applier, Found, Plan, Resource, Side, Target, code
from bot.model.environment import Deployments, Depth, Question
from bot.model.inventory import Inventory, Omission
from bot.model.target import environment_of
from bot.review.ecosystem import Ecosystem
from bot.review.unread import by_reason

_BY_PATH = {
    "Terraform": r"\.(tf|tfvars|tofu)(\.json)?$|\.tftpl$|(^|/)(\.terraform\.lock|terragrunt)\.hcl$",
    "HCL": r"(?<!docker-bake)\.hcl$|\.nomad$",
    "Helmfile": r"(^|(?<!workflows)/)helmfile[^/]*\.(ya?ml|lock)(\.gotmpl)?$"
    r"|(^|/)helmfile\.d/|\.ya?ml\.gotmpl$",
    "Jsonnet": r"\.(jsonnet|libsonnet)$|(^|/)jsonnetfile(\.lock)?\.json$",
    "CUE": r"\.cue$",
    "KCL": r"\.k$|(^|/)kcl\.mod$",
    "Dhall": r"\.dhall$",
    "Bicep": r"\.bicep(param)?$",
    "kpt": r"(^|/)Kptfile$",
    "Fleet": r"(^|/)fleet\.ya?ml$",
}
_BY_TEXT = {
    "CloudFormation": r"AWSTemplateFormatVersion|Type\W{1,5}AWS::\w+::",
    "Azure Resource Manager": r"schema\.management\.azure\.com/schemas/.{0,40}deployment",
    "ytt": r"(?m)^#@ ?(load\(|data/values|overlay/)|: #@ data\.values",
    "Helmfile": r"(?m)^helmDefaults:|^releases:\s*\n(.*\n){0,12}?[ -]+chart:",
}
# These are read where something deploys them.
_LEFT_OVER = {
    "kpt is not read": "its kpt package is not rendered",
    "Jsonnet is not read": "no Argo CD Application evaluates this Jsonnet",
    "Helmfile is not read": "no Helmfile release that was found takes it",
}
_FILL_CLUSTERS = ("Jsonnet", "CUE", "KCL", "Dhall", "Fleet")
_FILLS_A_CLUSTER = re.compile(r'resource\s+"(kubernetes|kubectl|helm)_')
_NO_TARGET = Target("", Applier(""))
_DATA = (".yaml", ".yml", ".json", ".template")
_PROJECT_FILE = re.compile(r"\.tf$|(^|/)(Pulumi\.ya?ml|helmfile\.yaml|jsonnetfile\.json)$")


class OtherTools(Ecosystem):
    def plan(self, base: Side, head: Side) -> Plan:
        proposal = self.proposal
        reasons = _why_unread(proposal.base.contents, proposal.head.contents, proposal.changed)
        left = {path: _LEFT_OVER[why] for path, why in reasons.items() if why in _LEFT_OVER}
        unread = {path: why for path, why in reasons.items() if path not in left}
        return Plan(unchecked=list(by_reason(unread)), unread=frozenset(unread), unclaimed=left)

    def deployments(self, workspace: Workspace) -> Deployments:
        return _UnreadDeployments(workspace)

    def inventory(self, plan: Plan) -> Inventory:
        return Inventory(unreadable=tuple(Omission(gap.path, gap.reason) for gap in plan.unchecked))


class _UnreadDeployments(Deployments):
    """Such a tool may put any object in a cluster."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def find(self, question: Question) -> Found[Resource]:
        near = question.near
        if question.depth is not Depth.ALL or (near and not near.is_object):
            return Found()
        doubts = {
            tool: f"{code(path)} is {tool}, and may make one"
            for path, tool in self._files.items()
            if not near or near.may_be_with(_NO_TARGET, environment_of(path))
        }
        return Found(doubts=list(doubts.values()))

    @cached_property
    def _files(self) -> dict[str, str]:
        contents, scope = self._workspace.contents, self._workspace.scope
        tools = {path: _first_match(_BY_PATH, path) for path in contents.blob_ids}
        found = {
            path: tool
            for path, tool in tools.items()
            if tool in _FILL_CLUSTERS and scope.includes(path)
        }
        programs = (path for path in contents.ending_in((".tf", ".tofu")) if scope.includes(path))
        texts = contents.texts(programs).items()
        return found | {
            path: "Terraform" for path, file in texts if _FILLS_A_CLUSTER.search(file.text)
        }


def _why_unread(base: Contents, head: Contents, changed: Collection[str]) -> dict[str, str]:
    tools = {path: _first_match(_BY_PATH, path) for path in changed}
    for side in (head, base):
        unknown = [path for path, tool in tools.items() if not tool and path.endswith(_DATA)]
        for path, file in side.texts(unknown).items():
            is_manifest = "apiVersion" in file.text and "kind" in file.text
            tool = _first_match(_BY_TEXT, file.text)
            tools[path] = tool if tool == "ytt" or not is_manifest else None
    found = {path: f"{tool} is not read" for path, tool in tools.items() if tool}
    if bumped := [path for path in changed if path in head.snapshot.submodules]:
        projects = set(map(folder_of, filter(_PROJECT_FILE.search, head.blob_ids)))
        used = (path for path in bumped if not projects.isdisjoint(folders_above(path)))
        found |= dict.fromkeys(used, "a program may use this submodule")
    return found


def _first_match(patterns: dict[str, str], text: str) -> str | None:
    return next((tool for tool, pattern in patterns.items() if re.search(pattern, text)), None)


ECOSYSTEM = OtherTools
