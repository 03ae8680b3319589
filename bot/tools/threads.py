"""Keeps every core busy with work that mostly waits for a tool."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_MAX_THREADS = 8


def side_by_side(work: Callable[[T], object], items: Iterable[T]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    # One more than there are cores keeps them busy while a thread waits for the interpreter.
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, _MAX_THREADS)) as pool:
        list(pool.map(work, items))
