import itertools
import os

import pytest

from tests.support.charts import chart, chart_host, packaged
from tests.support.reviews import Change
from tests.support.server import CONFINED, clean_environment


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path_factory):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    for name, value in CONFINED.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("WEDGEWATCH_DATA_DIR", str(tmp_path_factory.getbasetemp() / "data"))


@pytest.fixture
def change(tmp_path):
    """Makes a Change from base's files and the files that differ in head."""
    numbers = itertools.count()
    return lambda *files, **more: Change(tmp_path / f"repo-{next(numbers)}", *files, **more)


@pytest.fixture
def report(change):
    return lambda *files, **more: change(*files, **more).review()


@pytest.fixture
def charts():
    """A host with three versions of `shop`. Only 2.0.0 changes the selector."""
    with chart_host() as host:
        for version, tier in {"1.0.0": "web", "1.1.0": "web", "2.0.0": "edge"}.items():
            host.publish(version, packaged(chart("shop", version=version, tier=tier)))
        yield host
