"""The progress display, on standard error: a live bar in a terminal, and plain lines in a log."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn
from rich.text import Text

from .text import one_line

LOG_EVERY = 10  # seconds
# Calls that start together end together, so the time left is given only after steps this far apart.
PACE_KNOWN_AFTER = 10  # seconds


class Bar(Progress):
    """A progress bar. While it is live, lines that are printed to standard error appear above it."""

    def __init__(self, log_every: float) -> None:
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self.log_every, self.next_line, self.status = log_every, 0.0, ""
        self.first_step: float | None = None
        self.pace_known = False
        super().__init__(
            BarColumn(60),
            TaskProgressColumn(),
            console=console,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=600,
            disable=not (console.is_interactive or console.is_jupyter),
        )

    def show(self, done: float, total: float, text: str, status: str = "", urgent: bool = False) -> None:
        """Update the bar. A log gets a line only now and then, or at once if it is `urgent`."""
        [task] = self.tasks
        if done > task.completed:
            if self.first_step is None:
                self.first_step = self.get_time()
            self.pace_known = self.get_time() - self.first_step >= PACE_KNOWN_AFTER
        self.update(task.id, completed=done, total=total, description=text)
        self.status = status
        if self.disable and (urgent or time.monotonic() >= self.next_line):
            self.next_line = time.monotonic() + self.log_every
            self.console.print(one_line(f"{text}, {self._times()}. {status}"), soft_wrap=True)

    def step(self, amount: float) -> None:
        [task] = self.tasks
        self.show(task.completed + amount, task.total or 0, task.description)

    def get_renderables(self) -> Iterable[RenderableType]:
        yield from super().get_renderables()
        for task in self.tasks:
            yield Text(one_line(task.description))
            yield Text(one_line(f"{self._times()}. {self.status}"), "dim", no_wrap=True, overflow="ellipsis")

    def _times(self) -> str:
        [task] = self.tasks
        seconds = task.time_remaining if self.pace_known else None
        left = f", about {timedelta(seconds=seconds)} left" if seconds else ""
        return f"{timedelta(seconds=round(task.elapsed or 0))} gone{left}"


@contextmanager
def progress_bar(text: str = "", total: float = 1, log_every: float = LOG_EVERY) -> Iterator[Bar]:
    bar = Bar(log_every)
    bar.add_task(text, total=total)
    with nullcontext() if bar.disable else bar:
        yield bar
