"""Mirrors and caches: their limits, their repair and their deletion."""

import random

import pytest

from bot.git.mirror import FetchTooLarge, Mirror
from bot.server import upkeep
from bot.server.job import Removal
from bot.server.store.database import open_database
from bot.server.store.housekeeping import Housekeeping
from bot.server.workers import disk as disk_module
from bot.server.workers.disk import Disk
from bot.tools.cache import Cache
from tests.fake_github import state
from tests.support.charts import NO_BUMPS, chart
from tests.support.git import GitRepo
from tests.support.reviews import edited
from tests.support.samples import BARE_MEMBER
from tests.support.server import eventually

WEDGE = {"iam/member.yaml": BARE_MEMBER}
MB = 2**20


@pytest.fixture
def root(tmp_path):
    (tmp_path / "data").mkdir(exist_ok=True)
    return tmp_path / "data/repositories"


def repositories_in(root):
    return sorted(int(it.name.split("-")[1]) for it in root.iterdir())


def noise(seed, size):
    return random.Random(seed).randbytes(size)


async def use(disk, repository, size=0):
    async with disk.workspace(1, repository) as (space, scratch):
        scratch.mkdir(parents=True)
        (scratch / "left by a killed render").write_bytes(noise(0, 3 * MB))
        with (space.folder / "content").open("ab") as file:
            file.write(noise(0, size))


async def test_what_was_used_longest_ago_makes_room_even_after_a_restart(root):
    disk = Disk(root, 7 * MB // 2, other_bytes=lambda: MB)
    await disk.open()
    for repository, size in ((1, MB), (2, MB), (1, 0), (3, MB)):
        await use(disk, repository, size)
    assert repositories_in(root) == [1, 3]

    restarted = Disk(root, 7 * MB // 2, other_bytes=lambda: MB)
    await restarted.open()
    await use(restarted, 4, 3 * MB)
    assert repositories_in(root) == [1, 3]
    await use(restarted, 5, 2 * MB)
    assert repositories_in(root) == [5]


async def test_a_folder_in_use_is_replaced_at_once_and_deleted_afterwards(root):
    disk = Disk(root, 100 * MB, other_bytes=lambda: 0)
    await disk.open()
    async with disk.workspace(1, 1) as (space, scratch):
        scratch.mkdir(parents=True)
        disk.retire(space)
        await use(disk, 1)
        assert repositories_in(root) == [1, 1]
    assert (repositories_in(root), space.folder.exists()) == ([1], False)


async def test_a_mirror_of_too_many_packs_is_started_afresh(github, root, monkeypatch):
    monkeypatch.setattr(disk_module, "MAX_PACKS", 1)
    await github.open(WEDGE)

    assert repositories_in(root) == []


def overwrite(files, offset):
    for file in files:
        file.chmod(0o600)
        file.write_bytes(file.read_bytes()[:offset].ljust(file.stat().st_size, b"x"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda mirror: overwrite(mirror.glob("objects/pack/*.pack"), 40),
        lambda mirror: overwrite([mirror / "HEAD", mirror / "config"], 0),
        lambda mirror: (mirror / "refs/wedgewatch/pull/1/head.lock").touch(),
    ],
    ids=["packs", "config", "stale lock"],
)
async def test_a_damaged_mirror_heals(github, root, damage):
    pull = await github.open(WEDGE)
    (mirror,) = root.glob("*/mirror.git")
    damage(mirror)
    await github.push(pull, {"README.md": "More\n"})

    assert [it["output"]["title"] for it in github.check_runs] == ["1 error"] * 2
    assert (mirror.exists(), repositories_in(root)) == (False, [state.REPOSITORY_ID])


async def test_a_fetch_past_its_cap_fails_the_check_and_the_next_one_works(hub, start_app, root):
    await start_app(fetch_limit_mb=1)
    large = await hub.open({"large.yaml": noise(0, 3 * MB)})
    assert "more than the limit of 1 MB" in hub.check(large.head_sha)["output"]["summary"]
    assert repositories_in(root) == []

    assert hub.check((await hub.open(WEDGE)).head_sha)["output"]["title"] == "1 error"


def test_the_cap_stops_the_download_and_counts_all_of_a_reviews_fetches(tmp_path):
    origin = GitRepo(tmp_path / "origin", bare=True)
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.commit("main", {"a": noise(1, MB // 2), "b": noise(2, 3 * MB // 4)})
    mirror = Mirror(tmp_path / "mirror", origin.folder.as_uri(), "", fetch_limit_mb=1)
    mirror.fetch({"tip": "refs/heads/main"})
    first, second = origin.git("rev-parse", "main:a", "main:b").decode().split()

    assert [blob.size for _, blob in mirror.blobs([first])] == [MB // 2]
    with pytest.raises(FetchTooLarge):
        list(mirror.blobs([second]))
    assert sum(it.stat().st_size for it in mirror.folder.glob("objects/pack/*")) < MB + 1024


async def test_one_repository_never_reads_anothers_cache(hub, start_app, root):
    await start_app(allow_unconfined_renders=True)
    hub.repository.commit("main", chart() | NO_BUMPS)
    pull = await hub.open(edited(chart(), "tier: web", "tier: edge"))
    for render in root.glob("*/cache/*"):
        cache = Cache(render.parent)
        cache.put(render.name, cache.get(render.name).replace(b"edge", b"web"))

    await hub.comment(pull, "/recheck")
    hub.repository_id += 1
    await hub.comment(pull, "/recheck")

    assert [it["conclusion"] for it in hub.check_runs] == ["failure", "success", "failure"]


@pytest.mark.parametrize(
    ("event", "action", "fields"),
    [
        ("installation", "deleted", {}),
        (
            "installation_repositories",
            "removed",
            {"repositories_removed": [{"id": state.REPOSITORY_ID}]},
        ),
    ],
)
async def test_an_uninstall_deletes_files_and_overrides(github, root, event, action, fields):
    github.permissions["writer"] = "write"
    pull = await github.open(WEDGE)
    await github.comment(pull, "/wedgewatch override Known.", "writer")

    assert await github.deliver(event, action, **fields) == 202
    assert repositories_in(root) == []
    await github.comment(pull, "/recheck")
    assert [it["conclusion"] for it in github.check_runs] == ["failure", "success", "failure"]


async def test_an_uninstall_that_another_replica_took_in_deletes_the_files_here(
    hub, start_app, root, monkeypatch
):
    monkeypatch.setattr(upkeep, "INTERVAL_S", 0.05)
    await start_app()
    await hub.open(WEDGE)
    assert repositories_in(root) == [state.REPOSITORY_ID]

    async with open_database(f"sqlite:///{root.with_name('jobs.sqlite')}") as database:
        await Housekeeping(database).remove(Removal("gone", state.INSTALLATION_ID, None))
    await eventually(lambda: not repositories_in(root))
