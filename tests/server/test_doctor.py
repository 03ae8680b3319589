"""`wedgewatch doctor` finds each fault of a set-up, names it alone, and says how to mend it."""

import asyncio
import copy
import os
import re
import sqlite3
import tempfile
from contextlib import closing

import psycopg
import pytest
from aiohttp.test_utils import unused_port
from click.testing import CliRunner

from bot.cli.main import main
from bot.server.store.database import open_database
from bot.tools import launcher, programs
from tests.fake_github import rest
from tests.fake_github.operations import timestamp
from tests.fake_github.registration import Registrar

CAN_CONFINE = launcher.can_confine()
_ENTRY = re.compile(r"^(ok|warning|failed) +(.{14})(.*\n(?: .*\n)?)", re.MULTILINE)


class Clinic:
    """A sound set-up, for a test to break."""

    def __init__(self, github, folder):
        self.github, self.folder = github, folder
        self.variables = github.hub.app_environment() | {
            "WEDGEWATCH_GITHUB_URL": github.url,
            "WEDGEWATCH_GITHUB_API_URL": "",
            "WEDGEWATCH_DATA_DIR": str(folder),
            "WEDGEWATCH_DISK_BUDGET_MB": "1",
            "WEDGEWATCH_FETCH_LIMIT_MB": "1",
            "WEDGEWATCH_ALLOW_UNCONFINED_RENDERS": "true",
        }

    async def examine(self, **settings):
        """What is not ok, as "status subject" and its text."""
        variables = {f"WEDGEWATCH_{name.upper()}": str(it) for name, it in settings.items()}
        run = await asyncio.to_thread(
            CliRunner().invoke,
            main,
            "doctor",
            env=self.variables | variables,
            catch_exceptions=False,
        )
        self.output = run.output
        entries = _ENTRY.findall(run.output)
        assert run.exit_code == any(status == "failed" for status, _, _ in entries)
        assert self.github.hub.secret not in run.output
        amiss = {f"{it[0]} {it[1].strip()}": it[2] for it in entries if it[0] != "ok"}
        assert all(text.count("\n") == 2 for text in amiss.values()), "a remedy is missing"
        if not CAN_CONFINE:
            amiss.pop("warning sandbox", None)
        return amiss

    async def finds(self, verdict, *phrases, **settings):
        amiss = await self.examine(**settings)
        assert amiss.keys() == {verdict}
        assert [it for it in phrases if it not in amiss[verdict]] == [], amiss


def log_delivery(hub, event, status_code, status="OK"):
    outcome = {"event": event, "status_code": status_code, "status": status}
    hub.deliveries.append({"id": next(hub.ids), "delivered_at": timestamp(), **outcome})


@pytest.fixture
async def clinic(hub, tmp_path):
    async with Registrar(hub).serving() as github:
        github.register(copy.deepcopy(rest.MANIFEST), "acme")
        github.install()
        log_delivery(hub, "pull_request", 202)
        (tmp_path / "data").mkdir()
        yield Clinic(github, tmp_path / "data")


async def test_a_sound_set_up_passes_and_is_left_as_it_is(clinic):
    assert await clinic.examine() == {}
    assert [subject.strip() for _, subject, _ in _ENTRY.findall(clinic.output)] == [
        *("credentials", "permissions", "installation", "webhook", "fetch", "data folder"),
        *("database", "git", "helm", "kustomize", "sandbox", "rules"),
    ]
    assert list(clinic.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "verdict", "phrase"),
    [
        ({"port": "many"}, "failed settings", "WEDGEWATCH_PORT"),
        (
            {"app_id": "", "private_key": "", "webhook_secret": ""},
            "failed credentials",
            "Run `wedgewatch serve`",
        ),
        ({"private_key": "swordfish"}, "failed credentials", "must hold the App's key"),
        ({"app_id": 18}, "failed credentials", "refuses the key of App 18"),
        ({"data_dir": os.devnull}, "failed data folder", "WEDGEWATCH_DATA_DIR"),
        ({"disk_budget_mb": 2**40}, "warning data folder", "lower WEDGEWATCH_DISK_BUDGET_MB"),
        ({"fetch_limit_mb": 2**40}, "warning data folder", "Make room"),
        ({"allowed_accounts": "other"}, "failed installation", "WEDGEWATCH_ALLOWED_ACCOUNTS"),
        ({"database_url": "swordfish"}, "failed database", "postgresql://USER"),
        ({"database_url": "mysql://a:swordfish@127.0.0.1/a"}, "failed database", "postgresql://"),
        ({"database_url": "postgres://a:@@swordfish@127.0.0.1/a"}, "failed database", "percent"),
        ({"database_url": "sqlite:////no/folder/a.sqlite"}, "failed database", "/no/folder"),
    ],
)
async def test_a_wrong_setting(clinic, settings, verdict, phrase):
    await clinic.finds(verdict, phrase, **settings)
    assert "swordfish" not in clinic.output


async def test_a_github_that_does_not_answer(clinic):
    silent = f"http://127.0.0.1:{unused_port()}"
    await clinic.finds("failed github", "could not be reached", github_url=silent)
    await clinic.finds("failed github", "answered 404", github_api_url=f"{clinic.github.url}/other")


