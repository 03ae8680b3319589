"""Infrastructure in the languages of tools that no reader knows. A change to it is unchecked."""

import re
from collections.abc import Collection

from bot.files.contents import Contents
from bot.files.failures import NotReviewed, Unreadable
from bot.files.paths import folder_of, folders_above

_BY_PATH = {
    "Terraform": r"\.(tf|tfvars|tofu)(\.json)?$|\.tftpl$|(^|/)(\.terraform\.lock|terragrunt)\.hcl$",
    "HCL": r"(?<!docker-bake)\.hcl$|\.nomad$",
    "Helmfile": r"(^|/)helmfile[^/]*\.(ya?ml|lock)(\.gotmpl)?$|(^|/)helmfile\.d/|\.ya?ml\.gotmpl$",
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
_DATA = (".yaml", ".yml", ".json", ".template")
_PROJECT_FILE = re.compile(r"\.tf$|(^|/)(Pulumi\.ya?ml|helmfile\.yaml|jsonnetfile\.json)$")


def other_tools_files(
    base: Contents, head: Contents, changed: Collection[str]
) -> dict[str, Unreadable]:
    tools = {path: _first_match(_BY_PATH, path) for path in changed}
    for side in (head, base):
        unknown = [path for path, tool in tools.items() if not tool and path.endswith(_DATA)]
        for path, file in side.texts(unknown).items():
            is_manifest = "apiVersion" in file.text and "kind" in file.text
            tool = _first_match(_BY_TEXT, file.text)
            tools[path] = tool if tool == "ytt" or not is_manifest else None
    found: dict[str, Unreadable] = {
        path: NotReviewed(f"{tool} is not read") for path, tool in tools.items() if tool
    }
    if bumped := [path for path in changed if path in head.snapshot.submodules]:
        projects = set(map(folder_of, filter(_PROJECT_FILE.search, head.blob_ids)))
        used = (path for path in bumped if not projects.isdisjoint(folders_above(path)))
        found |= dict.fromkeys(used, NotReviewed("a program may use this submodule"))
    return found


def _first_match(patterns: dict[str, str], text: str) -> str | None:
    return next((tool for tool, pattern in patterns.items() if re.search(pattern, text)), None)
