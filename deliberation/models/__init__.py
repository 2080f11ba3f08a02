"""Providers, one a file. Each SDK is imported only when its model is first asked something."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from .model import Model
from .spec import ModelSpec


def connect(
    spec: ModelSpec, base_url: str | None, concurrency: int, report: Callable[[str], None]
) -> AbstractAsyncContextManager[Model]:
    """`report` is told what a slow start is waiting for."""
    if spec.provider == "anthropic":
        from . import claude

        return claude.connect(spec.id, base_url)
    if spec.provider == "openai":
        from . import openai_compatible

        return openai_compatible.connect(spec.id, base_url)
    if spec.provider == "sim":
        from .simulated import Simulated

        return nullcontext(Simulated(spec.traits))
    from .local import embedded

    return embedded.connect(spec, concurrency, report)
