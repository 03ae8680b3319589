"""The project's own deploy/ folder."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "chart"
SQLITE = f"--values={CHART}/ci/sqlite-values.yaml"
POSTGRESQL = f"--values={CHART}/ci/postgresql-values.yaml"
