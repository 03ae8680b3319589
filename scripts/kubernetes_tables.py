"""Write the tables of Kubernetes' types and API versions from a clone of kubernetes/api.

    python -m scripts.kubernetes_tables PATH/TO/api 1.34

The clone is read as text, from its `release-1.N` branches. The types are the named release's,
with the fields that any other since 1.29 has. The API versions are those of all releases.

types.json gives each struct's fields as Go declares them, since Go's types decide which spellings
are equal: `*bool` tells `false` from unset, and `bool` does not. These options may follow a type:

    patch=KEY     client-side apply merges the list's items by this key
    apply=A,B     server-side apply merges them by these keys
    retain        client-side apply drops the keys that the manifest does not hold
    enum=A,B      the values that it may have, in any release
    since=N       it comes with 1.N
    until=N       1.N is the last release to have it
    ignored       a manifest may hold it, and the server takes it from elsewhere
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname
from typing import Any

import click

from bot.files.decoding import read_texts
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot

ROOT = Path(__file__).parents[1]
OLDEST = 29

_ALIAS = re.compile(r"^type (\w+) (?:= )?(?!struct \{$)(\S+)", re.MULTILINE)
_FIELD = re.compile(r'((?:^\s*(?://.*)?\n)*)^\t(?:\w+ +)?(\S+) +`(json:"([^",]*).*)`', re.MULTILINE)
_ENUM = re.compile(r"^// \+enum\n(?://.*\n)*type (\w+) string", re.MULTILINE)
_CONSTANT = re.compile(r'^\s*(?:const )?\w+ +(?:(\w+) += |= (\w+)\()("[^"]*"|\S+)', re.MULTILINE)
_IMPORT = re.compile(r'^\t(\w+ )?"k8s\.io/api/(\S+)"', re.MULTILINE)
_LIFECYCLE = re.compile(r"\(in \*(\w+)\) APILifecycle(Introduced|Removed)\(.*\n\treturn 1, (\d+)")

_SCALARS = {
    **dict.fromkeys(("string", "types.UID", "types.NodeName"), "string"),
    **dict.fromkeys(("metav1.Time", "metav1.MicroTime"), "time"),
    **dict.fromkeys(("int", "int64"), "int64"),
    "int32": "int32",
    "intstr.IntOrString": "int-or-string",
    "bool": "bool",
    "[]byte": "bytes",
    "resource.Quantity": "quantity",
}
# These live in other repositories.
_OTHER_TYPES = {
    "metav1.ObjectMeta": {
        **dict.fromkeys(("name", "generateName", "namespace"), "string"),
        **dict.fromkeys(("labels", "annotations"), "map[]string"),
        "finalizers": "[]string",
        "ownerReferences": "[]metav1.OwnerReference",
        **dict.fromkeys(("uid", "resourceVersion", "selfLink"), "string ignored"),
        **dict.fromkeys(("generation", "deletionGracePeriodSeconds"), "int64 ignored"),
        **dict.fromkeys(("creationTimestamp", "deletionTimestamp"), "time ignored"),
        "managedFields": "[]any ignored",
    },
    "metav1.OwnerReference": {
        **dict.fromkeys(("apiVersion", "kind", "name", "uid"), "string"),
        **dict.fromkeys(("controller", "blockOwnerDeletion"), "*bool"),
    },
    "metav1.LabelSelector": {
        "matchLabels": "map[]string",
        "matchExpressions": "[]metav1.LabelSelectorRequirement",
    },
    "metav1.LabelSelectorRequirement": {
        "key": "string",
        "operator": "string",
        "values": "[]string",
    },
    "apiregistration/v1.APIService": {
        **dict.fromkeys(("apiVersion", "kind"), "string ignored"),
        "metadata": "metav1.ObjectMeta",
        "spec": "apiregistration/v1.APIServiceSpec",
        "status": "any ignored",
    },
    "apiregistration/v1.APIServiceSpec": {
        **dict.fromkeys(("group", "version"), "string"),
        **dict.fromkeys(("groupPriorityMinimum", "versionPriority"), "int32"),
        "service": "*apiregistration/v1.ServiceReference",
        "insecureSkipTLSVerify": "bool",
        "caBundle": "bytes",
    },
    "apiregistration/v1.ServiceReference": {
        **dict.fromkeys(("namespace", "name"), "string"),
        "port": "*int32",
    },
}
_OTHER_KINDS = {"apiregistration.k8s.io/v1 APIService": "apiregistration/v1.APIService"}
_OF_EVERY_KIND = {"apiVersion": "string ignored", "kind": "string ignored"}
_OTHER_VERSIONS = {
    "apiextensions.k8s.io/v1 CustomResourceDefinition": {"introduced": 16},
    "apiextensions.k8s.io/v1beta1 CustomResourceDefinition": {"introduced": 7, "removed": 22},
    "apiregistration.k8s.io/v1 APIService": {"introduced": 10},
    "apiregistration.k8s.io/v1beta1 APIService": {"introduced": 7, "removed": 22},
}


class Release:
    def __init__(self, repository: Repository, branch: str) -> None:
        self._snapshot = Snapshot.of_commit(repository, repository.commit(branch))
        self.api_versions = {}
        for package, text in self.sources(r"register\.go"):
            if group := re.search(r'GroupName = "(.*)"', text):
                self.api_versions[package] = f"{group[1]}/{Path(package).name}".lstrip("/")

    def sources(self, name: str) -> Iterator[tuple[str, str]]:
        """The package and text of each file that has a matching name."""
        paths = [
            path for path in self._snapshot.blob_ids if re.fullmatch(rf"\w+/v\w+/{name}", path)
        ]
        return (
            (dirname(file.path), file.text) for file in read_texts(self._snapshot, sorted(paths))
        )


def version_table(releases: dict[int, Release]) -> dict[str, Any]:
    """The minor release in which each API version came and went, as last stated."""
    rows: dict[str, dict[str, int]] = {}
    for _, release in sorted(releases.items()):
        for package, text in release.sources(r"zz_generated\.prerelease-lifecycle\.go"):
            facts: dict[str, dict[str, int]] = defaultdict(dict)
            for kind, event, value in _LIFECYCLE.findall(text):
                if int(value) <= max(releases):
                    facts[kind][event.lower()] = int(value)
            for kind in (fact for fact in facts if not fact.endswith("List")):
                rows[f"{release.api_versions[package]} {kind}"] = facts[kind]
    return {"release": f"1.{max(releases)}", "versions": rows | _OTHER_VERSIONS}


class TypeTable:
    def __init__(self, release: Release) -> None:
        self.kinds = dict(_OTHER_KINDS)
        self.types: dict[str, dict[str, str]] = dict(_OTHER_TYPES)
        self._structs: dict[str, tuple[str, dict[str, str]]] = {}
        self._aliases: dict[str, tuple[str, dict[str, str]]] = {}
        self._enums: dict[str, list[str]] = {}
        for package, text in release.sources(r"(\w+_)?types(_\w+)?(?<!_generated)\.go"):
            imports = {
                alias.strip() or Path(path).name: path for alias, path in _IMPORT.findall(text)
            }
            imports[""] = package
            for name, body in re.findall(r"^type (\w+) struct \{$(.*?)^\}", text, re.M | re.S):
                self._structs[f"{package}.{name}"] = body, imports
                if "metav1.TypeMeta" in body and "metav1.ObjectMeta" in body:
                    self.kinds[f"{release.api_versions[package]} {name}"] = f"{package}.{name}"
            for name, meaning in _ALIAS.findall(text):
                self._aliases[f"{package}.{name}"] = meaning, imports
            constants = _CONSTANT.findall(text)
            for name in _ENUM.findall(text):
                values = [value for *types, value in constants if name in types]
                if all(re.fullmatch(r'"[^\s,]*"', value) for value in values):
                    self._enums[f"{package}.{name}"] = [value.strip('"') for value in values]

    def keep(self, kinds: set[str]) -> None:
        self.kinds = {kind: name for kind, name in self.kinds.items() if kind in kinds}
        for name in self.kinds.values():
            self._add(name)

    def _add(self, name: str) -> dict[str, str]:
        if name not in self.types:
            fields = self.types[name] = {}
            body, imports = self._structs[name]
            for comment, go_type, tags, key in _FIELD.findall(body):
                if go_type == "metav1.TypeMeta":
                    fields.update(_OF_EVERY_KIND)
                elif key == "status" and "metav1.TypeMeta" in body:
                    fields[key] = "any ignored"
                elif not key:
                    fields.update(self.types.get(self._type(go_type, imports), {}))
                elif key != "-":
                    type_ = self._type(go_type, imports)
                    fields[key] = " ".join([type_, *_merge_options(comment, tags)])
        return self.types[name]

    def _type(self, go_type: str, imports: dict[str, str]) -> str:
        if go_type in _SCALARS or go_type in _OTHER_TYPES:
            return _SCALARS.get(go_type, go_type)
        if wrapper := re.match(r"\*|\[\]|map\[.*?\]", go_type):
            prefix = "map[]" if wrapper[0].startswith("map") else wrapper[0]
            return prefix + self._type(go_type[wrapper.end() :], imports)
        alias, _, short = go_type.rpartition(".")
        name = f"{imports.get(alias)}.{short}"
        if name in self._structs:
            self._add(name)
            return name
        if values := self._enums.get(name):
            return f"string enum={','.join(values)}"
        if name in self._aliases and self._aliases[name][0] == "struct{}":
            self.types[name] = {}
            return name
        return self._type(*self._aliases[name]) if name in self._aliases else "any"


def joined(tables: dict[int, TypeTable], minor: int) -> dict[str, dict[str, str]]:
    """Each field as the release nearest to `minor` declares it."""
    types: dict[str, dict[str, str]] = {}
    for release in sorted(tables, key=lambda release: abs(release - minor)):
        for name, fields in tables[release].types.items():
            types[name] = types.get(name, {}) | {
                key: fields[key] for key in fields if key not in types.get(name, {})
            }
    for name, fields in types.items():
        having = {
            release: table.types[name] for release, table in tables.items() if name in table.types
        }
        for key, declared in fields.items():
            lives = {release: other[key] for release, other in having.items() if key in other}
            values = {value for other in lives.values() for value in _enum_of(other)}
            words = [word for word in declared.split() if not word.startswith("enum=")]
            words += [f"enum={','.join(sorted(values))}"] * bool(values)
            words += [f"since={min(lives)}"] * (min(lives) > min(having))
            words += [f"until={max(lives)}"] * (max(lives) < max(having))
            fields[key] = " ".join(words)
    return types


def _enum_of(declared: str) -> list[str]:
    found = re.search(r"enum=(\S+)", declared)
    return found[1].split(",") if found else []


def _merge_options(comment: str, tags: str) -> Iterator[str]:
    patch_key = re.findall(r'patchMergeKey:"(\w+)"', tags) if re.search('"merge', tags) else []
    yield from (f"patch={key}" for key in patch_key)
    apply_keys = re.findall(r"\+listMapKey=(\w+)", comment)
    if keys := apply_keys or ([] if "+listType=" in comment else patch_key):
        yield f"apply={','.join(keys)}"
    if "retainKeys" in tags:
        yield "retain"


def _write(path: Path, table: dict[str, Any]) -> None:
    """One row on each line, so that a new release gives a readable diff."""

    def section(value: Any) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        rows = (f"{json.dumps(key)}: {json.dumps(value[key])}" for key in sorted(value))
        return "{\n" + ",\n".join(rows) + "\n}"

    parts = (f"{json.dumps(key)}: {section(value)}" for key, value in table.items())
    path.write_text("{" + ",\n".join(parts) + "}\n")


@click.command()
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
@click.argument("release")
def main(clone: Path, release: str) -> None:
    repository = Repository(clone)
    refs = repository.run("for-each-ref", "--format=%(refname)").decode()
    branches = re.findall(r"^(.*/release-1\.(\d+))$", refs, re.MULTILINE)
    releases = {int(minor): Release(repository, ref) for ref, minor in branches}
    versions, minor = version_table(releases), int(release.partition(".")[2])
    _write(ROOT / "bot" / "model" / "kubernetes" / "api_versions.json", versions)

    tables = {number: TypeTable(releases[number]) for number in releases if number >= OLDEST}
    served = {
        kind for kind, life in versions["versions"].items() if life.get("removed", 999) > minor
    }
    for table in tables.values():
        table.keep(served)
    kinds = {kind: name for table in tables.values() for kind, name in table.kinds.items()}
    types = {"release": release, "kinds": kinds, "types": joined(tables, minor)}
    _write(ROOT / "bot/cluster/schemas/types.json", types)


if __name__ == "__main__":
    main()
