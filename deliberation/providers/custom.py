"""A user's own model or agent as a seat. It is shown what a seat may know, and never the answer key."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from operator import index
from typing import Any, Protocol

from ..errors import ModelError
from ..plugins.loading import described
from ..protocol.request import Message, Reply, Request, Usage
from ..protocol.scratchpad import Scratchpad, as_reply
from ..tasks.task import NOWHERE, Task
from .provider import Target

Report = str | Mapping[str, Any] | Scratchpad


@dataclass(frozen=True)
class Question:
    """What a seat is asked in one turn.

    Runs fork, so an answer must depend on this alone, and on nothing kept from another turn.
    """

    messages: tuple[Message, ...]  # the seat's whole conversation, each with a `role` and a `text`
    files: Mapping[str, str]  # the seat's own source files or facts, by name
    locations: tuple[str, ...]  # that it may name. Only "none", if the answer is free
    schema: dict[str, Any]  # of the reply, as JSON Schema
    seed: int
    choices: Mapping[str, str] = field(default_factory=dict)  # the text of each, such as of a letter


@dataclass(frozen=True)
class Answer:
    """A report with the tokens that it took."""

    report: Report
    input_tokens: int = 0
    output_tokens: int = 0


class Model(Protocol):
    def answer(self, question: Question) -> Report | Answer | Awaitable[Report | Answer]:
        """A scratchpad, as JSON text, a dict or a Scratchpad. It may be `async`."""


def connect(target: Target) -> nullcontext["Custom"]:
    assert target.plugin
    return nullcontext(Custom(target.plugin.code, f"version {target.plugin.content}"))


@dataclass(frozen=True)
class Custom:
    code: Model
    version: str

    async def answer(self, request: Request) -> Reply:
        task = request.run.task
        files = {name: task.files[name] for name in request.view}
        allowed = task.allowed or (NOWHERE,)
        question = Question(
            request.messages, files, allowed, request.schema, request.seed, dict(task.choices)
        )
        try:
            said = await asyncio.to_thread(self.code.answer, question)
            if inspect.isawaitable(said):
                said = await said
            answer = said if isinstance(said, Answer) else Answer(said)
            usage = Usage(uncached_input=index(answer.input_tokens), output=index(answer.output_tokens))
            return Reply(_text(answer.report, task), answered_by=self.version, usage=usage)
        except (Exception, SystemExit) as error:
            raise ModelError(f"it raised {described(error)} Run again to go on.") from error


def _text(report: Report, task: Task) -> str:
    if isinstance(report, Scratchpad):
        return as_reply(report, task)
    if isinstance(report, Mapping):
        return json.dumps(dict(report), ensure_ascii=False)
    if isinstance(report, str):
        return report
    raise TypeError(f"`answer` returned {report!r:.60}, and not text, a dict, a Scratchpad or an Answer")
