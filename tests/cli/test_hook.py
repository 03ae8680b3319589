import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.git import GitRepo
from tests.support.samples import BARE_MEMBER, MEMBER

HOOKS = ".pre-commit-hooks.yaml"


def test_pre_commit_stops_a_commit_that_would_wedge(checkout, tmp_path):
    source = GitRepo(tmp_path / "hooks")
    revision = source.commit("main", {HOOKS: (Path(__file__).parents[2] / HOOKS).read_text()})
    # The installed wedgewatch stands in for the one that pre-commit would install, slowly.
    hook = {"id": "wedgewatch", "language": "system"}
    config = {"repos": [{"repo": str(source.folder), "rev": revision, "hooks": [hook]}]}
    repo = checkout({"a.yaml": MEMBER}, {".pre-commit-config.yaml": yaml.safe_dump(config)})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "home")}

    def run(*command):
        return subprocess.run(
            command, cwd=repo.folder, env=environment, capture_output=True, text=True
        )

    repo.git("config", "user.name", "t")
    repo.git("config", "user.email", "t@example.com")
    assert run("pre-commit", "install").returncode == 0
    (repo.folder / "a.yaml").write_text(BARE_MEMBER)
    stopped = run("git", "commit", "--all", "--message=Drop the version")
    assert (stopped.returncode, "a.yaml:9" in stopped.stderr) == (1, True)

    (repo.folder / "a.yaml").write_text(f"# The ledger.\n{MEMBER}")
    (repo.folder / "untracked.yaml").write_text(BARE_MEMBER)
    passed = run("git", "commit", "--all", "--message=Add a comment")
    assert (passed.returncode, "Passed" in passed.stderr) == (0, True)
