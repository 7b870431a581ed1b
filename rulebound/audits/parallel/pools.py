"""The parts of an audit run on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from rulebound.audits.parallel.parts import Pool
from rulebound.errors import RuleboundError
from rulebound.extras import require

CONNECT_SECONDS, WORKER_SECONDS = 3, 60


def _in_order(submit: Callable[..., Any], result: Callable[[Any], Any], size: int, spool: str = "") -> Pool:
    def run(work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Only a few results wait at a time, so memory stays flat."""
        waiting: deque[Any] = deque()
        for item in items:
            waiting.append(submit(work, item))
            if len(waiting) > 2 * size:
                yield result(waiting.popleft())
        while waiting:
            yield result(waiting.popleft())

    return Pool(size, run, spool)


@contextmanager
def processes(count: int) -> Iterator[Pool]:
    """However the block ends, no worker and no spool outlives it."""
    others = set(multiprocessing.active_children())
    with tempfile.TemporaryDirectory(prefix="rulebound-") as spool:
        executor = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(spool,))
        try:
            yield _in_order(executor.submit, lambda future: future.result(), count, spool)
        except BrokenExecutor:
            raise RuleboundError(
                "A worker process was killed, perhaps for lack of memory. Try fewer --jobs."
            ) from None
        except BaseException:
            # A shutdown alone would wait for the parts that are under way.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise
        finally:
            executor.shutdown(cancel_futures=True)


def _start_worker(spool: str) -> None:
    # A forked worker inherits the command line's handlers, which are for the process that cleans up.
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    end_with_parent(lambda: shutil.rmtree(spool, ignore_errors=True))


def end_with_parent(clean_up: Callable[[], object] = lambda: None) -> None:
    """A parent that is killed outright can neither end its workers nor clean up, so each worker watches for that."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            clean_up()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """Dask runs a lost part again. Its counts are added here, once, so a killed worker changes nothing."""
    require("dask", "--scheduler", "distributed")
    import asyncio

    import distributed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)

    async def greet() -> None:
        """Dask's client waits without end on a port that accepts, but is no scheduler's."""
        (await distributed.connect(address, **distributed.Security().get_connection_args("client"))).abort()

    try:
        asyncio.run(asyncio.wait_for(greet(), CONNECT_SECONDS))
        client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception:  # What answers there may say anything.
        raise RuleboundError(f"No Dask scheduler answers at {address}.") from None

    def result(future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                client.wait_for_workers(1, WORKER_SECONDS)

    try:
        client.wait_for_workers(1, WORKER_SECONDS)
        yield _in_order(
            lambda work, item: client.submit(work, item, pure=False), result, max(1, len(client.nthreads()))
        )
    except (RuleboundError, BrokenPipeError):
        raise
    except TimeoutError:
        raise RuleboundError(
            f"The cluster at {address} has had no worker for {WORKER_SECONDS} seconds."
        ) from None
    except Exception as error:  # Dask's own errors share no base class, and a worker's may be of any.
        raise RuleboundError(f"The cluster at {address} failed ({type(error).__name__}: {error}).") from None
    finally:
        client.close(CONNECT_SECONDS)
