"""Where jobs run: in this process, in a process for each core, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from itertools import islice
from multiprocessing.connection import Connection
from typing import TypeVar

from ....errors import DeliberationError, InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


class WorkersLost(Exception):
    """A worker or the cluster went away. What had come back is kept."""


@dataclass(frozen=True)
class Workers:
    executor: Executor | None  # with none, jobs run in this process
    width: int | None = None  # jobs under way at once; with none, all of them
    losses: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def results(
        self,
        work: Callable[[Job], Result],
        jobs: Iterable[Job],
        sequel: Callable[[Result], Job | None] = lambda result: None,
    ) -> Iterator[Result]:
        """Yield results as they come. A result's sequel goes before any waiting job, so runs get finished."""
        waiting = iter(jobs)
        try:
            running = {self._submit(work, job) for job in islice(waiting, self.width)}
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for future in done:
                    yield (result := future.result())
                    if (job := sequel(result) or next(waiting, None)) is not None:
                        running.add(self._submit(work, job))
        except self.losses as error:
            raise WorkersLost(f"A worker was lost ({type(error).__name__}).") from None

    def _submit(self, work: Callable[[Job], Result], job: Job) -> Future[Result]:
        if self.executor:
            return self.executor.submit(work, job)
        future: Future[Result] = Future()
        future.set_result(work(job))
        return future


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Place:
    """Where the user asks for the work to be done. With neither, there is a process for each core."""

    processes: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.processes is not None and self.scheduler is not None:
            raise InputError("--workers and --scheduler name two places to run. Keep one.")

    def processes_for(self, jobs: int) -> int:
        return min(jobs, self.processes or cores())

    def cores_for(self, jobs: int) -> int:
        return min(self.processes_for(jobs), cores())

    @contextmanager
    def workers(self, jobs: int, notify: Callable[[str], None]) -> Iterator[Workers]:
        again, address = "Run the same command again to finish.", self.scheduler
        try:
            with local(self.processes_for(jobs)) if address is None else cluster(address, notify) as workers:
                yield workers
        except KeyboardInterrupt:
            raise DeliberationError(f"Interrupted. {again}") from None
        except WorkersLost as error:
            raise DeliberationError(f"{error} {again}") from None


@contextmanager
def local(count: int) -> Iterator[Workers]:
    if count <= 1:
        yield Workers(None, 1)
        return
    context = multiprocessing.get_context("spawn")  # JAX does not survive a fork
    collar, leash = context.Pipe(duplex=False)
    with collar, ProcessPoolExecutor(count, context, _stay_with_parent, (collar,)) as pool, leash:
        yield Workers(pool, count)


def _stay_with_parent(collar: Connection) -> None:
    """End this worker when the parent's end of the pipe closes, as it does however the parent stops."""

    def watch() -> None:
        multiprocessing.connection.wait([collar])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str, notify: Callable[[str], None]) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'deliberation[dask]'"
        ) from None
    try:
        get_address_host_port(address)  # a Client that fails on this takes long to die, and noisily
    except (ValueError, NotImplementedError):
        raise InputError(f'--scheduler "{address}" should look like tcp://HOST:8786.') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
    with client:
        releases = client.run(version, "deliberation", on_error="return")
        try:
            scheduler = client.run_on_scheduler(version, "deliberation")
        except PackageNotFoundError:
            scheduler = None
        for node, release in ({address: scheduler} | releases).items():
            if release != (ours := version("deliberation")):
                raise InputError(f"Dask at {node} lacks deliberation {ours}. Install it there.")
        if not releases:
            notify(f"Waiting for a worker. Start one with: dask worker {address} --nthreads 1")
        yield Workers(
            client.get_executor(pure=False), losses=(KilledWorker, CancelledError, ClosedClientError)
        )
