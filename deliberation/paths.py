"""Paths as a config file in some folder gives them."""

import os
from pathlib import Path


def seen_from(folder: Path, path: Path) -> str:
    """The last part is kept even if it is a link, since things are named by it."""
    path = path.expanduser()
    real = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
    return os.path.relpath(real, folder.resolve())
