"""Starting a trial as a fork of an interpreter that has imported pytest, which takes most of the time."""

import atexit
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from selectors import EVENT_READ, DefaultSelector

SERVER = Path(__file__).with_name("trial_server.py")
START_UP = {"PYTHONHASHSEED": "0", "PYTHONSAFEPATH": "1"}  # a fork is too late to set these


class Server:
    """One process of `trial_server.py`. It has none of the user's keys, and Ctrl-C does not reach it."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, SERVER],
            bufsize=0,
            cwd="/",
            env=START_UP,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.orders, self.answers = self.process.stdin, self.process.stdout
        atexit.register(self.close)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.orders.close()
        self.answers.close()


IDLE: SimpleQueue[Server] = SimpleQueue()


class Fork:
    """A run of pytest in this interpreter's environment. It leads its own process group."""

    def __init__(self, server: Server, pid: int) -> None:
        self._server, self.pid = server, pid

    def poll(self) -> int | None:
        """As with `Popen`, it is None while the trial runs. The exit status is not kept."""
        with DefaultSelector() as selector:
            selector.register(self._server.answers, EVENT_READ)
            return 0 if selector.select(0) else None

    def wait(self) -> None:
        if self._server.answers.readline():
            IDLE.put(self._server)
        else:
            self._server.close()


def fork_pytest(arguments: Sequence[str], cwd: Path, env: dict[str, str], stderr: Path) -> Fork | None:
    """It gives None if the server has died or cannot start. The trial must then start afresh."""
    try:
        server = IDLE.get_nowait()
    except Empty:
        server = Server()
    order = {"arguments": arguments, "cwd": str(cwd), "env": env, "stderr": str(stderr)}
    try:
        server.orders.write(f"{json.dumps(order)}\n".encode())
        return Fork(server, int(server.answers.readline()))
    except (BrokenPipeError, ValueError):
        server.close()
        return None
