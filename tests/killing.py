"""`deliberate` in a process that a test can kill, forked from one that has already loaded the SDK."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import anthropic
import genai_prices.data

from deliberation import cli
from deliberation.engine import batches, runner

CONTEXT = multiprocessing.get_context("forkserver")
# By the modules themselves, since the server passes over a name that it cannot import.
CONTEXT.set_forkserver_preload([module.__name__ for module in (anthropic, genai_prices.data, runner, cli)])


class Victim:
    """Make it, hand `kill` to the server, then `run` it."""

    def __init__(self):
        self.started = threading.Event()

    def run(self, *arguments):
        """Whether it was killed before it ended."""
        self.process = _started(arguments)
        self.started.set()
        self.process.join(120)
        assert self.process.exitcode in (0, 1, -signal.SIGKILL)
        return self.process.exitcode == -signal.SIGKILL

    def kill(self):
        self.started.wait()
        os.kill(self.process.pid, signal.SIGKILL)


@contextmanager
def fork(*arguments):
    """As `helpers.start`, but far sooner. Its `screen` is the command's output and errors together."""
    process = Forked(arguments)
    with process.screen:
        try:
            yield process
        finally:
            process.kill()
            process.wait()


class Forked:
    """A running command, with the methods of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments):
        reader, writer = CONTEXT.Pipe(duplex=False)
        with reader, writer:
            self.screen = os.fdopen(os.dup(reader.fileno()))
            self.process = _started(arguments, writer)

    def send_signal(self, number):
        os.kill(self.process.pid, number)

    def kill(self):
        self.process.kill()

    def wait(self, seconds=None):
        self.process.join(seconds)
        if self.process.exitcode is None:
            raise subprocess.TimeoutExpired("deliberate", seconds)
        return self.process.exitcode


def _started(arguments, screen=None):
    process = CONTEXT.Process(target=_main, args=(list(map(str, arguments)), dict(os.environ), screen))
    process.start()
    return process


def _main(arguments, environment, screen):
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(screen.fileno() if screen else os.open(os.devnull, os.O_WRONLY), stream)
    sys.stdout = os.fdopen(1, "w", closefd=False)  # the one that is inherited may expect to seek
    batches.FIRST_POLL = 0
    raise SystemExit(cli.main(arguments))
