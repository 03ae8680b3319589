"""The answer to a question that a repository may leave open."""

from enum import Enum


class Answer(Enum):
    YES = "yes"
    NO = "no"
    CANNOT_TELL = "cannot tell"

    def __bool__(self) -> bool:
        # `if not environment.has(...)` would take a doubt for a no, or never be true.
        raise TypeError("an Answer has three values: compare it with Answer.YES or Answer.NO")
