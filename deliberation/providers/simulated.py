"""Simulated seats. They read the answer key and not the code, and go through the real round loop."""

import hashlib
import json
import random
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from statistics import NormalDist

from ..model_names import MARKS, kind_of
from ..protocol.families import family_of
from ..protocol.fields import assigned, changed_fields, with_fields
from ..protocol.request import Reply, Request, Usage
from ..tasks.mirror import suspects_files
from ..tasks.task import Task
from .provider import Target
from .traits import Traits

CHARACTERS_A_TOKEN = 4
WRONG_ANSWERS = ("wrong 1", "wrong 2", "wrong 3")  # to a question with no choices


def read_id(text: str) -> str:
    """Only the traits that are not default, in one order. Raises ValueError."""
    return ",".join(changed_fields(_traits(text)))


def connect(target: Target) -> nullcontext["Simulated"]:
    return nullcontext(Simulated(_traits(target.id)))


def _traits(text: str) -> Traits:
    return with_fields(Traits(), assigned(text.split(",") if text else []))


@dataclass(frozen=True)
class Simulated:
    traits: Traits

    async def answer(self, request: Request) -> Reply:
        return self.reply(request)

    def reply(self, request: Request) -> Reply:
        return made_up_reply(request, _without_reading(request) or self._scratchpad(request))

    def _scratchpad(self, request: Request) -> dict[str, object]:
        """The draw comes from the call's key, so twins agree until they fork and are independent after."""
        task, own = _as_known(_with_candidates(request.run.task), request.view), request.own
        family = family_of(task)
        traits = self.traits.on_task(_difficulty(request.run.task)).in_round(
            request.round, request.earlier_shares
        )
        chances = traits.look(task, request.view)
        heard = [said for peer in request.peers.values() if (said := peer.get(family.field)) in task.outline]
        if own:
            index = task.outline.index
            chances = traits.step(task, chances, index(own.location), [index(place) for place in heard])
        draw = random.Random(request.key)
        [location] = draw.choices(task.outline, chances)
        # It grows with repetition and with agreement, and knows nothing of the truth.
        kept = own is not None and own.location == location
        confidence = own.confidence + 0.05 if own and kept else 0.3 + 0.4 * draw.random()
        confidence += 0.1 * (location in heard)
        return {
            "findings": [],
            "explanation": f"Simulated: no {family.matter} was read.",
            "hypothesis": f"Simulated: the {family.field} was drawn by chance.",
            family.field: request.run.task.write_answer(location),
            "confidence": round(min(confidence, 0.95), 2),
        }


def made_up_reply(request: Request, report: Mapping[str, object]) -> Reply:
    """The reply of an agent that is no model. Its tokens are worked out from the lengths of the texts."""
    text = json.dumps(report)
    read = sum(len(message.text) for message in request.messages)
    usage = Usage(uncached_input=read // CHARACTERS_A_TOKEN, output=len(text) // CHARACTERS_A_TOKEN)
    return Reply(text, answered_by=MARKS[kind_of(request.model)], usage=usage)


def _without_reading(request: Request) -> dict[str, object] | None:
    """An empty patch, or for a seat with tools a first look at one of its files, which changes nothing."""
    if request.for_patch:
        return {"edits": []}
    if request.steps_left and len(request.messages) == 1:
        return {"look": [{"tool": "read", "path": random.Random(request.key).choice(request.view)}]}
    return None


def _with_candidates(task: Task) -> Task:
    """With each answer that a seat may draw once in its outline."""
    candidates = tuple(dict.fromkeys(task.outline or (*task.truth, *task.decoys, *WRONG_ANSWERS)))
    return task if candidates == task.outline else task.model_copy(update={"outline": candidates})


def _as_known(task: Task, view: Sequence[str]) -> Task:
    """Mirror tasks share calls, so a seat that lacks a deciding file must answer alike in all of them.

    It takes the suspect that comes first in the outline for the truth.
    """
    if not task.set or set(task.evidence) - suspects_files(task) <= set(view):
        return task
    first, second = sorted((*task.truth, *task.decoys), key=task.outline.index)
    return task.model_copy(update={"truth": (first,), "decoys": (second,)})


def _difficulty(task: Task) -> float:
    """A standard normal draw that belongs to the task, or to its whole set, whatever the seed."""
    identity = json.dumps([task.report, task.outline]) if task.set else task.fingerprint
    number = int.from_bytes(hashlib.sha256(identity.encode()).digest()[:6])
    return NormalDist().inv_cdf((number + 0.5) / 2**48)
