"""Holds the image, the compose file and the systemd unit to the product that they run."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from bot.server.config import PREFIX, Config
from tests.support.deploy import DEPLOY, ROOT
from tests.support.server import WEDGEWATCH

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def test_every_variable_that_is_named_is_a_setting():
    files = [ROOT / "docs/install.md", *(it for it in DEPLOY.rglob("*") if it.is_file())]
    named = {name for it in files for name in re.findall(rf"{PREFIX}(\w+)", it.read_text())}
    assert {it.lower() for it in named} - Config.model_fields.keys() == {"credentials_format"}


def test_what_docker_is_sent_builds_the_wheel(tmp_path):
    for name in re.findall("^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (tmp_path / name).symlink_to(ROOT / name)
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel"]
    run = subprocess.run(build, cwd=tmp_path, capture_output=True, text=True)

    assert run.returncode == 0, run.stderr
    assert all((tmp_path / it).exists() for it in re.findall(r"/source/(\S+)", DOCKERFILE))


def test_the_compose_file_fits_the_image():
    service = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["wedgewatch"]
    variables = dict(re.findall(rf"{PREFIX}(\w+)=(\S+)", DOCKERFILE))

    assert (DEPLOY / service["build"]["context"] / service["build"]["dockerfile"]).is_file()
    assert [it.rpartition(":")[2] for it in service["ports"]] == [variables["PORT"]]
    assert [it.rpartition(":")[2] for it in service["volumes"]] == [variables["DATA_DIR"]]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    text = (DEPLOY / "wedgewatch.service").read_text()
    unit = tmp_path / "wedgewatch.service"
    unit.write_text(text.replace("/opt/wedgewatch/bin/wedgewatch", WEDGEWATCH))
    run = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)

    # A misspelt key is only a warning, and other units of the machine may have their own.
    assert (run.returncode, [it for it in run.stderr.splitlines() if unit.name in it]) == (0, [])
