"""Experiments that several tests read. Each is run once."""

import json
from functools import partialmethod
from types import SimpleNamespace

import pytest

import deliberation
from deliberation.cli import main
from deliberation.protocol.request import Reply
from deliberation.providers.simulated import Simulated
from deliberation.tasks.code.patch import Grade
from tests.helpers import sql


def cascade(self, request):
    """Seat 0 names the truth, seat 1 a decoy, and seat 2 nothing, until a share brings them all to the decoy.

    In replicate 0 a share moves nobody. Each seat quotes its first file. On a standard task, seat 2 refuses.
    """
    task, run = request.run.task, request.run
    if not task.decoys and request.seat == 2:
        return Reply("", "refusal")
    decoy = (*task.decoys, *task.truth)[0]
    swayed = run.replicate and (request.peers or request.earlier_shares)
    location = decoy if swayed else (task.truth[0], decoy, "none")[request.seat]
    quoted = task.files[task.view(request.seat, run.replicate)[0]]
    words = {"findings": [quoted[:300]], "explanation": "", "hypothesis": f"I am seat {request.seat}."}
    return Reply(json.dumps(words | {"location": location, "confidence": 0.5}))


def patching(self, usual, request):
    """Seat 0 proposes to add a line to its first file."""
    if not request.for_patch or request.seat:
        return usual(self, request)
    text = request.run.task.files[request.view[0]]
    edit = {"path": request.view[0], "old": text, "new": f"import mended\n{text}"}
    return Reply(json.dumps({"look": [], "edits": [edit]}), answered_by="simulated")


def lenient_grader(entry, trials):
    return SimpleNamespace(entry=entry, set_aside=(), grade=lambda changes: Grade(True))


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    """Two decoy tasks and a standard one, three policies and three replicates."""
    folder = tmp_path_factory.mktemp("study")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulated, "reply", cascade)
        deliberation.run(
            models="sim",
            tasks=["async-race", "early-reminders", "tenant-settings"],
            policies=["never", "fixed_delay_1", "always"],
            rounds=2,
            replicates=3,
            out=folder,
            progress=False,
        )
    return folder


@pytest.fixture(scope="package")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    deliberation.run(models="sim", windows=True, replicates=20, out=folder, progress=False)
    return folder


@pytest.fixture(scope="package")
def mixed(tmp_path_factory):
    """Two models. Seats with tools and patches on a mirror set, a question, and runs that never ended."""
    folder = tmp_path_factory.mktemp("mixed") / "out"
    common = {"policies": ["never", "always"], "rounds": 1, "replicates": 2, "progress": False}
    deliberation.run(models="sim/doubt=0", tasks="hidden:limit=1", out=folder, **common)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulated, "reply", partialmethod(patching, Simulated.reply))
        deliberation.run(
            models="sim", tasks="gaps-in-chats", teams="tools=2", patches=True, out=folder, **common
        )
        patch.setattr(
            "deliberation.commands.patches.sandbox_for", lambda python, _: SimpleNamespace(python=python)
        )
        patch.setattr("deliberation.commands.patches.grader_for", lenient_grader)
        assert main(["grade", str(folder), "--task", "gaps-in-chats"]) == 0
    update = "UPDATE runs SET status = ?, cause = 'it was refused' WHERE condition = ? AND replicate = 1"
    for status, condition in (("failed", "NEVER+rounds=1"), ("unfinished", "ALWAYS+rounds=1")):
        sql(update, status, condition, folder=folder)
    return folder
