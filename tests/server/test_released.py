"""What release aa38a67 stored still opens whole. Its README says what is in it."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import psycopg
import pytest

from bot.server.app import create_app
from bot.server.config import load_config
from bot.server.job import Removal
from bot.server.setup.stored import load_settings
from bot.server.store import schema
from bot.server.store.database import open_database
from bot.server.store.housekeeping import Housekeeping
from tests.fake_github import FakeGitHub
from tests.fake_github.state import Pull
from tests.support.samples import DEPLOYMENT, MEMBER

pytestmark = pytest.mark.xdist_group("postgresql")

STORED = Path(__file__).parents[2] / "fixtures/releases/aa38a67"
BROKEN = DEPLOYMENT.replace("web", "edge")


def restore_sqlite(data, request):
    with closing(sqlite3.connect(data / "jobs.sqlite")) as database:
        database.executescript((STORED / "sqlite.sql").read_text())
    return f"sqlite:///{data / 'jobs.sqlite'}"


def restore_postgresql(data, request):
    address = request.getfixturevalue("postgresql").new_database()
    with psycopg.connect(address) as database:
        # Lines with a backslash are for psql.
        database.execute(re.sub(r"(?m)^\\.*", "", (STORED / "postgresql.sql").read_text()))
    return address


async def as_if_just_written(address, recorded_at):
    """Or the rows would expire as the fixture ages. The jobs' rate limit is over."""
    shift = time.time() - recorded_at - 600

    def move(db):
        for table in (schema.jobs, schema.runs, schema.overrides, schema.removals):
            times = {column: column + shift for column in table.c if column.name.endswith("_at")}
            db.run(table.update().values(times))
        for job in db.run(schema.jobs.select()).all():
            payload = re.sub(
                r'(?<="written_at":)[0-9.]+', lambda at: str(float(at[0]) + shift), job.payload
            )
            db.run(schema.jobs.update().filter_by(id=job.id).values(payload=payload))

    async with open_database(address) as database:
        await database.transact(move)
        return await Housekeeping(database).removals()


@pytest.fixture
async def upgraded(request, tmp_path, monkeypatch, aiohttp_server):
    """The present server, started on what the release left behind."""
    recorded, data = json.loads((STORED / "github.json").read_bytes()), tmp_path / "data"
    data.mkdir()
    address = request.param(data, request)
    (removal,) = await as_if_just_written(address, recorded["recorded_at"])
    assert removal == Removal(removal.delivery, 23, (7,))
    async with FakeGitHub(tmp_path / "github").serving() as hub:
        commits = (STORED / "repository.fast-export").read_bytes()
        hub.repository.git("fast-import", "--quiet", stdin=commits)
        hub.pulls = {pull["number"]: Pull(**pull) for pull in recorded["pulls"]}
        hub.check_runs, hub.ids = recorded["check_runs"], count(recorded["next_id"])
        hub.permissions["writer"] = "write"
        key = hub.app_environment()["WEDGEWATCH_PRIVATE_KEY"].strip().replace("\n", "\\n")
        credentials = (STORED / "credentials.env").read_text().format(key=key, secret=hub.secret)
        (data / "credentials.env").write_text(credentials)
        given = {"GITHUB_URL": hub.url, "DATA_DIR": str(data), "DATABASE_URL": address}
        # Loading stored credentials adds them to the environment.
        variables = {f"WEDGEWATCH_{name}": value for name, value in given.items()}
        monkeypatch.setattr(os, "environ", os.environ | variables)
        assert load_settings().chart_hosts == "127.0.0.1"
        async with await aiohttp_server(create_app(load_config())) as server:
            hub.app_url = str(server.make_url(""))
            await hub.settled()
            yield hub


def conclusions(hub, pull):
    return [run["conclusion"] for run in hub.check_runs if run["head_sha"] == pull.head_sha]


def sorts(comments):
    return re.findall(r"(?m)^<!-- wedgewatch:v1:(\w+)", "\n".join(one["body"] for one in comments))


@pytest.mark.parametrize("upgraded", [restore_sqlite, restore_postgresql], indirect=True)
async def test_jobs_runs_overrides_credentials_and_comments_are_all_found(upgraded):
    hub = upgraded
    overridden, in_dev, in_both, asking, interrupted, waiting = hub.pulls.values()

    assert conclusions(hub, asking) == ["failure", "success"]
    assert conclusions(hub, interrupted) == conclusions(hub, waiting) == ["failure"]

    for pull in (overridden, in_both):
        await hub.push(pull, {"README.md": "More\n"})
        assert conclusions(hub, pull) == ["success"]
        assert sorts(pull.comments) == ["summary", "reply"]
        assert pull.head_sha[:7] in pull.comments[0]["body"]
    assert sorts(overridden.inline) == ["finding", "closed"]
    assert sorts(in_both.inline) == ["finding"]

    await hub.push(in_dev, {"overlays/prod/api.yaml": BROKEN})
    await hub.push(in_both, {"overlays/staging/api.yaml": BROKEN})
    assert conclusions(hub, in_dev) == conclusions(hub, in_both) == ["failure"]
    await hub.push(in_dev, {"overlays/prod/api.yaml": DEPLOYMENT})
    assert conclusions(hub, in_dev) == ["success"]

    await hub.push(overridden, {"iam/member.yaml": MEMBER})
    assert "Fixed in" in overridden.inline[0]["body"]
    await hub.push(in_dev, {"overlays/dev/api.yaml": DEPLOYMENT.replace("web", "other")})
    assert "not fixed" in in_dev.inline[0]["body"]
    await hub.comment(asking, "/wedgewatch withdraw", "writer")
    assert conclusions(hub, asking)[-1] == "failure"


@pytest.mark.parametrize("upgraded", [restore_sqlite], indirect=True)
async def test_where_the_overridden_commit_is_gone_one_target_stays_covered(upgraded):
    hub, in_dev = upgraded, upgraded.pulls[2]
    with closing(sqlite3.connect(load_config().data_dir / "jobs.sqlite")) as database, database:
        database.execute("DELETE FROM runs")

    await hub.push(in_dev, {"README.md": "More\n"})
    assert conclusions(hub, in_dev) == ["success"]
    await hub.push(in_dev, {"overlays/prod/api.yaml": BROKEN})
    assert conclusions(hub, in_dev) == ["failure"]
