"""What belongs to each `state` that GitHub hands back: first the answers, and then the App.

It is on disk, so that a restart neither strands a new App nor takes the last page away.
"""

import hashlib
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from bot.server.config import Config
from bot.server.setup.answers import Answers
from bot.server.setup.stored import write_privately

# Longer than GitHub's hour, so that whoever comes back late is told what happened.
_LIFE_S = 24 * 3600


class FinishedApp(msgspec.Struct):
    """It holds no credential."""

    id: int
    name: str
    html_url: str
    lacks_secret: bool
    """GitHub gave no webhook secret, and did not take ours."""

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"


class States:
    def __init__(self, config: Config) -> None:
        self._folder = config.data_dir / "setup"

    def begin(self, answers: Answers) -> str:
        """Returns a new state. A full disk shows here, before there is a key."""
        state = secrets.token_urlsafe()
        self._write(self._file_for(state, ""), answers.model_dump_json())
        return state

    def answers(self, state: str) -> Answers | None:
        stored = _if_recent(self._file_for(state, ""))
        return Answers.model_validate_json(stored) if stored else None

    def finish(self, state: str, app: FinishedApp) -> None:
        """Every other state ends here."""
        shutil.rmtree(self._folder, ignore_errors=True)
        # The credentials are safe by now, and the page is shown once all the same.
        with suppress(OSError):
            self._write(self._file_for(state, ".done"), msgspec.json.encode(app).decode())

    def finished(self, state: str) -> FinishedApp | None:
        stored = _if_recent(self._file_for(state, ".done"))
        return msgspec.json.decode(stored, type=FinishedApp) if stored else None

    def _write(self, file: Path, text: str) -> None:
        self._folder.mkdir(exist_ok=True, mode=0o700)
        write_privately(file, text)

    def _file_for(self, state: str, suffix: str) -> Path:
        return self._folder / (hashlib.sha256(state.encode(errors="replace")).hexdigest() + suffix)


def _if_recent(file: Path) -> bytes | None:
    is_recent = file.exists() and time.time() - file.stat().st_mtime <= _LIFE_S
    return file.read_bytes() if is_recent else None
