import jax
import pytest


@pytest.fixture(scope="module", autouse=True)
def optimised(compile_once):
    """The game compiles quickly and plays for long, so here optimising does pay."""
    jax.config.update("jax_disable_most_optimizations", False)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("JAX_DISABLE_MOST_OPTIMIZATIONS")
        yield
    jax.config.update("jax_disable_most_optimizations", True)
