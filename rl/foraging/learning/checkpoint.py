"""All that is known of one run, as a NumPy archive: plain arrays and a JSON header, never a pickle."""

import io
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from ....errors import InputError
from ..settings import Settings

FORMAT = 1
PARTS = ("trainee", "training", "episodes")

Arrays = dict[str, np.ndarray]


class Run(NamedTuple):
    task: str
    mode: str
    seed: int

    def __str__(self) -> str:
        return f"{self.task}-{self.mode}-{self.seed}"


@dataclass(frozen=True)
class Checkpoint:
    run: Run
    settings: Settings
    updates: int = 0
    trainee: Arrays = field(default_factory=dict)  # weights, Adam's moments and the worlds in mid-episode
    training: Arrays = field(default_factory=dict)  # columns, with a row an update
    episodes: Arrays = field(default_factory=dict)  # columns, with a row an evaluation episode

    @property
    def steps(self) -> int:
        return self.updates * self.settings.steps_per_update

    @property
    def evaluated(self) -> bool:
        return self.steps in self.episodes.get("steps", ())

    def finished(self, steps: int) -> bool:
        return self.updates == self.settings.updates_in(steps) and self.evaluated


class Versioned(BaseModel):
    format: int

    @classmethod
    def check(cls, text: str | bytes, path: Path, known: int) -> None:
        if (found := cls.model_validate_json(text).format) > known:
            raise InputError(f"{path} has format {found}, from a later release. Upgrade deliberation.")


class _Header(Versioned):
    run: Run
    settings: Settings
    updates: int


def encode(checkpoint: Checkpoint) -> bytes:
    header = _Header(
        format=FORMAT, run=checkpoint.run, settings=checkpoint.settings, updates=checkpoint.updates
    )
    arrays = {f"{part}/{name}": array for part in PARTS for name, array in getattr(checkpoint, part).items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, header=np.bytes_(header.model_dump_json()), **arrays)
    return buffer.getvalue()


def load(path: Path) -> Checkpoint:
    parts: dict[str, Arrays] = {part: {} for part in PARTS}
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as archive:
            Versioned.check(text := archive["header"].item(), path, FORMAT)
            header = _Header.model_validate_json(text)
            for key in archive.files:
                if key != "header":
                    part, name = key.split("/")
                    parts[part][name] = archive[key]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
        raise InputError(
            f"{path} is damaged, or not a checkpoint. Move it away, and run the command again."
        ) from None
    return Checkpoint(header.run, header.settings, header.updates, **parts)
