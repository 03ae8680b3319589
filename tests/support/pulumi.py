"""Pulumi programs in miniature."""

from textwrap import dedent

from bot.ecosystems.pulumi.reading.reader import read_programs
from bot.files.contents import BlobStore, Contents
from bot.files.scope import Scope
from bot.files.workspace import Workspace
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import Settings
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox
from tests.support.git import GitRepo

ENTRIES = {"go": "main.go", "python": "__main__.py", "nodejs": "index.ts"}
_IMPORTS = {
    "go": """\
package main

import (
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v7/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)
""",
    "python": "import pulumi\nimport pulumi_aws as aws\n",
    "nodejs": 'import * as aws from "@pulumi/aws";\nimport * as pulumi from "@pulumi/pulumi";\n',
}


def project(runtime, code, others=(), settings=""):
    """A project `shop` with a stack `prod`. In Go, code before `//main` stands outside `main`."""
    code = dedent(code)
    if runtime == "go":
        outside, _, body = code.rpartition("//main")
        run = f"pulumi.Run(func(ctx *pulumi.Context) error {{\n{body}\nreturn nil\n}})"
        code = f"{outside}\nfunc main() {{\n{run}\n}}\n"
    files = {
        "Pulumi.yaml": f"name: shop\nruntime: {runtime}\n",
        "Pulumi.prod.yaml": f"config:\n  aws:region: eu-west-1\n{settings}",
        ENTRIES[runtime]: _IMPORTS[runtime] + code,
    }
    if runtime == "go":
        files["go.mod"] = "module example.com/shop\n"
    return files | {path: dedent(text) for path, text in dict(others).items()}


def declared(folder, files):
    """What the programs among the files declare, as if a change added them all."""
    repo, store, settings = GitRepo(folder), BlobStore(), Settings()
    commit, repository = repo.commit("main", files), Repository(repo.folder)
    empty = Contents(Snapshot(repository, None), store)
    old = Workspace(empty, settings, Scope(settings), Toolbox(RenderOptions()))
    new = old.on(Contents(Snapshot.of_commit(repository, commit), store))
    return read_programs(old, new, set(files)).head


def in_memory(empty, base, head):
    """The two sides' Workspaces and the changed paths, without a commit. `empty` is a Snapshot."""
    settings, contents = Settings(), Contents(empty, BlobStore())
    old = Workspace(contents.edited(base), settings, Scope(settings), Toolbox(RenderOptions()))
    return old, old.on(old.contents.edited(head)), set(head)


def resources(folder, files):
    return [
        resource
        for stack in declared(folder, files).stacks.values()
        for resource in stack.resources
    ]
