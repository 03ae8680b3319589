"""Regular expressions from the settings. CEL runs them with RE2, which never backtracks."""

from dataclasses import dataclass

from bot.model.cel.language import Language

_CEL = Language("text", "pattern")


@dataclass(frozen=True)
class LinearPattern:
    source: str

    def check(self) -> None:
        """Raises a CelError that says what is wrong with it."""
        _search(self.source, "")
        self.fullmatch("")

    def fullmatch(self, text: str) -> bool:
        return _search(f"^(?:{self.source})$", text)


def _search(pattern: str, text: str) -> bool:
    return bool(_CEL.evaluate("text.matches(pattern)", {"text": text, "pattern": pattern}))
