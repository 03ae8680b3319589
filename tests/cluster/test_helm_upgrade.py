"""Confirms verdicts with a real `helm upgrade` on a real API server."""

import asyncio
import subprocess

import pytest

from bot.tools import programs
from tests.support.charts import NO_BUMPS, TEMPLATE, chart, manifest
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.xdist_group("cluster")]

CHART = chart() | NO_BUMPS
POD = {
    "metadata": {"labels": {"app": "db"}},
    "spec": {"containers": [{"name": "main", "image": "db:1"}]},
}
STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "8Gi"}}}
CLAIM = manifest("v1", "PersistentVolumeClaim", "data", STORAGE)
KEPT_CLAIM = manifest(
    "v1", "PersistentVolumeClaim", "data", STORAGE, annotations={"helm.sh/resource-policy": "keep"}
)
JOB_SPEC = {"template": {"spec": POD["spec"] | {"restartPolicy": "Never"}}}
JOB = manifest("batch/v1", "Job", "migrate", JOB_SPEC)
STATEFUL_SET = manifest(
    "apps/v1",
    "StatefulSet",
    "store",
    {
        "selector": {"matchLabels": {"app": "db"}},
        "template": POD,
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": STORAGE}],
    },
)
HOOK = CONFIG_MAP.replace("metadata:", "metadata:\n  annotations: {helm.sh/hook: pre-install}")
VERSIONED = TEMPLATE.replace(".Values.tier", ".Chart.Version")


def crd(group):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object"}},
    }
    spec = {
        "group": f"{group}.test",
        "scope": "Namespaced",
        "names": {"kind": "Backup", "plural": "backups"},
        "versions": [version],
    }
    return manifest(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"backups.{group}.test", spec
    )


def templated(before, after):
    return {"chart/templates/api.yaml": before}, {"chart/templates/api.yaml": after}


def replaced(template, old, new):
    assert old in template
    return templated(template, template.replace(old, new))


def moved(text, start, end):
    return {f"chart/{start}/it.yaml": text}, {
        f"chart/{start}/it.yaml": None,
        f"chart/{end}/it.yaml": text,
    }


REFUSED = {
    "selector from a value": (({}, edited(CHART, "tier: web", "tier: edge")), "field is immutable"),
    "version in the selector": (
        ({"chart/templates/api.yaml": VERSIONED}, edited(CHART, "1.0.0", "1.0.1")),
        "field is immutable",
    ),
    "claim template": (replaced(STATEFUL_SET, "8Gi", "20Gi"), "updates to statefulset spec"),
    "job template": (replaced(JOB, "db:1", "db:2"), "field is immutable"),
    "recreate": (
        replaced(TEMPLATE, "  selector:", "  strategy: {type: Recreate}\n  selector:"),
        "rollingUpdate: Forbidden",
    ),
    "duplicate env": (
        replaced(TEMPLATE, "name: main,", "name: main, env: [{name: A}, {name: A}],"),
        "duplicate entries",
    ),
    "boolean env": (
        replaced(TEMPLATE, "name: main,", "name: main, env: [{name: A, value: true}],"),
        "string",
    ),
    "removed API": (replaced(TEMPLATE, "apps/v1", "apps/v1beta2"), "no matches for kind"),
    "CRD into templates": (moved(crd("adopted"), "crds", "templates"), "cannot be imported"),
    "hook becomes ordinary": (templated(HOOK, CONFIG_MAP), "cannot be imported"),
    "broken template": (templated(TEMPLATE, "{{ end }}"), "parse error"),
}
DELETED = {
    "claim removed": (templated(CLAIM, CONFIG_MAP), "pvc/data"),
    "claim renamed": (replaced(CLAIM, "name: data", "name: files"), "pvc/data"),
    "CRD into crds/": (moved(crd("deleted"), "templates", "crds"), "crd/backups.deleted.test"),
    "StatefulSet renamed": (
        replaced(STATEFUL_SET, "name: store", "name: vault"),
        "statefulset/store",
    ),
}
HARMLESS = {
    "equal quantity": (replaced(STATEFUL_SET, "8Gi", "8192Mi"), "statefulset/store"),
    "kept claim removed": (templated(KEPT_CLAIM, CONFIG_MAP), "pvc/data"),
    "job renamed": (
        templated(JOB, JOB.replace("db:1", "db:2").replace("migrate", "again")),
        "job/again",
    ),
    "new image": (replaced(TEMPLATE, "main:1", "main:2"), "deployment/api"),
}


class Upgrade:
    """One pull request, with the effects that its review predicts."""

    def __init__(self, pull, namespace):
        self._pull, self._namespace = pull, namespace
        self.predicted = {it.effect for it in pull.review().findings}

    async def run(self):
        """Installs base, and returns helm's complaint about the upgrade to head."""
        helm, repo = self._namespace.helm, self._pull.repo
        repo.git("checkout", "--quiet", "--force", self._pull.base)
        assert await helm("install", "--create-namespace", "shop", repo.folder / "chart") == ""
        repo.git("checkout", "--quiet", "--force", self._pull.head)
        return await helm("upgrade", "shop", repo.folder / "chart")

    async def has(self, name):
        # A CRD goes only once its objects have.
        gone = await self._namespace.kubectl("wait", "--for=delete", "--timeout=3s", name)
        return "timed out" in gone


@pytest.fixture
def upgrade(namespace, change):
    def make(name, base, head):
        own = namespace("-".join(name.lower().replace("/", "").split()))
        return Upgrade(change(CHART | base, head), own)

    return make


@pytest.mark.parametrize("name", REFUSED)
async def test_what_is_called_rejected_is_refused(upgrade, name):
    sides, complaint = REFUSED[name]
    version = await asyncio.to_thread(subprocess.check_output, [programs.find("helm"), "version"])
    if name in ("recreate", "duplicate env") and b'Version:"v3' in version:
        pytest.skip("Helm 3 applies client-side, which accepts this")
    it = upgrade(name, *sides)
    assert it.predicted == {"rejected"}
    assert complaint in await it.run()


@pytest.mark.parametrize("name", DELETED)
async def test_what_is_called_destroyed_is_deleted(upgrade, name):
    sides, lost = DELETED[name]
    it = upgrade(name, *sides)
    assert (it.predicted, await it.run(), await it.has(lost)) == ({"destroys"}, "", False)


@pytest.mark.parametrize("name", HARMLESS)
async def test_a_look_alike_upgrades_and_keeps_its_object(upgrade, name):
    sides, kept = HARMLESS[name]
    it = upgrade(name, *sides)
    assert (it.predicted, await it.run(), await it.has(kept)) == (set(), "", True)
