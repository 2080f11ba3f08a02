"""Workers and a progress bar for the commands that compute."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...errors import DeliberationError, InputError

if TYPE_CHECKING:
    from ...rl.foraging.workers import Workers


def require_one_place(processes: int | None, scheduler: str | None) -> None:
    if processes is not None and scheduler is not None:
        raise InputError("--workers and --scheduler name two places to run. Keep one.")


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    from functools import partial

    from rich.progress import Progress

    from ..terminal import console

    screen = console(stderr=True)
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        yield partial(bar.advance, bar.add_task(title, total=total))


@contextmanager
def running(
    title: str, total: int, jobs: int, processes: int | None, scheduler: str | None
) -> Iterator[tuple["Workers", Callable[[int], None]]]:
    """The workers for `jobs` independent jobs, and a function that moves the bar toward `total`."""
    from ...rl.foraging import workers
    from ..terminal import note

    count = min(jobs, processes or workers.cores())
    try:
        with (
            workers.local(count) if scheduler is None else workers.cluster(scheduler, note) as hired,
            progress_bar(title, total) as advance,
        ):
            yield hired, advance
    except KeyboardInterrupt:
        raise DeliberationError("Interrupted. Run the same command again to finish.") from None
    except workers.WorkersLost as error:
        raise DeliberationError(f"{error} Run the same command again to finish.") from None
