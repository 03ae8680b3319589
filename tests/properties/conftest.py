"""`--hypothesis-profile thorough` tries many more examples, and new ones on each run."""

import pytest
from hypothesis import HealthCheck, settings

from tests.support.reviews import Change

settings.register_profile(
    "quick",
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=500, derandomize=False
)
if settings.get_current_profile_name() != "thorough":
    settings.load_profile("quick")


@pytest.fixture(scope="session")
def change(tmp_path_factory):
    return lambda *files, **more: Change(tmp_path_factory.mktemp("repo"), *files, **more)
