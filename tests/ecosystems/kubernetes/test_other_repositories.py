"""Sources in other repositories, remote bases and submodules."""

import pytest

from bot.ecosystems.kubernetes.kustomize.remotes import repository_in
from tests.support.charts import application, flux_source, helm_release, manifest
from tests.support.git import Submodule
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT


def argo(url, path):
    return {
        "app.yaml": application(source={"repoURL": url, "path": path, "targetRevision": "main"})
    }


def flux(url, owner):
    return {
        "source.yaml": flux_source("GitRepository", url=url, ref={"branch": "main"}),
        "app.yaml": owner,
    }


SOURCE = {"sourceRef": {"kind": "GitRepository", "name": "charts"}}
KUSTOMIZATION = manifest(
    "kustomize.toolkit.fluxcd.io/v1",
    "Kustomization",
    "shop",
    SOURCE | {"path": "base"},
    namespace="shop",
)
USERS = {
    "an Application's folder": lambda url: argo(url, "base"),
    "an Application's chart": lambda url: argo(url, "chart"),
    "a Flux Kustomization": lambda url: flux(url, KUSTOMIZATION),
    "a HelmRelease": lambda url: flux(
        url, helm_release(chart={"spec": SOURCE | {"chart": "chart"}})
    ),
    "a remote base": lambda url: {
        "app/kustomization.yaml": f"resources:\n- {url}//base?ref=main\n"
    },
}


@pytest.mark.parametrize("user", USERS)
def test_another_revision_is_compared(outcome, elsewhere, user):
    files = USERS[user](elsewhere.url)
    assert outcome(files, "main", "same", **elsewhere.options) == []

    (refusal,) = outcome(files, "main", "edge", **elsewhere.options)
    assert refusal.startswith("error immutable-field") and refusal.endswith("edge")

    (failure,) = outcome(files, "main", "absent", **elsewhere.options)
    assert failure.startswith("error render-failed") and failure.endswith("absent")


@pytest.mark.parametrize("user", USERS)
def test_a_host_that_is_down_blocks_nothing(change, user):
    files = USERS[user]("http://127.0.0.1:1/acme/base")
    result = change(files, edited(files, "main", "edge")).review(chart_hosts=("127.0.0.1:1",))
    assert (result.findings, [gap.cause.id for gap in result.unchecked]) == ((), ["host-down"])


def test_the_address_tells_this_repository_from_one_with_the_same_folder(change, elsewhere):
    files = argo(elsewhere.url, "base") | {"base/api.yaml": DEPLOYMENT}
    pull = change(files, edited(files, "shop/main:1", "shop/main:2"))

    def targets(remote):
        pull.repo.git("config", "remote.origin.url", remote)
        return pull.review(**elsewhere.options).targets

    assert targets(f"{elsewhere.url}.git") == ("Application shop",)
    assert targets("git@git.test:acme/shop.git") == ("base",)


def test_a_remote_file_is_built_and_patched(outcome, charts):
    charts.files |= {
        "/1/api.yaml": DEPLOYMENT.encode(),
        "/2/api.yaml": DEPLOYMENT.replace("web", "edge").encode(),
    }
    files = {"app/kustomization.yaml": f"namePrefix: a-\nresources:\n- {charts.url}/1/api.yaml\n"}
    assert outcome(files, "/1/", "/2/", chart_hosts=(charts.host,)) == [
        f"error immutable-field at app/kustomization.yaml: - {charts.url}/2/api.yaml"
    ]


def test_a_submodules_bump_is_compared(change, elsewhere):
    modules = f'[submodule "shared"]\n\tpath = shared\n\turl = {elsewhere.url}\n'
    files = {".gitmodules": modules, "app/kustomization.yaml": "resources: [../shared/base]\n"}
    pull = change(
        files | {"shared": Submodule(elsewhere.first)}, {"shared": Submodule(elsewhere.second)}
    )
    result = pull.review(**elsewhere.options)
    assert ([(one.rule, one.path) for one in result.findings], result.unchecked) == (
        [("immutable-field", ".gitmodules")],
        (),
    )


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("github.com/acme/shop/config/crd?ref=v1", ("github.com/acme/shop", "v1", "config/crd")),
        ("https://github.com/acme/shop/config/", ("github.com/acme/shop", "HEAD", "config")),
        ("git@github.com:acme/shop.git/a?version=2", ("github.com/acme/shop", "2", "a")),
        ("https://git.test/a/b/c//d?timeout=90&ref=x", ("git.test/a/b/c", "x", "d")),
        ("ssh://git@git.test:22/a/b.git", ("git.test/a/b", "HEAD", ".")),
        ("https://dev.azure.com/o/p/_git/r/d", ("dev.azure.com/o/p/_git/r", "HEAD", "d")),
        ("https://github.com/acme/shop/releases/download/v1/all.yaml", None),
        ("https://acme.test/install/latest?namespace=a", None),
    ],
)
def test_an_address_is_read_as_kustomize_reads_it(address, parts):
    origin = repository_in(address)
    assert (origin and (origin.address, origin.revision, *origin.paths)) == parts
