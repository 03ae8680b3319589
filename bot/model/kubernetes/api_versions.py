"""When each built-in API version came and went. scripts/kubernetes_tables.py writes the table."""

from bot.model.tables import load_table

DEFAULT_MINOR = 34
"""The release that charts are rendered for, where the settings name none."""


def api_lives() -> dict[str, dict[str, int]]:
    """The minor releases that `introduced` and `removed` a kind, by `apps/v1 Deployment`."""
    lives: dict[str, dict[str, int]] = load_table(__file__, "api_versions.json")["versions"]
    return lives
