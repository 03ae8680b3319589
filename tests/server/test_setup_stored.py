"""How the stored credentials and the environment make up the settings."""

import os

import pytest

from bot.server.config import ConfigError
from bot.server.setup.stored import load_settings

FORMAT_1 = """\
WEDGEWATCH_CREDENTIALS_FORMAT=1
WEDGEWATCH_APP_ID=17
WEDGEWATCH_PRIVATE_KEY=first\\nsecond=\\n
WEDGEWATCH_WEBHOOK_SECRET=swordfish
WEDGEWATCH_GITHUB_URL=https://git.test
WEDGEWATCH_GITHUB_API_URL=https://git.test/api/v3
WEDGEWATCH_CHART_HOSTS=a.test,b.test
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(text=FORMAT_1, **variables):
        (tmp_path / "credentials.env").write_bytes(text.encode())
        given = {f"WEDGEWATCH_{name.upper()}": str(it) for name, it in variables.items()}
        monkeypatch.setattr(os, "environ", given | {"WEDGEWATCH_DATA_DIR": str(tmp_path)})
        return load_settings()

    return load


@pytest.mark.parametrize(
    "text", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n"), f"# Ours.\n\n{FORMAT_1}"]
)
def test_the_first_format_opens_whole(load, text):
    it = load(text)
    assert (it.app_id, it.pem, it.chart_hosts) == (17, "first\nsecond=\n", "a.test,b.test")
    assert (it.webhook_secret.get_secret_value(), it.web_url) == ("swordfish", "https://git.test")


def test_the_environment_wins_unless_it_is_empty(load):
    it = load(chart_hosts="c.test", webhook_secret="")
    assert (it.chart_hosts, it.webhook_secret.get_secret_value()) == ("c.test", "swordfish")


def test_the_environment_wins_in_its_other_spelling_too(load, tmp_path):
    (tmp_path / "key.pem").write_text("rotated")
    it = load(private_key_file=tmp_path / "key.pem", github_url="https://moved.test")
    assert (it.pem, it.api_url) == ("rotated", "https://moved.test/api/v3")


def test_another_app_gets_nothing_of_the_stored_one(load):
    it = load(app_id=18)
    assert (it.app_id, it.pem, it.github_url) == (18, "", None)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "it is damaged"),
        (FORMAT_1.replace("FORMAT=1", "FORMAT=2"), "a newer wedgewatch wrote it"),
        (FORMAT_1.replace("SECRET=", "SECRET\n"), "line 4 of"),
        (FORMAT_1.replace("=17", "="), "lacks WEDGEWATCH_APP_ID"),
    ],
)
def test_a_damaged_file_is_an_error_and_no_fresh_start(load, text, complaint):
    with pytest.raises(ConfigError, match=complaint) as raised:
        load(text)
    assert "swordfish" not in str(raised.value)
