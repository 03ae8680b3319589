import os
import subprocess

import pytest

from tests.support.server import WEDGEWATCH


@pytest.fixture
def wedgewatch(tmp_path):
    def run(*arguments, cwd=tmp_path, **variables):
        environment = os.environ | {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)} | variables
        return subprocess.run(
            [WEDGEWATCH, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
        )

    return run
