"""A real PostgreSQL on loopback, from conda-forge."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from aiohttp.test_utils import unused_port

from bot.tools.programs import install

PACKAGE = "postgresql=17"

# PostgreSQL refuses to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


class PostgreSQL:
    def __init__(self, folder):
        self._folder = folder
        self._port = unused_port()

    def new_database(self):
        """Returns its address, for a user that owns it and has no other right."""
        name, address = f"test_{uuid.uuid4().hex}", f"127.0.0.1:{self._port}"
        with psycopg.connect(f"postgresql://admin@{address}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE ROLE {name} LOGIN")
            admin.execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}@{address}/{name}"

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -c unix_socket_directories=''"
        self.run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def crash(self):
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def run(self, program, *arguments):
        run = subprocess.run(
            [self._folder / "programs/bin" / program, "--pgdata=data", *arguments],
            cwd=self._folder,
            env={"PATH": os.defpath},
            user=_USER,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stderr


@contextmanager
def running_postgresql():
    # Not in the virtual environment, which that user may be unable to reach.
    with tempfile.TemporaryDirectory(prefix="postgresql-") as name:
        install([PACKAGE], Path(name) / "programs")
        if _USER:
            shutil.chown(name, _USER)
        server = PostgreSQL(Path(name))
        server.run("initdb", "--username=admin", "--auth=trust", "--encoding=UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.crash()
