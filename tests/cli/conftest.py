import logging
import os
import subprocess

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.support.server import WEDGEWATCH


@pytest.fixture
def wedgewatch(tmp_path):
    def run(*arguments, cwd=tmp_path, **variables):
        environment = os.environ | {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)} | variables
        return subprocess.run(
            [WEDGEWATCH, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
        )

    return run


@pytest.fixture
def invoke(monkeypatch):
    """Runs a command in this process, which saves its start-up."""

    def run(*arguments, cwd):
        monkeypatch.chdir(cwd)
        monkeypatch.setattr(logging.root, "handlers", [logging.NullHandler()])
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def checkout(change):
    """Makes a change, and checks its head out."""

    def make(base, head):
        repo = change(base, head).repo
        repo.git("checkout", "--force", "change")
        return repo

    return make
