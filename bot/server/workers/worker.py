"""A worker process. It imports the rules once, and forks for each review that it is sent.

So a review starts at once, and takes its memory and its limits with it when it ends.
"""

import io
import logging
import os
import signal
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from bot.git.mirror import FetchTooLarge, Mirror, UnrelatedHistories
from bot.git.repository import GitError
from bot.git.snapshot import Snapshot
from bot.github.client import TryLater
from bot.github.verdict import Verdict
from bot.model.report import Conclusion
from bot.output.redaction import RedactingFormatter
from bot.review.claims import all_claims
from bot.review.configuration import read_settings
from bot.review.packs import PackError, load_rules
from bot.review.pipeline import Commits, review
from bot.tools.options import RenderOptions
from bot.tools.worker_process import limit_memory, requests

_NICENESS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """Each commit is given as an id, or as a ref of the remote."""

    mirror: Path
    scratch: Path
    url: str
    token: str = field(repr=False)
    name: str
    """Keeps this review's refs in the mirror apart from those of others."""
    merge_base: str | None
    """None to have git find it."""
    head: str
    base_tip: str
    settings: str
    timeout_s: float
    memory_mb: int
    fetch_limit_mb: int
    renders: RenderOptions


class ReviewFailed(Exception):
    """Another try would end the same way. Says why, as a clause."""


class TooLarge(ReviewFailed):
    pass


class WorkspaceFailed(TryLater):
    """The fault is in the fetch, in the mirror or on the disk."""

    patience = 4


@dataclass(frozen=True)
class Result:
    outcome: Verdict | ReviewFailed | WorkspaceFailed
    errors: str
    """What the review logged, for the server's log and Sentry."""


def serve(connection: Connection) -> None:
    # Answering webhooks comes first.
    os.nice(_NICENESS)
    # What is imported here, each forked review has for free.
    for module in ("deepdiff", *(claims.module for claims in all_claims())):
        import_module(module)
    with suppress(PackError):
        load_rules()
    for order in requests(connection):
        if not (child := os.fork()):
            _answer(order, connection)
        if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            # A shell's way of saying which signal it was.
            sys.exit(code if code > 0 else 128 - code)


def _answer(order: Order, connection: Connection) -> NoReturn:
    try:
        errors = logging.StreamHandler(io.StringIO())
        errors.setFormatter(RedactingFormatter())
        logging.basicConfig(level=logging.ERROR, handlers=[errors])
        limit_memory(order.memory_mb)
        # The server enforces the time limit. This ends a review that has outlived its server.
        signal.alarm(int(order.timeout_s) + 5)
        connection.send(Result(_outcome(order), errors.stream.getvalue()))
        os._exit(0)
    finally:
        os._exit(1)


def _outcome(order: Order) -> Verdict | ReviewFailed | WorkspaceFailed:
    try:
        return _review(order)
    except FetchTooLarge as error:
        return TooLarge(str(error))
    except UnrelatedHistories as error:
        return ReviewFailed(str(error))
    except (GitError, BrokenPipeError) as error:
        return WorkspaceFailed(str(error))
    except PackError as error:
        return ReviewFailed(str(error))
    except OSError as error:
        log.exception("the review met a fault of the system")
        return WorkspaceFailed(f"the server could not use its disk ({error.strerror})")
    # A C extension that is refused memory can end in SystemError.
    except (MemoryError, SystemError):
        return ReviewFailed(f"it needed more memory than the limit of {order.memory_mb} MB")
    except Exception:
        log.exception("the review crashed")
        return ReviewFailed("it crashed, which is a bug in wedgewatch")


def _fetch(mirror: Mirror, order: Order) -> Commits:
    sources = {
        "merge_base": order.merge_base or order.head,
        "head": order.head,
        "base_tip": order.base_tip,
        "settings": order.settings,
    }
    refs = {f"{order.name}/{role}": source for role, source in sources.items()}
    merge_base, head, base_tip, settings = mirror.fetch(refs)
    if order.merge_base is None:
        found = mirror.deep_merge_base(base_tip, head)
        (merge_base,) = mirror.fetch({f"{order.name}/merge_base": found})
    return Commits(merge_base, head, base_tip, settings)


def _review(order: Order) -> Verdict:
    order.scratch.mkdir(parents=True)
    tempfile.tempdir = str(order.scratch)
    mirror = Mirror(order.mirror, order.url, order.token, order.fetch_limit_mb)
    commits = _fetch(mirror, order)
    report = review(mirror, commits, order.renders)
    if report.conclusion is not Conclusion.FAILURE:
        return Verdict({}, report)
    settings, _ = read_settings(Snapshot.of_commit(mirror, commits.settings), load_rules())
    return Verdict.of(report, settings)
