"""Edits to code whose effect is not known, as one unchecked entry for each cause in a file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.files.failures import Unreadable, Unsupported, crash_reason
from bot.model import Unchecked, code, code_list
from bot.model.text import Span


@dataclass(frozen=True)
class Doubt:
    path: str
    cause: str
    """The reason, with `{}` where its subjects go."""
    subject: str = ""
    is_grave: bool = False
    """Something live may be deleted, which is worth a comment."""
    spans: tuple[Span, ...] = field(default=(), compare=False)

    @property
    def reason(self) -> str:
        return self.cause.replace("{}", code(self.subject), 1)


def as_unchecked(doubts: Iterable[Doubt]) -> list[Unchecked]:
    groups: dict[tuple[str, str], list[Doubt]] = {}
    for doubt in dict.fromkeys(doubts):
        groups.setdefault((doubt.path, doubt.cause), []).append(doubt)
    return [
        Unchecked(
            path,
            code_list(dict.fromkeys(doubt.subject for doubt in group)).join(cause.split("{}", 1)),
            is_new=any(doubt.is_grave for doubt in group),
            spans=tuple(span for doubt in group for span in doubt.spans),
        )
        for (path, cause), group in groups.items()
    ]


@contextmanager
def crashes_as_unsupported() -> Iterator[None]:
    """A fault in a reader costs one program."""
    try:
        yield
    except Unreadable:
        raise
    except RecursionError:
        raise Unsupported("its code is nested too deeply") from None
    except Exception as error:
        raise Unsupported(crash_reason(error)) from None
