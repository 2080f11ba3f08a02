"""What a `--model` value names."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

FORMS = "local, local/FILE.gguf, local/OWNER/REPO:FILE.gguf, claude-..., anthropic/ID or openai/NAME"


@dataclass(frozen=True)
class ModelSpec:
    provider: Literal["anthropic", "openai", "local"]
    id: str  # for a local model: nothing, a file's path, or OWNER/REPO:FILE

    @property
    def file(self) -> Path | None:
        return Path(self.id) if self.provider == "local" and self.id and ":" not in self.id else None

    @property
    def name(self) -> str:
        """What keys and tables call it. A file's folder is left out, so that it can move."""
        return f"local/{self.file.name}" if self.file else str(self)

    def __str__(self) -> str:
        return f"{self.provider}/{self.id}" if self.id else self.provider

    def seen_from(self, folder: Path) -> str:
        """The value that names this model in a config file in `folder`."""
        return f"local/{os.path.relpath(self.file.resolve(), folder.resolve())}" if self.file else str(self)

    def within(self, folder: Path) -> "ModelSpec":
        """This model, as named by a config file in `folder`."""
        return ModelSpec("local", str(folder / self.file.expanduser())) if self.file else self


def parse_model(text: str) -> ModelSpec:
    """Raises ValueError. Letter case is ignored in a provider's name, and in Claude's ids."""
    text = text.strip()
    provider, _, model_id = text.partition("/")
    match provider.lower():
        case bare if bare.startswith("claude-") and not model_id:
            return ModelSpec("anthropic", bare)
        case "anthropic" if model_id:
            return ModelSpec("anthropic", model_id.lower() if model_id.lower()[:7] == "claude-" else model_id)
        case "openai" if model_id:
            return ModelSpec("openai", model_id)
        case "local" if not model_id or model_id.lower().endswith(".gguf"):
            return ModelSpec("local", model_id)
    raise ValueError(f'model "{text:.80}" is not one of: {FORMS}.')
