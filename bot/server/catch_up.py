"""Takes in the deliveries that failed, which GitHub never sends again by itself."""

import logging
import time
from contextlib import suppress
from http import HTTPStatus

from gidgethub import BadRequest
from gidgethub.sansio import Event

from bot.github.app import DeliveryAttempt, GitHubApp
from bot.github.client import TryLater, Unanswered
from bot.server import metrics
from bot.server.events import may_ask_for_work
from bot.server.intake import Intake
from bot.server.store.database import DatabaseDown
from bot.server.store.housekeeping import REDELIVERY_WINDOW, Housekeeping

# GitHub's log can show a delivery some minutes late.
_OVERLAP_S = 900

log = logging.getLogger(__name__)


class CatchUp:
    def __init__(self, app: GitHubApp, intake: Intake, housekeeping: Housekeeping) -> None:
        self._app = app
        self._intake = intake
        self._housekeeping = housekeeping
        self._taken: set[str] = set()

    async def run_once(self) -> None:
        attempts = await self._recent_attempts()
        answered = {it.guid for it in attempts if 200 <= it.status_code < 300}
        failed = {
            it.guid: it
            for it in reversed(attempts)
            if it.guid not in answered and may_ask_for_work(it.event, it.action)
        }
        self._taken &= failed.keys()
        for guid, attempt in failed.items():
            # One delivery that cannot be read must not hold up those behind it.
            with suppress(Unanswered):
                if guid not in self._taken and not await self._intake.queue.has(guid):
                    await self._take(attempt)
                self._taken.add(guid)
        if unread := failed.keys() - self._taken:
            raise Unanswered(f"GitHub did not hand over {len(unread)} of the failed deliveries")
        if attempts:
            await self._housekeeping.note_caught_up_to(attempts[0].delivered_at.timestamp())
        metrics.CAUGHT_UP_AT.set_to_current_time()

    async def _recent_attempts(self) -> list[DeliveryAttempt]:
        mark = await self._housekeeping.caught_up_to() or 0
        since = max(mark - _OVERLAP_S, time.time() - REDELIVERY_WINDOW.total_seconds())
        attempts = []
        async for attempt in self._app.delivery_attempts():
            if attempt.delivered_at.timestamp() < since:
                break
            attempts.append(attempt)
        return attempts

    async def _take(self, attempt: DeliveryAttempt) -> None:
        """Reading it, unlike asking for a redelivery, works while webhooks still cannot get in."""
        try:
            payload = await self._app.payload(attempt)
            if await self._intake.take(
                Event(payload, event=attempt.event, delivery_id=attempt.guid)
            ):
                metrics.DELIVERIES.labels("caught-up").inc()
        except (TryLater, DatabaseDown):
            raise
        except Exception as error:
            if isinstance(error, BadRequest) and error.status_code != HTTPStatus.NOT_FOUND:
                raise Unanswered(f"GitHub answered: {error}") from None
            cause = type(error).__name__
            log.warning("cannot be caught up: %s", cause, extra={"delivery": attempt.guid})
