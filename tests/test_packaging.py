import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_the_tables_and_the_manifest(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())

    sources = {
        file.relative_to(package.parent).as_posix()
        for package in (ROOT / "bot", ROOT / "rules" / "wedgewatch_rules")
        for file in package.rglob("*.*")
        if file.suffix != ".pyc"
    }
    assert sources | {"bot/app.yaml"} <= packed
