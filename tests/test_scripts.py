import subprocess
import sys
from pathlib import Path

from scripts.reference_docs import generated_files

ROOT = Path(__file__).parents[1]


def test_generated_docs_are_current():
    for path, text in generated_files().items():
        assert path.read_text() == text, f"run `make docs` to refresh {path.name}"


def test_the_demo_goes_from_red_to_green():
    demo = [sys.executable, "-m", "scripts.demo"]
    output = subprocess.run(demo, cwd=ROOT, capture_output=True, text=True, check=True).stdout

    assert output.index("The check is red") < output.index("The check is green")
    for rule in ("kcc-iam-ref-api-version", "chart-not-bumped", "perpetual-diff"):
        assert rule in output