async def test_a_git_host_that_fails_while_the_api_answers(hub, clinic):
    hub.fail("git", 403, times=3)
    await clinic.finds("failed fetch", "acme/platform cannot be fetched", "403", "HTTPS_PROXY")
    assert not any(token in clinic.output for token in hub.tokens)


async def test_an_empty_repository_is_no_fault(hub, clinic):
    hub.default_branch = "unborn"
    assert await clinic.examine() == {}


async def test_a_key_that_everyone_may_read(clinic):
    key = clinic.folder / "key.pem"
    key.write_text(clinic.variables.pop("WEDGEWATCH_PRIVATE_KEY"))
    key.chmod(0o644)
    await clinic.finds("warning credentials", f"chmod 600 {key}", private_key_file=key)


async def test_a_missing_permission_and_event(clinic):
    clinic.github.manifest["default_permissions"] |= {"checks": "read", "contents": "write"}
    clinic.github.manifest["default_events"].remove("merge_group")
    await clinic.finds(
        "failed permissions",
        "lacks the permission checks: write, the event merge_group.",
        "/organizations/acme/settings/apps/acme-wedgewatch/permissions",
    )


@pytest.mark.parametrize(
    ("details", "phrase"),
    [
        (None, "/installations/new"),
        ({"suspended_at": "2026-01-01T00:00:00Z"}, "Unsuspend"),
        ({"permissions": {"metadata": "read"}}, "must accept the request"),
    ],
)
async def test_an_installation_that_cannot_work(clinic, details, phrase):
    clinic.github.installations.clear()
    if details:
        clinic.github.install(**details)
    await clinic.finds("failed installation", phrase)


async def test_a_strangers_installation(clinic):
    clinic.github.install(id=24, account={"login": "Stranger"})
    await clinic.finds("warning installation", "On Stranger it reviews nothing")
    assert await clinic.examine(allowed_accounts="acme, stranger") == {}


@pytest.mark.parametrize(
    ("deliveries", "verdict", "phrase"),
    [
        ([("ping", 503)], "warning webhook", "Open a pull request"),
        ([("ping", 200), ("pull_request", 401)], "failed webhook", "WEDGEWATCH_WEBHOOK_SECRET"),
        ([("pull_request", 0, "timed out")], "failed webhook", "timed out"),
    ],
)
async def test_deliveries_that_do_not_arrive(hub, clinic, deliveries, verdict, phrase):
    hub.deliveries.clear()
    for delivery in deliveries:
        log_delivery(hub, *delivery)
    await clinic.finds(verdict, phrase)

    log_delivery(hub, "pull_request", 202)
    assert await clinic.examine() == {}


async def test_an_app_without_a_webhook(clinic):
    del clinic.github.manifest["hook_attributes"]
    await clinic.finds("failed webhook", "make it active")


async def test_a_sqlite_file_that_is_empty_too_new_or_damaged(clinic):
    file = clinic.folder / "jobs.sqlite"
    file.touch()
    assert await clinic.examine() == {}
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []
        async with open_database(f"sqlite:///{file}"):
            database.execute("UPDATE server SET schema_version = 999")
    await clinic.finds("failed database", "version 999")

    file.write_bytes(file.read_bytes()[:100] + b"\xff" * 8000)
    await clinic.finds("failed database", "is damaged", "move jobs.sqlite* aside")


@pytest.mark.xdist_group("postgresql")
async def test_postgresql(clinic, postgresql):
    url = postgresql.new_database()
    assert await clinic.examine(database_url=url) == {}
    with psycopg.connect(url) as database:
        assert database.execute("SELECT to_regnamespace('wedgewatch')").fetchone() == (None,)

    not_its_own = postgresql.new_database().rpartition("/")[0] + "/" + url.rpartition("/")[2]
    for address, phrase in {
        not_its_own: "permission denied",
        f"{url}?options=-cdefault_transaction_read_only=on": "read-only",
        f"{url}_missing": "does not exist",
        f"postgresql://a:swordfish@127.0.0.1:{unused_port()}/a": "refused",
    }.items():
        await clinic.finds("failed database", phrase, database_url=address)
        assert "swordfish" not in clinic.output


async def test_tools_that_are_missing_old_or_wrapped(clinic, tmp_path, monkeypatch):
    for name, script in {"git": "echo git version 2.30.9", "helm": "exit 3"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "PREFIX", tmp_path)

    amiss = await clinic.examine()
    assert amiss.keys() == {"failed git", "failed helm", "failed kustomize"}
    assert "Install git 2.31" in amiss["failed git"]
    assert "wrapper script" in amiss["failed helm"]
    assert "wedgewatch tools install" in amiss["failed kustomize"]


async def test_a_read_only_root_without_a_temporary_folder(clinic, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.devnull)
    assert "TMPDIR" in (await clinic.examine())["failed helm"]


async def test_a_kernel_without_landlock(clinic, monkeypatch):
    monkeypatch.setattr(launcher, "can_confine", lambda: False)
    await clinic.finds("failed sandbox", "go unchecked", allow_unconfined_renders="false")
    await clinic.examine()
    assert "run unconfined" in clinic.output
