"""The words that a seat is sent. A template is given nothing that a seat must not know."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .scratchpad import Scratchpad
from .tasks.task import Task


def built_in_templates() -> dict[str, str]:
    paths = sorted(Path(__file__).with_name("templates").glob("*.jinja"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


class Prompts:
    def __init__(self, templates: Mapping[str, str]) -> None:
        # Sandboxed, because a resumed experiment brings its own templates, and may be someone else's.
        jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
        self._opening = jinja.from_string(templates["opening"])
        self._follow_up = jinja.from_string(templates["follow_up"])

    def opening(self, task: Task, view: Sequence[str], agents: int, closing: bool) -> str:
        files = {name: task.files[name] for name in view}
        return self._opening.render(
            report=task.report, outline=task.outline, files=files, agents=agents, closing=closing
        ).strip()

    def follow_up(self, peers: Sequence[Scratchpad], closing: bool) -> str:
        return self._follow_up.render(peers=[_quote(peer) for peer in peers], closing=closing).strip()


def _quote(scratchpad: Scratchpad) -> str:
    """One line of JSON that cannot close the tag around it."""
    return json.dumps(scratchpad.model_dump(), ensure_ascii=False).replace("</", "<\\/")
