"""Heavy requests are served by other processes. In a thread they would hold the interpreter, and every small one would wait."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Self

from rulebound.audits.parallel.pools import end_with_parent
from rulebound.errors import RuleboundError
from rulebound.servers.http.jobs import Job, Option
from rulebound.servers.service import Service

_FEWEST, _MOST = 4, 8
"""There are more workers than cores on a small machine, so that a long request does not hold up a shorter one."""
_service: list[Service] = []
"""In a worker, it holds that worker's own service."""


class WorkerLost(RuleboundError):
    """A worker ended in the middle of a request."""


class Workers:
    """Each starts when it is first needed, and makes its own service."""

    def __init__(self, make_service: Callable[[], Service]) -> None:
        self._make_service = make_service
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            # A shutdown alone would wait for a request that nobody waits for any more.
            for worker in multiprocessing.active_children():
                worker.kill()
            self._pool.shutdown(cancel_futures=True)

    async def run(self, job: Job, body: bytes, *options: Option) -> bytes:
        size = min(_MOST, max(_FEWEST, os.cpu_count() or 1))
        context = multiprocessing.get_context("spawn")
        pool = self._pool = self._pool or ProcessPoolExecutor(size, context, _start)
        try:
            return await asyncio.wrap_future(pool.submit(_work, self._make_service, job, body, *options))
        except BrokenExecutor:
            self._pool = None if self._pool is pool else self._pool
            raise WorkerLost(
                "A worker of the server was killed, perhaps for lack of memory. Try again."
            ) from None


def _start() -> None:
    # Ctrl-C reaches the whole group of processes, and the server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    end_with_parent()


def _work(make_service: Callable[[], Service], job: Job, body: bytes, *options: Option) -> bytes:
    if not _service:
        _service.append(make_service())
    return job(_service[0], body, *options)
