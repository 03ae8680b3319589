"""A comment whose commands are being carried out."""

from dataclasses import dataclass

from bot.server.context import Context
from bot.server.job import CommandComment, Job


class Refusal(Exception):
    """Says why, as a sentence in Markdown that follows the person's name."""


@dataclass(frozen=True)
class Request:
    context: Context
    job: Job
    number: int
    comment: CommandComment

    async def has_role(self, least: str) -> bool:
        return await self.context.api.has_role(self.job.sender, least)
