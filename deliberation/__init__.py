"""When should agents be allowed to talk? The names in `__all__` are public, and the rest is internal."""

from typing import TYPE_CHECKING, Any

from .errors import DeliberationError, InputError, ModelError

if TYPE_CHECKING:
    from .analysis.estimates import Analysis
    from .api import analyse, load, run
    from .experiment import Experiment

__all__ = [
    "Analysis",
    "DeliberationError",
    "Experiment",
    "InputError",
    "ModelError",
    "analyse",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
